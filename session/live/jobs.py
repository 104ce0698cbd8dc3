"""The job processes that hold the large models. They outlast a session, so that each model is loaded once."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from ...base.process import JobProcess
from ...configs.settings import Settings
from ...decoder.own.host import HOST
from ...generation import truth
from ...generation.shapes import Shapes
from ...remote.meshes import open_shapes
from ...retrieval.catalogue import Catalogue
from ...retrieval.words import Vocabulary
from ...speech import hear


@dataclass(frozen=True)
class Load:
    job: Future[object]
    began_s: float
    """By `time.monotonic`."""


class Jobs:
    def __init__(self) -> None:
        self.speech, self.truth, self.learning = JobProcess(), JobProcess(), JobProcess()
        self.loads: dict[str, Load] = {}
        """The latest load of each model, by what the operator calls it."""
        self._shapes: dict[str, Shapes] = {}

    def shapes(self, settings: Settings) -> Shapes:
        if (key := settings.model_dump_json(include={"mesh", "remote"})) not in self._shapes:
            self._shapes[key] = open_shapes(settings)
        return self._shapes[key]

    def load(self, settings: Settings, catalogue: Catalogue) -> None:
        """Start to load what a live session needs. A model that is loaded already is only run once more."""
        self.watch("meshes", self.shapes(settings).warm_up(catalogue.picture(0)))
        if settings.speech.enabled:
            phrases = Vocabulary(catalogue, settings.speech.language).phrases()
            self.watch("speech", self.speech.submit(hear.warm_up, settings.speech, phrases))
        if settings.truth.model:
            self.watch("truth pictures", self.truth.submit(truth.warm_up, settings.truth))

    def watch(self, name: str, job: Future) -> None:
        self.loads = self.loads | {name: Load(job, time.monotonic())}

    def when_loaded(self, name: str, call: Callable[[Future], object]) -> None:
        if load := self.loads.get(name):
            load.job.add_done_callback(call)

    def close(self) -> None:
        HOST.stop()
        for part in (self.speech, self.truth, self.learning, *self._shapes.values()):
            part.close()
