"""How likely a decoded vector is under each concept, seen in calibration or not."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .data import ConceptSpace

SHARED = 0.6


@dataclass(frozen=True, eq=False)
class Likelihood:
    """`vector @ readout` has unit noise about a concept's `means`, which are known to within `variances`."""

    readout: NDArray[np.float64]
    means: NDArray[np.float32]
    variances: NDArray[np.float32]

    def scores(self, vectors: NDArray[np.float64], repeats: int = 1) -> NDArray[np.float64]:
        """Return log likelihoods (n_vectors, n_concepts), each vector being the mean of `repeats` epochs."""
        points = vectors @ self.readout
        precisions = 1 / (self.variances.astype(np.float64) + 1 / repeats)
        weighted = self.means * precisions
        constant = (self.means * weighted - np.log(precisions)).sum(axis=1)
        return points @ weighted.T - 0.5 * (points**2 @ precisions.T + constant)


def fit_likelihood(
    features: NDArray, weights: NDArray, offset: NDArray, rows: NDArray, space: ConceptSpace
) -> Likelihood:
    seen, labels, counts = np.unique(rows, return_inverse=True, return_counts=True)
    means = np.eye(len(seen))[labels].T @ features / counts[:, None]
    residuals = features - means[labels]
    spare = len(rows) - len(seen)
    scatter = residuals.T @ residuals
    diagonal = (np.diag(scatter) + features.var(axis=0) + 1e-9) / (spare + 1)
    noise = (scatter + 30 * np.diag(diagonal)) / (spare + 30)
    centre = means.mean(axis=0)
    signal = np.diag(np.maximum(means.var(axis=0) - diagonal * np.mean(1 / counts), 0.01 * diagonal))
    left, sizes, right = np.linalg.svd(weights, full_matrices=False)
    kept = sizes > 1e-6 * sizes[0]
    left, sizes, right = left[:, kept], sizes[kept], right[kept]
    white = np.linalg.inv(np.linalg.cholesky(left.T @ noise @ left)).T
    strengths, turn = np.linalg.eigh(white.T @ left.T @ signal @ left @ white)
    readout = right.T / sizes @ white @ turn
    points = (means - centre) @ weights @ readout
    cross = SHARED * (space.coordinates @ space.coordinates[seen].T).astype(np.float64)
    cross[seen, np.arange(len(seen))] = 1
    root = np.sqrt(counts)
    values, vectors = np.linalg.eigh(cross[seen] * root * root[:, None])
    loadings = cross * root @ vectors
    gains = strengths / (values[:, None] * strengths + 1)
    posterior = loadings @ (gains * (vectors.T * root @ points)) + (centre @ weights + offset) @ readout
    variances = strengths * (1 - loadings**2 @ gains)
    return Likelihood(readout, posterior.astype(np.float32), variances.astype(np.float32))
