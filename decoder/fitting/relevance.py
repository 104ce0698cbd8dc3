"""How strongly each feature follows the concept, and the ridge map that this calls for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logsumexp, softmax

STRENGTHS = np.geomspace(0.05, 5, 9)  # equally likely ratios of variance between concepts to variance within one
PRIOR_ODDS = 0.05  # that a given source follows the concept at all
LEAST_LEAP, LEAP_DEVIATIONS = 1.0, 8


@dataclass(frozen=True, eq=False)
class Relevance:
    """A one-way random-effects analysis of features (n_trials, n_features), over the concepts `seen`."""

    seen: NDArray[np.intp]
    labels: NDArray[np.intp]
    counts: NDArray[np.intp]
    means: NDArray[np.floating]
    residuals: NDArray[np.floating]
    noise: NDArray[np.floating]
    """Each feature's variance within a concept."""
    log_odds: NDArray[np.floating]
    """That a feature follows the concept."""
    strength: NDArray[np.floating]
    """Its expected variance between concepts, in units of `noise`."""

    @property
    def evidence(self) -> NDArray[np.floating]:
        """Each feature's share (n_features,) of the log Bayes factor for "some of these follow the concept"."""
        return np.logaddexp(0, self.log_odds) - np.log1p(PRIOR_ODDS)


def relevance(features: NDArray[np.floating], rows: NDArray[np.intp]) -> Relevance:
    """Analyse log powers (n_trials, n_features) by their concepts' `rows` (n_trials,)."""
    seen, labels, counts = np.unique(rows, return_inverse=True, return_counts=True)
    means = np.eye(len(seen))[labels].T @ features / counts[:, None]
    residuals = features - means[labels]
    within = (residuals**2).sum(axis=0) + 1e-9
    total = features.var(axis=0) * len(rows) + 1e-9
    # The marginal likelihood of each strength against none, with the grand mean and the noise integrated out.
    precisions = 1 / (STRENGTHS[:, None] + 1 / counts)
    centred = means - means.mean(axis=0)
    between = precisions @ centred**2 - (precisions @ centred) ** 2 / precisions.sum(axis=1, keepdims=True)
    volume = np.log(precisions / counts).sum(axis=1) - np.log(precisions.sum(axis=1) / len(rows))
    fits = 0.5 * (volume[:, None] - (len(rows) - 1) * np.log((within + between) / total))
    log_odds = np.asarray(logsumexp(fits, axis=0)) + np.log(PRIOR_ODDS / len(STRENGTHS))
    noise = (within + total / len(rows)) / (len(rows) - len(seen) + 1)
    strength = expit(log_odds) * (STRENGTHS @ softmax(fits, axis=0))
    return Relevance(seen, labels, counts, means, residuals, noise, log_odds, strength)


def ordinary(features: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Return which trials (n_trials,) to learn from: not those whose log powers all leap, as in a jolt of the cap."""
    levels = features.mean(axis=1)
    deviations = np.abs(levels - np.median(levels))
    return deviations <= max(LEAST_LEAP, LEAP_DEVIATIONS * np.median(deviations))


def ridge_problem(
    features: NDArray[np.floating], rows: NDArray[np.intp], targets: NDArray[np.floating]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the least-squares problem, (n, n_features + 1) and (n, width), that the ridge map solves.

    Every concept weighs the same, however many trials it has. The last rows penalise each weight in inverse
    proportion to its feature's strength, and the last column is for the offset.
    """
    found = relevance(features, rows)
    roots = np.sqrt(found.counts.mean() / found.counts)[found.labels, None]
    penalties = np.diag(np.sqrt(len(found.seen) * found.noise / found.strength))
    inputs = np.block([[features * roots, roots], [penalties, np.zeros((len(penalties), 1))]])
    return inputs, np.vstack([targets * roots, np.zeros((len(penalties), targets.shape[1]))])
