"""Fit how likely a decoded vector is under each concept, whether or not that concept has trials."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ..chain import Likelihood, Ridge
from .relevance import relevance

INDEPENDENCE = 60  # trials' worth of belief that separate sources have separate noise
SHARES = np.array([0.15, 0.4, 0.65, 0.9])  # how much of a concept's response it may share with similar concepts
CENTRE_VARIANCE = 0.3  # the concepts with trials may be off the catalogue's centre


def fit_likelihood(
    features: NDArray[np.floating], rows: NDArray[np.intp], ridge: Ridge, coordinates: NDArray[np.floating]
) -> Likelihood:
    """Return the likelihood of `ridge`'s vectors, given trials' `features` (n_trials, n_features) and their `rows`
    (n_trials,) of `coordinates` (n_concepts, n_axes).

    Along each axis a concept's mean is a Gaussian process over the catalogue, so that a concept without trials is
    expected near similar ones that have some, and less surely.
    """
    found = relevance(features, rows)
    scatter = found.residuals.T @ found.residuals + INDEPENDENCE * np.diag(found.noise)
    noise = scatter / (len(rows) - len(found.seen) + INDEPENDENCE)
    readout, strengths = _axes(ridge.merged[:-1], noise, np.diag(found.strength * found.noise))
    vectors = ridge.vectors(found.means)
    origin = vectors.mean(axis=0)
    root = np.sqrt(found.counts)
    points = (vectors - origin) @ readout * root[:, None]
    alike = coordinates @ coordinates[found.seen].T
    own = np.eye(len(found.seen))

    def spectrum(share: float) -> tuple[NDArray, NDArray]:
        """Return the variance of `points` along the kernel's eigenvectors, (n_seen, n_axes), and those vectors."""
        kernel = share * alike[found.seen] + (1 - share) * own + CENTRE_VARIANCE
        values, directions = np.linalg.eigh(kernel * root * root[:, None])
        return values[:, None] * strengths + 1, directions

    fits = [-0.5 * ((turn.T @ points) ** 2 / spread + np.log(spread)).sum() for spread, turn in map(spectrum, SHARES)]
    share = float(SHARES @ softmax(fits))
    spread, turn = spectrum(share)
    cross = share * alike + CENTRE_VARIANCE
    cross[found.seen] += (1 - share) * own
    loadings = cross @ (root[:, None] * turn)
    means = loadings @ (strengths / spread * (turn.T @ points))
    variances = strengths * (1 + CENTRE_VARIANCE - loadings**2 @ (strengths / spread))
    return Likelihood(origin, readout, means, variances)


def blends_of(
    seen: NDArray[np.intp], coordinates: NDArray[np.floating], noise: NDArray[np.floating] | float = 0.0
) -> NDArray[np.float32]:
    """Return each concept's expected response as a blend (n_concepts, n_seen) of those of the rows `seen` (n_seen,).

    It is the same process over `coordinates` (n_concepts, n_axes), at its middling share. Responses are measured from
    the mean of those seen, each with its variance of `noise` (n_seen,).
    """
    cross = SHARES.mean() * coordinates @ coordinates[seen].T + CENTRE_VARIANCE
    cross[seen] += (1 - SHARES.mean()) * np.eye(len(seen))
    blends = cross @ np.linalg.inv(cross[seen] + noise * np.eye(len(seen)))
    return (blends - blends[seen].mean(axis=0)).astype(np.float32)


def _axes(weights: NDArray, noise: NDArray, signal: NDArray) -> tuple[NDArray, NDArray]:
    """Return the readout (width, n_axes) under which a vector's noise is white and its signal diagonal, and the latter.

    `noise` and `signal` are the features' covariances within and between concepts.
    """
    left, sizes, right = np.linalg.svd(weights, full_matrices=False)
    kept = sizes > 1e-5 * sizes[0] + 1e-12
    left = left[:, kept]
    white = np.linalg.inv(np.linalg.cholesky(left.T @ noise @ left)).T
    strengths, turn = np.linalg.eigh(white.T @ left.T @ signal @ left @ white)
    return right[kept].T / sizes[kept] @ white @ turn, strengths
