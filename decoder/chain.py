"""The steps from band covariances through filters and a CLS vector to a likelihood. They need numpy alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]
"""A run of neighbouring bands, as the start and stop of a slice."""
POWER_FLOOR = 1e-3  # of a filter's usual power, so that a dead epoch still has a logarithm
OUTLIER_SHARE, OUTLIER_VARIANCE = 0.01, 400
SHARED_NOISE = 0.05  # drift that imagining again does not average away


@dataclass(frozen=True, eq=False)
class FilterBank:
    """Spatial filters (n_filters, n_channels) for the sum of the bands `start` to `stop`.

    Its features are each filter's log power. With a `loading` (n_filters, n_filters) they are the tangent vector of
    the filtered covariance plus that loading.
    """

    start: int
    stop: int
    filters: NDArray[np.floating]
    loading: NDArray[np.floating] | None = None

    def features(self, covariances: NDArray[np.floating], alignment: NDArray | None = None) -> NDArray[np.float64]:
        """Return (n_trials, n_features) from µV² (n_trials, n_bands, n_channels, n_channels)."""
        filters = self.filters if alignment is None else self.filters @ alignment
        half = filters @ covariances[:, self.start : self.stop].sum(axis=1, dtype=np.float64)
        if self.loading is None:
            return np.log(np.vecdot(half, filters).clip(0) + POWER_FLOOR)
        values, vectors = np.linalg.eigh(half @ filters.T + self.loading)
        logarithm = vectors * np.log(values.clip(1e-12))[:, None] @ vectors.mT
        rows, columns = np.triu_indices(len(filters))
        return logarithm[:, rows, columns] * np.where(rows == columns, 1, np.sqrt(2))


def features_of(
    banks: tuple[FilterBank, ...], covariances: NDArray[np.floating], alignment: NDArray | None = None
) -> NDArray[np.float64]:
    """Return every bank's features side by side, (n_trials, n_features). The arguments are as for one bank."""
    return np.hstack([bank.features(covariances, alignment) for bank in banks])


def repeats_worth(repeats: int) -> float:
    """Return how many independent epochs so many imaginings of one concept are worth."""
    return 1 / (SHARED_NOISE + (1 - SHARED_NOISE) / repeats)


@dataclass(frozen=True, eq=False)
class Ridge:
    """The map from features to a CLS vector: frozen `weights` (n_features + 1, width), the last row an offset.

    A LoRA adapter adds `down` (n_features + 1, rank) times `up` (rank, width).
    """

    weights: NDArray[np.floating]
    down: NDArray[np.floating] | None = None
    up: NDArray[np.floating] | None = None

    @cached_property
    def merged(self) -> NDArray[np.floating]:
        """The weights with the adapter added, (n_features + 1, width)."""
        return self.weights if self.down is None or self.up is None else self.weights + self.down @ self.up

    def vectors(self, features: NDArray[np.floating]) -> NDArray[np.floating]:
        """Return CLS vectors (n_trials, width) from (n_trials, n_features)."""
        return features @ self.merged[:-1] + self.merged[-1]


@dataclass(frozen=True, eq=False)
class Likelihood:
    """`(vector - origin) @ readout` has unit noise about a concept's `means`, which are known to within `variances`.

    Both are (n_concepts, n_axes). A vector far from every concept is put down to an artefact, which favours none.
    """

    origin: NDArray[np.floating]
    readout: NDArray[np.floating]
    means: NDArray[np.floating]
    variances: NDArray[np.floating]

    def scores(self, vectors: NDArray[np.floating], repeats: int = 1) -> NDArray[np.float64]:
        """Return log likelihoods (n_vectors, n_concepts), of (n_vectors, width), each a mean of `repeats` epochs."""
        points = (vectors - self.origin) @ self.readout
        quadratic, volumes = self._single if repeats == 1 else self._terms(repeats)
        distances = np.hstack([points**2, points, np.ones((len(points), 1))]) @ quadratic
        rarity = np.log(OUTLIER_SHARE) - 0.5 * points.shape[1] * np.log(OUTLIER_VARIANCE)
        return np.logaddexp(volumes - 0.5 * distances, rarity - 0.5 / OUTLIER_VARIANCE * distances)

    @cached_property
    def _single(self) -> tuple[NDArray, NDArray]:
        return self._terms(1)

    def _terms(self, repeats: int) -> tuple[NDArray, NDArray]:
        """Return each concept's squared distance as a polynomial in the point, and its log normalising constant."""
        precisions = 1 / (self.variances + 1 / repeats_worth(repeats))
        weighted = self.means * precisions
        quadratic = np.vstack([precisions.T, -2 * weighted.T, np.vecdot(self.means, weighted)])
        return quadratic, 0.5 * np.log(precisions).sum(axis=1)
