"""Find the rhythms whose power changes from trial to trial, and keep those that follow the concept."""

import numpy as np
from numpy.typing import NDArray

from .features import FLOOR, Rhythm


def whitener(covariance: NDArray, most: int = 64) -> NDArray[np.float64]:
    """Return (rank, n_channels) that whitens a covariance, leaving out directions that hold nothing."""
    values, vectors = np.linalg.eigh(covariance.astype(np.float64))
    kept = np.flatnonzero(values > 1e-6 * values[-1])[-most:]
    return (vectors[:, kept] / np.sqrt(values[kept])).T


def separate(covariances: NDArray, steps: int = 30) -> NDArray[np.float64]:
    white = whitener(covariances.mean(axis=0))
    whitened = (white @ covariances @ white.T).astype(np.float32)
    n, size, _ = whitened.shape
    scaled = whitened / np.trace(whitened, axis1=1, axis2=2)[:, None, None]
    filters = np.linalg.eigh(scaled.reshape(-1, size).T @ scaled.reshape(-1, size))[1]
    for _ in range(steps):
        half = (whitened.reshape(-1, size) @ filters).reshape(n, size, size)
        powers = np.einsum("tck,ck->tk", half, filters) + FLOOR
        gradient = np.einsum("tck,tk->kc", half, 1 / powers) @ filters / n
        curvature = (1 / powers).T @ powers / n + 0.01
        step = (gradient * curvature.T - gradient.T) / (curvature * curvature.T - 1)
        np.fill_diagonal(step, 0)
        filters = filters - filters @ step.T / max(1, np.linalg.norm(step, 2) * 2)
        filters /= np.linalg.norm(filters, axis=0)
    return filters.T @ white


def fit_rhythms(covariances: NDArray, rows: NDArray) -> tuple[Rhythm, ...]:
    labels = np.unique(rows, return_inverse=True)[1]
    members = np.eye(labels.max() + 1)[labels]
    best = []
    for start in range(0, max(covariances.shape[1] - 1, 1)):
        rhythm = Rhythm(start, start + 2, separate(covariances[:, start : start + 2].sum(axis=1), 12))
        features = rhythm.features(covariances)
        explained = (members @ (members.T @ features / members.sum(axis=0)[:, None])).var(axis=0) / features.var(axis=0)
        kept = np.argsort(-explained)[:9]
        best.append((explained[kept].sum(), Rhythm(start, start + 2, rhythm.filters[kept])))
    return (max(best, key=lambda pair: pair[0])[1],)
