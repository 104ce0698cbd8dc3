"""The session's trials as a table. It follows from the log alone, whatever version of the engine wrote that."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from .events import (
    Abandoned,
    Began,
    Blocked,
    Decision,
    Event,
    Excluded,
    Judged,
    Measured,
    ModelChanged,
    Noted,
    Rated,
    Retracted,
    ShownGuess,
    Told,
)


@dataclass
class Trial:
    began: Began
    told: Told | None = None
    """What the participant had last been told when it began. None for what the plan says."""
    measured: Measured | None = None
    rejected: str | None = None
    guess: ShownGuess | None = None
    word: Judged | None = None
    """Shared by all the imaginings that one word answered."""
    vividness: int | None = None
    hidden_by: set[str] = field(default_factory=set)
    """The pictures that the verdict rests on, and that have been blocked since."""

    @property
    def hidden(self) -> bool:
        return bool(self.hidden_by)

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
    def first_imagining(self) -> int:
        """The number of the trial in which its object was first imagined."""
        return next(iter(self.began.builds_on), self.number)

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
        self.notes: list[Noted] = []
        self.blocked: list[str] = []
        """The pictures that were blocked in this session, and still are."""
        self.told: Told | None = None
        for event in events:
            self.enter(event)

    def enter(self, event: Event) -> None:
        match event:
            case Began():
                self.trials.append(Trial(event, self.told))
                self._pending = [*self.pending(), self.trials[-1]]
            case Abandoned():
                self.trials[event.trial].rejected = event.reason
            case Measured():
                trial = self.trials[event.trial]
                trial.measured, trial.rejected, trial.guess = event, event.rejected, event.guess
            case Blocked():
                self._block(event)
            case Noted():
                self.notes.append(event)
            case Judged() | Retracted():
                for trial in self.imaginings(event.trial):
                    trial.word = event if isinstance(event, Judged) else None
            case Told():
                self.told = event
            case Rated():
                self.trials[event.trial].vividness = event.vividness
            case ModelChanged():
                self.models.append(event)
            case Excluded():
                self.excluded = self.excluded | {event.channel} if event.excluded else self.excluded - {event.channel}

    def _block(self, event: Blocked) -> None:
        self.blocked = [key for key in self.blocked if key != event.picture] + [event.picture] * event.blocked
        if event.trial is not None:
            trial = self.trials[event.trial]
            leader = trial.guess.hypotheses[0].picture if trial.guess else None
            trial.guess = event.guess
            if trial.word and event.picture in (leader, trial.word.picture):
                trial.hidden_by.add(event.picture)
            trial.hidden_by &= set(self.blocked)

    def imaginings(self, number: int) -> list[Trial]:
        """Return a trial, after those that it builds on."""
        return [self.trials[n] for n in (*self.trials[number].began.builds_on, number)]

    def latest_imagining(self, number: int) -> Trial:
        """Return the last trial that builds on this one and was not rejected, or else this one."""
        later = (trial for trial in reversed(self.trials[number:]) if number in trial.began.builds_on)
        return next((trial for trial in later if not trial.rejected), self.trials[number])

    def pending(self) -> list[Trial]:
        return [trial for trial in self._pending if trial.pending]
