"""Decode trials with decoders that never saw their block, and learn from that how far to trust the scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc, betaincinv, expit, log_softmax, logsumexp, softmax

from ..model import HeldOut
from ..threads import side_by_side

FOLDS = 5
SIGNAL_P, READY_P = 0.05, 0.001
READY_GAIN = 0.1  # of the way from chance to perfect, which the interval has to clear
SIGNAL_ODDS = 3.0  # that there is a signal, before any trial. Roughly one person in four has none
TRIAL_WORTH = 0.4  # each held-out trial also helped to fit the other folds, and neighbours in time are alike
LAPSE = 0.04  # the share of trials in which a person is taken to imagine nothing, or something else
STEPS = np.linspace(0.1, 2.9, 15)  # square roots of the multiples of its usual weight that a part may get


@dataclass(frozen=True, eq=False)
class Weighing:
    """What held-out trials say of a decoder's parts."""

    weights: NDArray[np.float64]
    """(n_parts,), supposing that there is a signal."""
    signal: float
    """The probability that there is one."""
    scores: NDArray[np.float64]
    """(n_trials, n_anchors), each fold's parts weighed by the other folds alone. A row is NaN if it has none."""


def block_folds(days: Sequence[str], blocks: Sequence[int]) -> NDArray[np.intp]:
    """Return folds (n_trials,). A block is never split, unless it is the only one: then it is cut into stretches."""
    keys = list(zip(days, blocks, strict=True))
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    if len(numbers) == 1:
        return np.arange(len(keys)) * FOLDS // len(keys)
    return np.array([numbers[key] % FOLDS for key in keys])


def cross_validate(
    score_others: Callable[[NDArray[np.bool_]], NDArray[np.floating]],
    rows: NDArray[np.intp],
    folds: NDArray[np.intp],
    at_once: bool = False,
) -> NDArray[np.floating]:
    """Return scores (n_trials, n_anchors) for trials with these concepts' `rows` and `folds`, both (n_trials,).

    `score_others` fits to the trials of a mask, and scores the rest. A row is NaN where it would see a single concept.
    With `at_once`, it is called for several folds at a time.
    """
    scores = np.full((len(rows), len(np.unique(rows))), np.nan)
    masks = [folds != fold for fold in np.unique(folds) if len(np.unique(rows[folds != fold])) > 1]
    for mask, found in zip(masks, (side_by_side if at_once else map)(score_others, masks), strict=True):
        scores[~mask] = found
    return scores


def spread(scores: NDArray[np.floating]) -> float:
    """Return the usual deviation among one trial's scores, in (n_trials, n_anchors)."""
    variances = scores.var(axis=1, ddof=1)
    return float(np.sqrt(np.nanmean(variances))) if (variances > 0).any() else 1.0


def weigh(
    parts: Sequence[NDArray[np.floating]], usual: Sequence[float], rows: NDArray[np.intp], folds: NDArray[np.intp]
) -> Weighing:
    """Return the posterior mean of w in softmax(sum of w * part), from held-out scores (n_trials, n_anchors) a part.

    Beforehand each weight has a gamma distribution of shape 2 and its `usual` mean, or else all are 0. The mean, unlike
    the best fit, stays modest after a few lucky trials, and grows smoothly with the evidence. `rows` and `folds` are
    (n_trials,).
    """
    scores, labels = np.array(parts), np.unique(rows, return_inverse=True)[1]
    scored = _scorable(scores.sum(axis=0), labels, folds)
    steps = np.array(list(product(STEPS, repeat=len(parts))))
    grid, prior = steps**2 * usual, log_softmax((3 * np.log(steps) - 2 * steps**2).sum(axis=1))
    used = scores[:, scored]
    gains = np.array([log_probabilities(np.tensordot(weights, used, 1), labels[scored]) for weights in grid])
    gains = TRIAL_WORTH * (gains + np.log(scores.shape[2]))
    combined = np.full(scores.shape[1:], np.nan)
    for fold in np.unique(folds):
        weights = softmax(prior + gains[:, folds[scored] != fold].sum(axis=1)) @ grid
        combined[folds == fold] = np.tensordot(weights, scores[:, folds == fold], 1)
    posterior = prior + gains.sum(axis=1)
    signal = float(expit(logsumexp(posterior) + np.log(SIGNAL_ODDS))) if scored.any() else 0.0
    return Weighing(softmax(posterior) @ grid, signal, combined)


def assess(scores: NDArray[np.floating], rows: NDArray[np.intp], folds: NDArray[np.intp]) -> HeldOut:
    """Return the accuracy of held-out `scores` (n_trials, n_anchors), given `rows` and `folds` (n_trials,)."""
    labels, anchors = np.unique(rows, return_inverse=True)[1], scores.shape[1]
    if not (scored := _scorable(scores, labels, folds)).any():
        reason = (
            "No concept recurs across blocks, so imagery cannot be told from drift. Mix the concepts in every block."
        )
        return HeldOut(0.0, 0.0, 1.0, 1 / anchors, 1.0, 0, "no-signal", reason)
    return _summarise(scores[scored].argmax(axis=1), labels[scored], folds[scored], anchors)


def log_probabilities(logits: NDArray[np.floating], labels: NDArray[np.intp]) -> NDArray[np.floating]:
    """Return the log probability (n_trials,) that `logits` (n_trials, n_concepts) give each of `labels` (n_trials,).

    Lapses are allowed for, so one trial that is sure and wrong cannot outweigh many.
    """
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.log(LAPSE / logits.shape[1] + (1 - LAPSE) * odds[np.arange(len(labels)), labels] / odds.sum(axis=1))


def _scorable(scores: NDArray[np.floating], labels: NDArray[np.intp], folds: NDArray[np.intp]) -> NDArray[np.bool_]:
    recurs = np.array([len(set(folds[labels == label])) > 1 for label in range(scores.shape[1])])
    return recurs[labels] & ~np.isnan(scores[:, 0])


def _summarise(guesses: NDArray[np.intp], labels: NDArray[np.intp], folds: NDArray[np.intp], anchors: int) -> HeldOut:
    hits, count = int((guesses == labels).sum()), len(labels)
    # Where some concepts are commoner, or keep to some blocks, guesses blind to the trial beat one in `anchors`.
    blind = np.mean([(labels[folds == fold] == guess).mean() for guess, fold in zip(guesses, folds, strict=True)])
    chance = 1 / anchors
    p = float(bdtrc(hits - 1, count, max(chance, blind)))
    low = float(betaincinv(hits, count - hits + 1, 0.025)) if hits else 0.0
    high = float(betaincinv(hits + 1, count - hits, 0.975)) if hits < count else 1.0
    if p >= SIGNAL_P:
        advice, reason = "no-signal", "No signal was established, so expect mostly fog. Check the cap, and record more."
    elif p >= READY_P or low < chance + READY_GAIN * (1 - chance):
        advice, reason = "record-more", "There are signs of a signal, but it is weak or uncertain. Record more blocks."
    else:
        advice, reason = "ready", "The anchors are told apart well above chance."
    return HeldOut(hits / count, low, high, chance, p, count, advice, reason)
