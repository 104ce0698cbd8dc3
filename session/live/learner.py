"""Keeps the model in step with the words, the channels and the day, off the real-time path."""

import time
from concurrent.futures import Future

from ...base.errors import InputError
from ...decoder.model import Model
from ..engine.events import ModelChanged, ModelSpec
from ..store.session import Session
from ..training import fitting
from ..training.models import ModelBuilder
from .diagnostics import Diagnostics
from .inbox import Inbox


class Learner:
    def __init__(
        self, models: ModelBuilder, spec: ModelSpec, session: Session, inbox: Inbox, diagnostics: Diagnostics
    ) -> None:
        self.model: Model = models.get(spec)
        self.wanted = spec
        self._installed = spec
        self._models, self._session, self._inbox, self._diagnostics = models, session, inbox, diagnostics
        self._ready: tuple[ModelSpec, fitting.Built] | None = spec, fitting.Built(self.model, "The starting model.")
        self._building = False
        self._failed: ModelSpec | None = None
        models.process.submit(fitting.warm_up, spec.adaptation.enabled)
        models.process.submit(fitting.build, models.order(spec))  # so that the first word finds the fit done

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
        spec, built = self._ready
        with self._diagnostics.reporting("the model"):
            self._session.keep_model(built.model)
            self.model, self._installed, self._ready = built.model, spec, None
            if not spec.excluded:
                self._models.calibration.keep_model(spec, built.model)
        if self._ready:
            self._ready, self._failed = None, spec
            return None
        return ModelChanged(identity=built.model.identity, spec=spec, reason=built.reason)

    def _precedes(self, spec: ModelSpec) -> bool:
        return spec == self.wanted.model_copy(update={"words": self.wanted.words[: len(spec.words)]})

    def _start(self) -> None:
        if self._building or self.settled or (self._ready and self._ready[0] == self.wanted):
            return
        self._building = True
        spec, since = self.wanted, time.perf_counter()
        job = self._models.process.submit(fitting.build, self._models.order(spec))
        job.add_done_callback(lambda job: self._inbox.later(self._finish, spec, job, since))

    def _finish(self, spec: ModelSpec, job: Future[fitting.Built], since: float) -> None:
        self._building = False
        if error := job.exception():
            self._failed = spec
            cause = error if isinstance(error, InputError) else f"{error!r}. If it recurs, restart with --resume."
            self._diagnostics.report("the model", f"The model could not be updated: {cause}")
        elif self._precedes(spec):  # else a word was taken back or a channel lost meanwhile
            self._diagnostics.took("learning", since)
            self._ready = spec, job.result()
        self._start()
