"""From a trial's samples to its decision, and to the guess that is shown."""

from collections import OrderedDict
from concurrent.futures import Future
from dataclasses import dataclass

from ...configs.settings import Settings
from ...decoder.model import Decoding, Model
from ..decide import DayTracker, Screened, decide
from ..engine.events import Decision, ShownGuess
from ..engine.ledger import Trial
from ..engine.plan import Plan
from .diagnostics import Diagnostics
from .guess_builder import GuessBuilder
from .inbox import Inbox, SideThread, at_once
from .shams import Shams
from .status import ROWS


@dataclass(frozen=True, eq=False)
class Decided:
    trial: int
    imaginings: tuple[Screened, ...]
    model: Model
    decision: Decision
    decoding: Decoding
    sham_of: int | None
    guess: Future[ShownGuess]


class Decider:
    def __init__(
        self, day: str, settings: Settings, plan: Plan, guesses: GuessBuilder, inbox: Inbox, diagnostics: Diagnostics
    ) -> None:
        self._settings, self._plan, self._guesses, self._diagnostics = settings, plan, guesses, diagnostics
        self._search, self._shams = SideThread("search", inbox), Shams()
        self._day, self._days = day, DayTracker()
        self._in_hand: Decided | None = None
        self.recent: OrderedDict[int, Decided] = OrderedDict()
        """The trials that can still be given a word."""

    def decided(self, trial: Trial, screened: Screened, model: Model, rate_hz: float) -> Decided | None:
        """Return None while a cluster worker looks for the photos, and be asked again."""
        decided = self._in_hand
        if decided is None or (decided.trial, decided.model) != (trial.number, model):
            decided = self._in_hand = self._decide(trial, screened, model, rate_hz)
        if not decided.guess.done():
            return None
        self._days.advance(model, decided.decoding)
        self.recent[trial.number] = decided
        if len(self.recent) > ROWS:
            self.recent.popitem(last=False)
        if self._plan.blind and decided.sham_of is None:
            self._shams.remember(trial.number, decided.decoding)
        return decided

    def close(self) -> None:
        self._search.close()

    def _decide(self, trial: Trial, screened: Screened, model: Model, rate_hz: float) -> Decided:
        builds_on = trial.began.builds_on
        imaginings = (*(self.recent[builds_on[-1]].imaginings if builds_on else ()), screened)
        with self._diagnostics.timing("decoding"):
            samples = [imagining.samples_uv for imagining in imaginings]
            centre = self._days.centre(model, self._day)
            decision, decoding = decide(model, centre, samples, rate_hz, self._settings, trial.told or self._plan)
        sham_of, shown = (trial.began.sham and self._shams.instead_of(decoding)) or (None, decoding)
        search, arguments = (
            self._diagnostics.timing("search")(self._guesses.guess),
            (trial.number, model, shown, len(samples)),
        )
        guess = self._search.later(search, *arguments) if self._settings.remote.port else at_once(search(*arguments))
        return Decided(trial.number, imaginings, model, decision, decoding, sham_of, guess)
