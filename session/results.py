"""One decoded trial, as the commands print it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ..base.intervals import binomial_interval
from ..decoder.model import HeldOut
from ..protocol.status import Accuracy
from ..retrieval.language.kinds import belongs
from .claims.choice import holds
from .decide import Screened
from .engine.events import DecidedClaim, Decision
from .engine.ledger import Trial
from .engine.record import Record

FEWEST_FOR_HABIT = 10


class ScoredClaim(DecidedClaim):
    right: bool | None
    """Whether the truth belongs to it. None where the truth is not known."""


class Result(Record):
    source: str
    trial: int
    truth: str | None
    ranking: tuple[str, ...] = ()
    """Empty for a rejected trial."""
    confidence: float = 0.0
    probabilities: tuple[float, ...] = ()
    chance: float | None = None
    claim: ScoredClaim | None = None
    """None for fog, and for a rejected trial."""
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
    fixed: bool = True
    """False if the truth was told after the cloud was seen, which may have swayed it. That is no evidence."""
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
            fixed=trial.began.cue is not None,
            sham=trial.sham,
            simulated=simulated,
            **measured,
            **_scored(trial.decision, trial.truth),
        )

    def decided(self, screened: Screened, decision: Decision | None) -> "Result":
        """Return the same trial with this outcome."""
        kept = {"source", "trial", "truth", "first_attempt", "held_out", "fixed", "sham", "simulated"}
        return Result(
            **self.model_dump(include=kept),
            start=screened.start,
            stop=screened.stop,
            rejected=screened.rejected,
            flags=screened.flags,
            **_scored(decision, self.truth),
        )

    @property
    def guess(self) -> str:
        """The concept whose shape the cloud took. A kind's example need not be the first of the ranking."""
        return self.claim.example if self.claim else self.ranking[0]

    @property
    def verdict(self) -> str | None:
        """Right, right kind or wrong, as the scene judges a word."""
        if not (self.ranking and self.truth):
            return None
        if belongs(self.truth, [self.guess]):
            return "right"
        return "right kind" if self.claim and self.claim.right else "wrong"


def accuracy(results: Iterable[Result]) -> Accuracy | None:
    """Score the guess of each trial that counts, as the scene does."""
    return _score([((each.guess,), each.chance or 0.0, each) for each in _counted(results)])


def claim_accuracy(results: Iterable[Result]) -> Accuracy | None:
    """Score the claims, each against its own chance. Where some labels were fixed beforehand, only those count."""
    counted = _counted(results)
    counted = [each for each in counted if each.fixed] or counted
    return _score([(claim.roots or (claim.example,), claim.chance, each) for each in counted if (claim := each.claim)])


def _counted(results: Iterable[Result]) -> list[Result]:
    return [each for each in results if each.ranking and each.truth and each.first_attempt and each.held_out]


def _score(answers: Sequence[tuple[tuple[str, ...], float, Result]]) -> Accuracy | None:
    """Score guesses, each given as what belongs to it, its chance, and its trial.

    A person who keeps to a few objects, and a model that has learnt which, would beat chance with no EEG at all. So
    chance is raised to how often a guess fits another trial's truth, once there are enough trials to show a habit.
    """
    if not answers:
        return None
    trials, truths = len(answers), Counter(result.truth or "" for *_, result in answers)
    right = sum(belongs(result.truth or "", roots) for roots, _, result in answers)
    chance = sum(chance for _, chance, _ in answers) / trials
    if trials >= FEWEST_FOR_HABIT:
        guesses = Counter(roots for roots, *_ in answers)
        fits = sum(guesses[roots] * truths[truth] for roots in guesses for truth in truths if belongs(truth, roots))
        chance = max(chance, (fits - right) / (trials * (trials - 1)))
    low, high = binomial_interval(right, trials)
    fixed = all(result.fixed for *_, result in answers)
    return Accuracy(hits=right, trials=trials, chance=chance, low=low, high=high, fixed=fixed)


def _scored(decision: Decision | None, truth: str | None) -> dict[str, Any]:
    fields = decision.model_dump() if decision else {}
    if decision and decision.claim:
        fields["claim"]["right"] = holds(decision.claim, truth) if truth else None
    return fields


def held_out_accuracy(score: HeldOut) -> Accuracy:
    hits = round(score.accuracy * score.trials)
    return Accuracy(hits=hits, trials=score.trials, chance=score.chance, low=score.low, high=score.high, fixed=True)
