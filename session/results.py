"""One decoded trial, as the commands print it."""

from collections import Counter
from collections.abc import Sequence

from ..base.intervals import binomial_interval
from ..protocol.status import Accuracy
from .decide import Screened
from .engine.events import Decision
from .engine.ledger import Trial
from .engine.record import Record

FEWEST_FOR_HABIT = 10


class Result(Record):
    source: str
    trial: int
    truth: str | None
    ranking: tuple[str, ...] = ()
    """Empty for a rejected trial."""
    confidence: float = 0.0
    probabilities: tuple[float, ...] = ()
    chance: float | None = None
    model: str | None = None
    mask: tuple[str, ...] = ()
    start: int | None = None
    stop: int | None = None
    rejected: str | None = None
    flags: tuple[str, ...] = ()
    first_attempt: bool = True
    """False for a repeat, or a retry after the word was known. Leave those out of accuracy."""
    held_out: bool = True
    """False if the model was fitted to this very recording. Leave those out of accuracy too."""
    sham: bool = False
    """True if another trial's cloud was shown. The ranking is this trial's own."""
    corrected: bool = False
    """True if it replaces an earlier line for the same trial, whose word was changed or taken back."""
    simulated: bool

    @classmethod
    def logged(cls, source: str, trial: Trial, simulated: bool) -> "Result":
        """Return the trial as it happened."""
        measured = trial.measured.model_dump(include={"start", "stop", "flags"}) if trial.measured else {}
        return cls(
            source=source,
            trial=trial.number,
            truth=trial.truth,
            rejected=trial.rejected or (None if measured else "The program stopped."),
            first_attempt=trial.first_attempt,
            sham=trial.sham,
            simulated=simulated,
            **measured,
            **(trial.decision.model_dump() if trial.decision else {}),
        )

    def decided(self, screened: Screened, decision: Decision | None) -> "Result":
        """Return the same trial with this outcome."""
        return Result(
            **self.model_dump(include={"source", "trial", "truth", "first_attempt", "held_out", "sham", "simulated"}),
            start=screened.start,
            stop=screened.stop,
            rejected=screened.rejected,
            flags=screened.flags,
            **(decision.model_dump() if decision else {}),
        )


def accuracy(answers: Sequence[tuple[str, str]], chance: float) -> Accuracy | None:
    """Score (guess, truth) pairs.

    A person who keeps to a few objects, and a model that has learnt which, would beat chance with no EEG at all. So
    chance is raised to how often a guess fits another trial's truth, once there are enough trials to show a habit.
    """
    if not answers:
        return None
    right, trials = sum(guess == truth for guess, truth in answers), len(answers)
    truths = Counter(truth for _, truth in answers)
    by_habit = (sum(truths[guess] for guess, _ in answers) - right) / max(trials * (trials - 1), 1)
    chance = max(chance, by_habit) if trials >= FEWEST_FOR_HABIT else chance
    low, high = binomial_interval(right, trials)
    return Accuracy(hits=right, trials=trials, chance=chance, low=low, high=high)
