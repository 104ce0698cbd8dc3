"""A classifier that is cheap enough to be fitted anew, choice of band and sources included, for every shuffle.

It is Gaussian naive Bayes, averaged over which band holds the signal, which of its sources do, and how strongly.
"""

from collections.abc import Iterator

import numpy as np

from .features import clipped
from .scores import Floats, Ints

STRENGTHS = np.array([0.15, 0.6, 2.4], np.float32)[:, None, None, None]
"""Equally likely ratios of a source's variance between concepts to that within one."""
PRIOR = 0.1  # that a given source of the right band follows the concept
BATCH = 1_000_000  # numbers in the largest array


def held_out_logits(features: dict[int, Floats], folds: Ints, labellings: Ints) -> Iterator[tuple[Ints, Floats]]:
    """Yield batches of labellings (n, n_trials) with their logits (n, n_concepts, n_trials).

    `features` holds every trial's (n_trials, n_bands, n_features) as each fold sees them. A trial's logits come from
    the labels of the other folds alone.
    """
    count = int(labellings.max()) + 1
    scaled = {fold: standardised(values, folds != fold) for fold, values in features.items()}
    size = max(1, BATCH // (count * max(len(folds), *(values[0].size for values in scaled.values()))))
    for start in range(0, len(labellings), size):
        labels = labellings[start : start + size]
        logits = np.empty((len(labels), count, len(folds)), np.float32)
        for fold, values in scaled.items():
            tested = folds == fold
            logits[..., tested] = _logits(*fit(values[~tested], labels[:, ~tested], count), values[tested])
        yield labels, logits


def logits_across(training: Floats, labels: Ints, count: int, tested: Floats) -> Floats:
    """Return (n_concepts, n_tested) from one fit to other trials altogether."""
    values = standardised(np.concatenate([training, tested]), np.arange(len(training)))
    return _logits(*fit(values[: len(training)], labels[None], count), values[len(training) :])[0]


def _logits(means: Floats, weights: Floats, tested: Floats) -> Floats:
    weighted = means * weights[:, None]
    products = weighted.reshape(-1, means.shape[-1]) @ tested.reshape(len(tested), -1).T
    return products.reshape(*means.shape[:2], -1) - np.vecdot(weighted, means)[..., None] / 2


def standardised(values: Floats, training: np.ndarray) -> Floats:
    """Clip outliers of (n_trials, ...), and give each feature zero mean and unit variance over the training trials."""
    values = clipped(values, values[training])
    return ((values - values[training].mean(axis=0)) / (values[training].std(axis=0) + 1e-6)).astype(np.float32)


def fit(values: Floats, labels: Ints, count: int) -> tuple[Floats, Floats]:
    """Return shrunken concept means (n_labellings, n_concepts, n) and feature weights (n_labellings, n).

    `values` is standardised, (n_trials, n_bands, n_features), and n is n_bands * n_features.
    """
    trials, shape = len(values), (len(labels), *values.shape[1:])
    members = (labels[:, None] == np.arange(count)[:, None]).astype(np.float32)
    sizes = members.sum(axis=2, keepdims=True)
    sums = (members.reshape(-1, trials) @ values.reshape(trials, -1)).reshape(len(labels), count, -1)
    explained = np.einsum("lcf,lcf,lc->lf", sums, sums, 1 / sizes[..., 0].clip(1)).reshape(shape) / trials
    # Zellner's g-prior gives each feature's Bayes factor from its share of explained variance.
    g = STRENGTHS * trials / count
    fits = -0.5 * ((count - 1) * np.log1p(g) + (trials - 1) * np.log1p(-explained.clip(0, 1) * (g / (1 + g))))
    best = fits.max(axis=0)
    odds = best + np.log(np.exp(fits - best).mean(axis=0) * (PRIOR / (1 - PRIOR)))
    evidence = odds.clip(0) + np.log1p(np.exp(-np.abs(odds)))
    totals = evidence.sum(axis=-1, keepdims=True)
    bands = np.exp((totals - totals.max(axis=1, keepdims=True)).clip(-30))
    relevant = np.exp((odds - evidence).clip(-30)) * bands / bands.sum(axis=1, keepdims=True)
    noise = (1 - explained).clip(0.02) * (trials / max(trials - count, 1))
    return sums / (sizes + 1 / STRENGTHS[1].item()), (relevant / noise).reshape(len(labels), -1)
