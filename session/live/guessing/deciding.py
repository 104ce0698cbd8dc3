"""From a trial's samples to its decision, and to the guess that is shown."""

import time
from collections import OrderedDict
from concurrent.futures import Future
from dataclasses import dataclass

from numpy.typing import NDArray

from ....configs.settings import Settings
from ....decoder.model import Decoding, Model
from ....decoder.own.kind import OwnDecoder
from ...decide import UNDECODED, DayTracker, Samples, Screened, decide
from ...engine.events import Decision, ShownGuess
from ...engine.ledger import Trial
from ...engine.plan import Plan
from ..diagnostics import Diagnostics
from ..inbox import Inbox, SideThread, at_once
from ..status import ROWS
from .guess_builder import GuessBuilder
from .shams import Shams

SLOW_S = 1.0


@dataclass(frozen=True, eq=False)
class Decided:
    trial: int
    imaginings: tuple[Screened, ...]
    model: Model
    decision: Decision
    decoding: Decoding
    sham_of: int | None
    guess: Future[ShownGuess]
    flags: tuple[str, ...]


class Decider:
    def __init__(
        self, day: str, settings: Settings, plan: Plan, guesses: GuessBuilder, inbox: Inbox, diagnostics: Diagnostics
    ) -> None:
        self._settings, self._plan, self._guesses, self._diagnostics = settings, plan, guesses, diagnostics
        self._search, self._shams = SideThread("search", inbox), Shams()
        self._day, self._days = day, DayTracker()
        self._in_hand: Decided | None = None
        self._own = SideThread("own decoder", inbox)
        self._asked: tuple[int, Model, float, Future[NDArray | None]] | None = None
        self.recent: OrderedDict[int, Decided] = OrderedDict()
        """The trials that can still be given a word."""

    def decided(self, trial: Trial, screened: Screened, model: Model, rate_hz: float) -> Decided | None:
        """Return None while a lab's own decoder works, or a cluster worker looks for the photos, and be asked again."""
        decided = self._in_hand
        if decided is None or (decided.trial, decided.model) != (trial.number, model):
            decided = self._in_hand = self._decide(trial, screened, model, rate_hz)
        if decided is None or not decided.guess.done():
            return None
        self._days.advance(model, decided.decoding)
        self.recent[trial.number] = decided
        if len(self.recent) > ROWS:
            self.recent.popitem(last=False)
        if self._plan.blind and decided.sham_of is None:
            self._shams.remember(trial.number, decided.decoding)
        return decided

    @property
    def slow(self) -> bool:
        """Whether a lab's own decoder is keeping the participant waiting."""
        return self._asked is not None and not self._asked[3].done() and time.monotonic() - self._asked[2] > SLOW_S

    def close(self) -> None:
        self._search.close()
        self._own.close(wait=False)

    def _evidence(self, decoder: OwnDecoder, samples: list[Samples]) -> NDArray | None:
        with self._diagnostics.reporting("the decoder"), self._diagnostics.timing("own decoder"):
            return decoder.evidence(samples)
        return None

    def _decide(self, trial: Trial, screened: Screened, model: Model, rate_hz: float) -> Decided | None:
        builds_on = trial.began.builds_on
        imaginings = (*(self.recent[builds_on[-1]].imaginings if builds_on else ()), screened)
        samples, evidence, flags = [imagining.samples_uv for imagining in imaginings], None, screened.flags
        if isinstance(model.decoder, OwnDecoder):
            if self._asked is None or self._asked[:2] != (trial.number, model):
                job = self._own.later(self._evidence, model.decoder, samples)
                self._asked = trial.number, model, time.monotonic(), job
            if not self._asked[3].done():
                return None
            if (evidence := self._asked[3].result()) is None:
                evidence, flags = model.decoder.no_evidence(), (*flags, UNDECODED)
        with self._diagnostics.timing("decoding"):
            centre = self._days.centre(model, self._day)
            decision, decoding = decide(
                model, centre, samples, rate_hz, self._settings, trial.told or self._plan, evidence=evidence
            )
        sham_of, shown = (trial.began.sham and self._shams.instead_of(decoding)) or (None, decoding)
        search, arguments = (
            self._diagnostics.timing("search")(self._guesses.guess),
            (trial.number, model, shown, len(samples)),
        )
        guess = self._search.later(search, *arguments) if self._settings.remote.port else at_once(search(*arguments))
        return Decided(trial.number, imaginings, model, decision, decoding, sham_of, guess, flags)
