"""Keeps the model in step with the words, the channels and the day, off the real-time path."""

import threading
from collections.abc import Callable, Collection
from functools import partial

from ...base.errors import InputError
from ...decoder.model import Model
from ..claims.choice import kinds_of
from ..engine.events import ModelChanged, ModelSpec
from ..store.examples import Examples
from ..store.session import Session
from ..training import fitting
from ..training.models import ModelBuilder
from .diagnostics import Diagnostics
from .inbox import Inbox, SideThread


class Learner:
    def __init__(self, models: ModelBuilder, session: Session, inbox: Inbox, diagnostics: Diagnostics) -> None:
        self._models, self._session, self._inbox, self._diagnostics = models, session, inbox, diagnostics
        self._calibration, self._disk = models.calibration, SideThread("disk", inbox)
        self.wanted = self._installed = spec = self._stored_spec()
        self.model: Model = models.get(spec)
        self._ready: tuple[ModelSpec, fitting.Built] | None = spec, fitting.Built(self.model, "The starting model.")
        self._keep(*self._ready)
        self._building, self._learnt = False, set[int]()
        self._outdating = 0
        """How many writes are under way that will make the model in use unfit to decide."""
        self._failed: ModelSpec | None = None
        models.process.submit(fitting.build, models.order(spec))  # so that the first word finds the fit done
        models.process.submit(fitting.warm_up)

    def learn(self, trial: int, examples: Examples | None) -> None:
        """Put a trial in the replay buffer, relabel it or, with None, take it out."""
        write = partial(self._calibration.set_word, f"{self._session.id} {trial}", examples)
        self._store("the word", write, outdates=trial in self._learnt)
        self._learnt.add(trial)

    def realign(self, rest: Examples) -> None:
        self._store("the rest", partial(self._calibration.add_rest, self._session.manifest.day, rest), outdates=True)

    def exclude(self, channels: Collection[str]) -> None:
        if self.wanted.excluded != (excluded := tuple(sorted(channels))):
            self._want(excluded=excluded)

    def retry(self) -> None:
        """Try a failed fit again, as what stopped it may have passed. Once a trial is often enough."""
        self._failed = None
        self._start()

    def close(self) -> None:
        self._disk.close()

    @property
    def failed(self) -> bool:
        return self._failed == self.wanted

    @property
    def usable(self) -> bool:
        """Whether the model in use may decide a trial: it lacks the newest words at most."""
        return not self._outdating and self._precedes(self._installed)

    @property
    def settled(self) -> bool:
        return not self._outdating and (self.failed or self._installed == self.wanted)

    def swap(self) -> ModelChanged | None:
        """Put a finished model to use."""
        if self._ready is None:
            return None
        (self._installed, built), self._ready = self._ready, None
        self.model = built.model
        return ModelChanged(identity=built.model.identity, spec=self._installed, reason=built.reason)

    def _stored_spec(self) -> ModelSpec:
        return self._calibration.spec(self._session.manifest.settings, self._models.catalogue.identity)

    def _store(self, topic: str, write: Callable[[], None], outdates: bool) -> None:
        def store() -> None:
            changes = {}
            with self._diagnostics.reporting(topic):
                write()
                changes = self._stored_spec().model_dump(include={"words", "days"})
            self._inbox.later(self._stored, changes, outdates)

        self._outdating += outdates
        self._disk.later(store)

    def _stored(self, changes: dict[str, object], outdated: bool) -> None:
        self._outdating -= outdated
        self._want(**changes)

    def _want(self, **changes: object) -> None:
        """Change what the model is to be a function of."""
        self.wanted = self.wanted.model_copy(update=changes)
        if self._ready and not self._precedes(self._ready[0]):
            self._ready = None
        self._start()

    def _keep(self, spec: ModelSpec, built: fitting.Built) -> fitting.Built:
        """A model is put to use only once the session has its own copy, and no trial would wait for its tables."""
        self._session.keep_model(built.model)
        if not spec.excluded:
            self._calibration.keep_model(spec, built.model)
        built.model.warm_up()
        kinds_of(built.model)
        return built

    def _precedes(self, spec: ModelSpec) -> bool:
        return spec == self.wanted.model_copy(update={"words": self.wanted.words[: len(spec.words)]})

    def _start(self) -> None:
        done = self._installed, self._failed, self._ready and self._ready[0]
        if not self._building and self.wanted not in done:
            self._building = True
            threading.Thread(target=self._build, args=(self.wanted,), name="fit", daemon=True).start()

    def _build(self, spec: ModelSpec) -> None:
        built = cause = None
        try:
            with self._diagnostics.timing("learning"):
                fitted = self._models.process.submit(fitting.build, self._models.order(spec)).result()
            built = self._disk.later(self._diagnostics.reporting("the model")(self._keep), spec, fitted).result()
        except Exception as error:
            cause = (
                error if isinstance(error, InputError) else f"{error!r}. If it recurs, end the session and resume it."
            )
        self._inbox.later(self._finish, spec, built, cause)

    def _finish(self, spec: ModelSpec, built: fitting.Built | None, cause: object) -> None:
        """A fit that is no longer wanted is dropped. So is its failure, since a word's file goes when the word does."""
        self._building = False
        if built and self._precedes(spec):
            self._ready = spec, built
        elif self._precedes(spec) and not self._outdating:
            self._failed = spec
            if cause:
                self._diagnostics.report("the model", f"The model could not be updated: {cause}")
        self._start()
