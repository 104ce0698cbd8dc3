"""How the decisions that were shown at the time turned out."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from ..base.intervals import binomial_interval
from ..controls.scores import Finding, Floats, Ints, Mask, Score, codes, p_value, shuffles, wilson
from ..retrieval.language.kinds import belongs
from ..session.engine.events import Decision
from ..session.export.summary import DecodedTrial
from .claims import Claims, score_claims

BINS = 5


class Bin(Finding):
    confidence: float
    accuracy: float
    low: float
    high: float
    trials: int


class Reliability(Finding):
    bins: tuple[Bin, ...]
    brier: float
    calibration_error: float
    """The mean gap between confidence and accuracy, over the bins."""
    auc: float | None
    """How often a right guess was surer than a wrong one. None unless there are both."""
    p: float | None


class Attempt(Finding):
    cued: bool
    right: bool
    confidence: float
    chance: float


class Attempts(Score):
    trials: int


class Repeats(Finding):
    """These share their word with a first attempt, so they are counted but not tested."""

    trials: int
    right: int


class Live(Finding):
    cued: Attempts | None
    spoken: Attempts | None
    """First attempts whose word came after the guess was seen."""
    cued_claims: Claims | None
    spoken_claims: Claims | None
    repeats: Repeats | None
    unanswered: int
    first_attempts: tuple[Attempt, ...]
    reliability: Reliability | None


def live_results(trials: Sequence[DecodedTrial]) -> Live:
    """A guess is judged as the scene judged it. Confidence is that of the first of the ranking, and is held to that."""
    answered = [(trial, trial.decision) for trial in trials if trial.truth]
    first = [(trial, decision) for trial, decision in answered if trial.first_attempt]
    again = [belongs(t.truth or "", [_guess(d)]) for t, d in answered if not t.first_attempt]
    guesses, truths = np.array([_guess(d) for _, d in first]), np.array([t.truth for t, _ in first])
    attempts = tuple(
        Attempt(cued=t.cued, right=belongs(t.truth or "", [_guess(d)]), confidence=d.confidence, chance=d.chance)
        for t, d in first
    )
    leading = np.array([d.ranking[0] == t.truth for t, d in first], bool)
    cued, chances = np.array([each.cued for each in attempts], bool), np.array([each.chance for each in attempts])
    return Live(
        cued=_score(guesses[cued], truths[cued], chances[cued]),
        spoken=_score(guesses[~cued], truths[~cued], chances[~cued]),
        cued_claims=_claims([each for each in first if each[0].cued]),
        spoken_claims=_claims([each for each in first if not each[0].cued]),
        repeats=Repeats(trials=len(again), right=sum(again)) if again else None,
        unanswered=len(trials) - len(answered),
        first_attempts=attempts,
        reliability=reliability(np.array([each.confidence for each in attempts]), leading) if first else None,
    )


def reliability(confidences: Floats, right: Mask) -> Reliability:
    """Both are (n_trials,), with confidences from 0 to 1. Bins hold about as many each, and equal ones share a bin."""
    places = codes((rankdata(confidences, "min") - 1) * BINS // len(right))
    bins = []
    for place in np.unique(places):
        hits, confidence = right[places == place], confidences[places == place].mean()
        low, high = binomial_interval(hits.sum(), len(hits))
        bins.append(Bin(confidence=confidence, accuracy=hits.mean(), low=low, high=high, trials=len(hits)))
    auc = p = None
    if 0 < (count := int(right.sum())) < len(right):
        wins = right[_free_shuffles(len(right))] @ rankdata(confidences) - count * (count + 1) / 2
        auc, p = wins[0] / (count * (len(right) - count)), p_value(wins)
    return Reliability(
        bins=tuple(bins),
        brier=float(np.mean((confidences - right) ** 2)),
        calibration_error=sum(abs(each.accuracy - each.confidence) * each.trials for each in bins) / len(right),
        auc=auc,
        p=p,
    )


def _guess(decision: Decision) -> str:
    return decision.claim.example if decision.claim else decision.ranking[0]


def _score(guesses: np.ndarray, truths: np.ndarray, chances: Floats) -> Attempts | None:
    if not len(truths):
        return None
    concepts, labels = np.unique(truths, return_inverse=True)
    fits = np.array([[belongs(concept, [guess]) for concept in concepts.tolist()] for guess in guesses.tolist()])
    values = fits[np.arange(len(labels)), labels[_free_shuffles(len(labels))]].mean(axis=1)
    return Attempts.of(values, wilson(values[0], len(truths)), chances.mean(), trials=len(truths))


def _claims(attempts: Sequence[tuple[DecodedTrial, Decision]]) -> Claims | None:
    concepts, labels = np.unique([trial.truth or "" for trial, _ in attempts], return_inverse=True)
    claims = [decision.claim for _, decision in attempts]
    return score_claims(claims, concepts.tolist(), labels[_free_shuffles(len(labels))])


def _free_shuffles(count: int) -> Ints:
    return shuffles(np.zeros(count, np.intp))
