"""Keeps the model in step with the words, the channels and the day, off the real-time path."""

import time
from concurrent.futures import Future

from ...base.errors import InputError
from ...decoder.model import Model
from ..engine.events import Lineage, ModelChanged
from ..store.session import Session
from . import fitting
from .gauges import Gauges
from .inbox import Inbox
from .models import Models


class Learner:
    def __init__(self, models: Models, lineage: Lineage, session: Session, inbox: Inbox, gauges: Gauges) -> None:
        self.model: Model = models.get(lineage)
        self.wanted = lineage
        self._installed = lineage
        self._models, self._session, self._inbox, self._gauges = models, session, inbox, gauges
        self._ready: tuple[Lineage, fitting.Built] | None = lineage, fitting.Built(self.model, "The starting model.")
        self._building = False
        self._failed: Lineage | None = None
        models.worker.submit(fitting.warm_up, lineage.adaptation.enabled)
        models.worker.submit(fitting.build, models.order(lineage))  # so that the first word finds the fit done

    def want(self, **changes: object) -> None:
        """Change what the model is to be a function of."""
        self.wanted = self.wanted.model_copy(update=changes)
        if self._ready and self._ready[0] != self.wanted and not self._precedes(self._ready[0]):
            self._ready = None
        self._start()

    @property
    def failed(self) -> bool:
        return self._failed == self.wanted

    @property
    def usable(self) -> bool:
        """Whether the model in use may decide a trial: it lacks the newest words at most."""
        return self._precedes(self._installed)

    @property
    def settled(self) -> bool:
        return self.failed or self._installed == self.wanted

    def swap(self) -> ModelChanged | None:
        """Put a finished model to use, once the session has its own copy."""
        if self._ready is None:
            return None
        lineage, built = self._ready
        with self._gauges.reporting("the model"):
            self._session.keep_model(built.model)
            self.model, self._installed, self._ready = built.model, lineage, None
            if not lineage.excluded:
                self._models.calibration.keep_model(lineage, built.model)
        if self._ready:
            self._ready, self._failed = None, lineage
            return None
        return ModelChanged(identity=built.model.identity, lineage=lineage, reason=built.reason)

    def _precedes(self, lineage: Lineage) -> bool:
        return lineage == self.wanted.model_copy(update={"words": self.wanted.words[: len(lineage.words)]})

    def _start(self) -> None:
        if self._building or self.settled or (self._ready and self._ready[0] == self.wanted):
            return
        self._building = True
        lineage, since = self.wanted, time.perf_counter()
        job = self._models.worker.submit(fitting.build, self._models.order(lineage))
        job.add_done_callback(lambda job: self._inbox.later(self._finish, lineage, job, since))

    def _finish(self, lineage: Lineage, job: Future[fitting.Built], since: float) -> None:
        self._building = False
        if error := job.exception():
            self._failed = lineage
            cause = error if isinstance(error, InputError) else f"{error!r}. If it recurs, restart with --resume."
            self._gauges.report("the model", f"The model could not be updated: {cause}")
        elif self._precedes(lineage):  # else a word was taken back or a channel lost meanwhile
            self._gauges.took("learning", since)
            self._ready = lineage, job.result()
        self._start()
