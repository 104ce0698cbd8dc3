"""Decode trials with chains that never saw their block, and learn from that how far to trust the scores."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc, betaincinv, log_softmax, softmax

from ..model import HeldOut
from .recipes import Recipe

FOLDS = 5
SIGNAL_P, READY_P = 0.05, 0.001
READY_GAIN = 0.1  # of the way from chance to perfect, which the interval has to clear


def block_folds(days: Sequence[str], blocks: Sequence[int]) -> NDArray[np.intp]:
    """Return each trial's fold. A block is never split, unless it is the only one: then it is cut into stretches."""
    keys = list(zip(days, blocks, strict=True))
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    if len(numbers) == 1:
        return np.arange(len(keys)) * FOLDS // len(keys)
    return np.array([numbers[key] % FOLDS for key in keys])


def decode_held_out(
    recipe: Recipe, rows: NDArray[np.intp], folds: NDArray[np.intp], concepts: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Return scores (n_trials, n_concepts) for these `concepts`, each trial's from a chain fitted to the other folds.

    They are NaN where the other folds hold a single concept.
    """
    scores = np.full((len(rows), len(concepts)), np.nan)
    for fold in np.unique(folds):
        tested = folds == fold
        if len(np.unique(rows[~tested])) > 1:
            chain = recipe.train(rows, ~tested)
            scores[tested] = chain.reader.scores(chain.vectors(recipe.covariances[tested]))[:, concepts]
    return scores


def assess(recipe: Recipe, rows: NDArray[np.intp], folds: NDArray[np.intp]) -> tuple[HeldOut, float]:
    """Return the held-out score among the concepts in `rows`, and the sharpness that makes scores probabilities."""
    anchors, labels = np.unique(rows, return_inverse=True)
    scores = decode_held_out(recipe, rows, folds, anchors)
    recurs = np.array([len(set(folds[labels == label])) > 1 for label in range(len(anchors))])
    scored = recurs[labels] & ~np.isnan(scores[:, 0])
    if not scored.any():
        reason = (
            "No concept recurs across blocks, so imagery cannot be told from drift. Mix the concepts in every block."
        )
        return HeldOut(0.0, 0.0, 1.0, 1 / len(anchors), 1.0, 0, "no-signal", reason), 0.0
    scores, labels = scores[scored], labels[scored]
    score = _summarise(scores.argmax(axis=1), labels, folds[scored], len(anchors))
    return score, 0.0 if score.advice == "no-signal" else fit_sharpness(scores, labels, recipe.sharpest)


def fit_sharpness(scores: NDArray[np.floating], labels: NDArray[np.intp], sharpest: float) -> float:
    """Return the posterior mean of b in softmax(b * scores), which is 0 or else anywhere up to `sharpest`.

    The mean, unlike the best fit, stays modest after a few lucky trials.
    """
    grid = np.linspace(0, sharpest, 41)
    fits = np.array([log_probabilities(value * scores, labels).sum() for value in grid])
    fits[0] += np.log(len(grid) - 1)
    return float(grid @ softmax(fits))


def log_probabilities(logits: NDArray[np.floating], labels: NDArray[np.intp]) -> NDArray[np.floating]:
    return log_softmax(logits, axis=1)[np.arange(len(labels)), labels]


def _summarise(guesses: NDArray[np.intp], labels: NDArray[np.intp], folds: NDArray[np.intp], anchors: int) -> HeldOut:
    hits, count = int((guesses == labels).sum()), len(labels)
    # Where some concepts are commoner, or keep to some blocks, guesses blind to the trial beat one in `anchors`.
    blind = np.mean([(labels[folds == fold] == guess).mean() for guess, fold in zip(guesses, folds, strict=True)])
    chance = 1 / anchors
    p = float(bdtrc(hits - 1, count, max(chance, blind)))
    low = float(betaincinv(hits, count - hits + 1, 0.025)) if hits else 0.0
    high = float(betaincinv(hits + 1, count - hits, 0.975)) if hits < count else 1.0
    if p >= SIGNAL_P:
        advice, reason = "no-signal", "No signal was found, so the cloud will stay fog. Check the cap, and record more."
    elif p >= READY_P or low < chance + READY_GAIN * (1 - chance):
        advice, reason = "record-more", "There are signs of a signal, but it is weak or uncertain. Record more blocks."
    else:
        advice, reason = "ready", "The anchors are told apart well above chance."
    return HeldOut(hits / count, low, high, chance, p, count, advice, reason)
