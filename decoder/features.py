"""From band covariances to the few numbers that the ridge map reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FLOOR = 1e-3  # of a filter's usual power: a dead epoch still has a logarithm


@dataclass(frozen=True, eq=False)
class Rhythm:
    """Spatial filters (n_filters, n_channels) for the sum of the bands `start` to `stop`.

    Its features are each filter's log power or, with `shrinkage`, the tangent vector of their whole covariance.
    """

    start: int
    stop: int
    filters: NDArray[np.float64]
    shrinkage: float | None = None

    def features(self, covariances: NDArray[np.floating], alignment: NDArray | None = None) -> NDArray[np.float64]:
        """Return (n_trials, n_features) from (n_trials, n_bands, n_channels, n_channels)."""
        filters = self.filters if alignment is None else self.filters @ alignment
        half = filters @ covariances[:, self.start : self.stop].sum(axis=1, dtype=np.float64)
        if self.shrinkage is None:
            return np.log((half * filters).sum(axis=-1).clip(0) + FLOOR)
        values, vectors = np.linalg.eigh(half @ filters.T)
        logarithm = vectors * np.log(values.clip(0) + self.shrinkage)[:, None] @ vectors.mT
        rows, columns = np.triu_indices(len(filters))
        return logarithm[:, rows, columns] * np.where(rows == columns, 1, np.sqrt(2))


def features_of(
    rhythms: tuple[Rhythm, ...], covariances: NDArray[np.floating], alignment: NDArray | None = None
) -> NDArray[np.float64]:
    return np.hstack([rhythm.features(covariances, alignment) for rhythm in rhythms])
