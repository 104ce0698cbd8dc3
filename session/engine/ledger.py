"""The session's trials as a table. It follows from the log alone, whatever version of the engine wrote that."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...protocol.client import Exclude, Rate
from ...protocol.state import Guess
from .events import Abandoned, Began, Blocked, Decision, Event, Judged, Measured, ModelChanged, Retracted


@dataclass
class Trial:
    began: Began
    measured: Measured | None = None
    rejected: str | None = None
    guess: Guess | None = None
    word: Judged | None = None
    """Shared by all the imaginings that one word answered."""
    vividness: int | None = None
    hidden: bool = False
    """Whether a picture that the verdict rests on has been blocked since."""

    @property
    def number(self) -> int:
        return self.began.trial

    @property
    def pending(self) -> bool:
        return self.measured is None and self.rejected is None

    @property
    def accepted(self) -> bool:
        return self.measured is not None and self.rejected is None

    @property
    def decision(self) -> Decision | None:
        return self.measured.decision if self.measured else None

    @property
    def truth(self) -> str | None:
        return self.began.cue or (self.word.concept if self.word else None)

    @property
    def sham(self) -> bool:
        return self.measured is not None and self.measured.sham_of is not None

    @property
    def first_attempt(self) -> bool:
        """Whether it was imagined before any guess at the object was seen. Only these count towards accuracy."""
        return self.began.retry == 0 and not self.began.builds_on


class Ledger:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.trials: list[Trial] = []
        """Indexed by trial number."""
        self._pending: list[Trial] = []
        self.models: list[ModelChanged] = []
        self.excluded: frozenset[str] = frozenset()
        for event in events:
            self.enter(event)

    def enter(self, event: Event) -> None:
        match event:
            case Began():
                self.trials.append(Trial(event))
                self._pending = [*self.pending(), self.trials[-1]]
            case Abandoned():
                self.trials[event.trial].rejected = event.reason
            case Measured():
                trial = self.trials[event.trial]
                trial.measured, trial.rejected, trial.guess = event, event.rejected, event.guess
            case Blocked(trial=int(number)):
                trial = self.trials[number]
                leader = trial.guess.hypotheses[0].picture if trial.guess else None
                trial.guess = event.guess
                trial.hidden |= trial.word is not None and event.picture in (leader, trial.word.picture)
            case Judged() | Retracted():
                for trial in self.imaginings(event.trial):
                    trial.word = event if isinstance(event, Judged) else None
            case Rate():
                self.trials[event.trial].vividness = event.vividness
            case ModelChanged():
                self.models.append(event)
            case Exclude():
                self.excluded = self.excluded | {event.channel} if event.excluded else self.excluded - {event.channel}

    def imaginings(self, number: int) -> list[Trial]:
        """Return a trial, after those that it builds on."""
        return [self.trials[n] for n in (*self.trials[number].began.builds_on, number)]

    def answerable(self, number: int) -> bool:
        """Whether a word may be given for this trial: it was decoded, and nothing was imagined on top of it."""
        if not (0 <= number < len(self.trials) and self.trials[number].decision):
            return False
        return not any(number in later.began.builds_on and not later.rejected for later in self.trials[number + 1 :])

    def pending(self) -> list[Trial]:
        return [trial for trial in self._pending if trial.pending]

    def answers(self) -> list[tuple[str, str]]:
        """Return the guess and the truth of each first attempt that has both."""
        first = [trial for trial in self.trials if trial.first_attempt]
        return [(trial.decision.ranking[0], trial.truth) for trial in first if trial.decision and trial.truth]
