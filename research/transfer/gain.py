"""Is imagery the code of viewing at other strengths, or another code? Section 8.2 of the review.

Three linear maps from features X to concept vectors Y are scored on held-out imagery trials: the map W of the viewing
trials as it is, diag(a) W with a gain for each feature, and a map fitted to imagery afresh. Each chooses its penalty
from one grid, by the folds within its own training trials.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy.stats import t as student

from ...controls.design import Design
from ...controls.features import centred
from ...controls.scores import Finding, Floats, Ints

PENALTIES = 10.0 ** np.arange(-2, 3.1, 0.5)
"""In units of the mean eigenvalue of the problem."""
Fit = Callable[[Floats, Floats], list[Floats]]
"""From features and vectors to a map (n_features, width) for each penalty."""


class Explained(Finding):
    """A share of the held-out variance, with its 95% interval. Guessing the mean explains 0."""

    share: float
    low: float
    high: float


class Shift(Finding):
    unchanged: Explained
    gain_only: Explained
    refit: Explained
    gain_minus_refit: Explained
    favours: Literal["shared-code", "altered-code", "undecided"]


def shift_between(seen: Floats, viewing: Design, imagined: Floats, imagery: Design, vectors: Floats) -> Shift:
    """`seen` and `imagined` are features (n_trials, n), and `vectors` has a row for each concept of both designs."""
    # Turned onto their own axes, the vectors keep every distance, and are no wider than they are many.
    axes, lengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    targets = _targets(axes * lengths, imagery)
    perceived = _chosen(_ridge, seen, _targets(axes * lengths, viewing), viewing.folds)
    fits: list[Fit] = [lambda *_: [perceived], lambda x, y: _gains(x, y, perceived), _ridge]
    gained = np.empty((len(fits), len(targets)))
    folds = _two_or_more(imagery.folds)
    for tested in folds == np.unique(folds)[:, None]:
        for row, fit in enumerate(fits):
            weights = _chosen(fit, imagined[~tested], targets[~tested], folds[~tested])
            errors = targets[tested] - imagined[tested] @ weights
            gained[row, tested] = np.vecdot(targets[tested], targets[tested]) - np.vecdot(errors, errors)
    gained /= np.vecdot(targets, targets).mean()
    unchanged, gain_only, refit, lead = (_explained(row, imagery) for row in (*gained, gained[1] - gained[2]))
    favours = "undecided"
    if lead.low > 0 and gain_only.low > 0:
        favours = "shared-code"
    elif lead.high < 0 and refit.low > 0:
        favours = "altered-code"
    return Shift(unchanged=unchanged, gain_only=gain_only, refit=refit, gain_minus_refit=lead, favours=favours)


def _targets(vectors: Floats, design: Design) -> Floats:
    """As the features are, these are about their stretch's mean."""
    return centred(vectors[design.labels], design.stretches)


def _chosen(fit: Fit, features: Floats, targets: Floats, folds: Ints) -> Floats:
    folds = _two_or_more(folds)
    errors = [
        [np.sum((targets[held] - features[held] @ weights) ** 2) for weights in fit(features[~held], targets[~held])]
        for held in folds == np.unique(folds)[:, None]
    ]
    return fit(features, targets)[np.sum(errors, axis=0).argmin()]


def _two_or_more(folds: Ints) -> Ints:
    return folds if len(set(folds)) > 1 else 2 * np.arange(len(folds)) // len(folds)


def _ridge(features: Floats, targets: Floats) -> list[Floats]:
    left, lengths, right = np.linalg.svd(features, full_matrices=False)
    return [right.T * (lengths / (lengths**2 + penalty)) @ (left.T @ targets) for penalty in _scaled(lengths**2)]


def _gains(features: Floats, targets: Floats, weights: Floats) -> list[Floats]:
    """The penalty draws the gains to one that all share. None is negative, since a reversed feature is another code."""
    overlap, pull = (features.T @ features) * (weights @ weights.T), np.vecdot(features.T @ targets, weights)
    shared = max(pull.sum() / (overlap.sum() + 1e-300), 0)
    values, axes = np.linalg.eigh(overlap)
    rest = axes.T @ (pull - shared * overlap.sum(axis=1))
    return [(shared + axes @ (rest / (values + penalty))).clip(0)[:, None] * weights for penalty in _scaled(values)]


def _scaled(eigenvalues: Floats) -> Floats:
    return PENALTIES * (eigenvalues.mean() + 1e-300)


def _explained(values: Floats, design: Design) -> Explained:
    """An episode, not a trial, is the independent unit."""
    deviations = np.bincount(design.episodes, values - values.mean())
    count = len(deviations)
    reach = student.ppf(0.975, count - 1) * np.sqrt(np.sum(deviations**2) * count / (count - 1)) / len(values)
    return Explained(share=values.mean(), low=values.mean() - reach, high=values.mean() + reach)
