"""The whole covariance as a vector, measured from a centre that follows the day. It needs numpy alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from .chain import Span, repeats_worth

LOADING = 0.003  # of a typical channel's power
MEMORY = 30  # epochs: no new one moves the centre by less than this share of the way to itself
HEAD_START = 10  # epochs that the calibration's centre is worth on a day that looks just like it
OUTLYING = 1.5  # usual distances from the centre
LONGEST_STEP = 3.0  # in log power along any direction, so that one wild epoch cannot drag the centre away


@dataclass(frozen=True, eq=False)
class Centre:
    """Where a day's EEG has been so far. It is worth `epochs` epochs, 0 before the first, and reads no label."""

    day: str
    epochs: float = 0
    whiteners: NDArray[np.floating] | None = None
    """(n_spans, size, size), or None while it is still where the calibration left it."""


@dataclass(frozen=True, eq=False)
class TangentSpace:
    """For each span of bands, the covariance within `basis` (size, n_channels) as a logarithm about the centre.

    `whiteners` (n_spans, size, size) is the calibration's centre, and `radii` (n_spans,) the usual distance from it.
    """

    spans: tuple[Span, ...]
    basis: NDArray[np.floating]
    whiteners: NDArray[np.floating]
    radii: NDArray[np.floating]

    def follow(
        self, covariances: NDArray[np.floating], alignment: NDArray[np.floating], centre: Centre
    ) -> tuple[NDArray[np.floating], Centre]:
        """Return vectors (n_epochs, n_features) for µV² (n_epochs, n_bands, n_channels, n_channels), and the centre
        once it has moved along the geodesic towards the last epoch. Those before the last have moved it already."""
        whiteners = self.whiteners if centre.whiteners is None else centre.whiteners
        loaded = span_covariances(covariances, self.spans, self.basis @ alignment)
        powers, axes = np.linalg.eigh(whiteners @ loaded @ whiteners.mT)
        logs = np.log(powers.clip(1e-12))
        # As a Kalman gain: what a day's first epoch has beyond the usual squared distance is put down to the day.
        shift = float(((logs[-1] ** 2).sum(axis=-1) / self.radii**2).mean()) - 1
        epochs = min((centre.epochs or 1 / min(max(shift, 1 / HEAD_START), 1)) + 1, MEMORY)
        # The surer the centre, the less it believes an epoch that lies far from it.
        reach = OUTLYING * self.radii[:, None] * MEMORY / epochs
        trust = reach / np.linalg.norm(logs, axis=-1, keepdims=True).clip(reach)
        steps = (trust * logs).clip(-LONGEST_STEP, LONGEST_STEP) / epochs
        moved = axes[-1] * np.exp(-steps[-1] / 2)[:, None] @ axes[-1].mT @ whiteners
        vectors = flatten(axes * (logs - steps)[..., None, :] @ axes.mT)
        return tempered(vectors, self.radii), replace(centre, epochs=epochs, whiteners=moved)

    def drift(self, centre: Centre) -> NDArray[np.floating]:
        """Return the map (n_channels, n_channels) from EEG about this centre to the calibration's, in the last span."""
        assert centre.whiteners is not None
        change = self._colouring @ centre.whiteners[-1] - np.eye(len(self.basis))
        return np.eye(self.basis.shape[1]) + self.basis.T @ change @ self.basis

    @cached_property
    def _colouring(self) -> NDArray[np.floating]:
        return np.linalg.inv(self.whiteners[-1])


@dataclass(frozen=True, eq=False)
class TangentRidge:
    """The ridge map from tangent vectors to the CLS vector, kept as two thin factors.

    `vectors @ weights.T + offsets` reads out each concept that had trials, with `weights` (n_seen, n_features), and
    `directions` (n_seen, width) holds their CLS vectors. `blends` (n_concepts, n_seen) is the readout that every
    concept of the catalogue is expected to give.
    """

    weights: NDArray[np.float32]
    offsets: NDArray[np.float32]
    directions: NDArray[np.float32]
    blends: NDArray[np.float32]

    def readouts(self, vectors: NDArray[np.floating]) -> NDArray[np.floating]:
        """Return (n_trials, n_seen) from (n_trials, n_features)."""
        return vectors @ self.weights.T + self.offsets

    def scores(self, vectors: NDArray[np.floating], strength: float, repeats: int = 1) -> NDArray[np.floating]:
        """Return log likelihoods (n_trials, n_concepts), if a concept moves its readout by `strength` deviations."""
        blends, sizes = self._blends
        worth = repeats_worth(repeats) * strength
        return worth * self.readouts(vectors) @ blends - 0.5 * worth * strength * sizes

    def scaled(self, factor: float) -> "TangentRidge":
        return replace(self, weights=self.weights * np.float32(factor), offsets=self.offsets * np.float32(factor))

    @cached_property
    def _blends(self) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        blends = self.blends.T.astype(np.float64, order="C")
        return blends, (blends**2).sum(axis=0)


def span_covariances(
    covariances: NDArray[np.floating], spans: tuple[Span, ...], basis: NDArray[np.floating]
) -> NDArray[np.floating]:
    """Return positive definite µV² (n_epochs, n_spans, size, size) within `basis` (size, n_channels), from µV²
    (n_epochs, n_bands, n_channels, n_channels)."""
    summed = np.stack([covariances[:, start:stop].sum(axis=1, dtype=np.float64) for start, stop in spans], axis=1)
    projected = basis @ summed @ basis.T
    powers = np.einsum("...ii->...i", projected)
    powers += LOADING * np.median(powers, axis=-1, keepdims=True) + 1e-6 * powers.max(axis=-1, keepdims=True) + 1e-30
    return projected


def tempered(vectors: NDArray[np.floating], radii: NDArray[np.floating]) -> NDArray[np.floating]:
    """Join (n_epochs, n_spans, n_entries) into (n_epochs, n_features), at about unit length.

    The further beyond its usual radius a span lies, the less it counts, so an artefact says little about any concept.
    """
    lengths = np.linalg.norm(vectors, axis=-1).clip(radii)
    return (vectors * (radii / lengths**2 / np.sqrt(len(radii)))[..., None]).reshape(len(vectors), -1)


def spectral(matrices: NDArray[np.floating], function: Callable[[NDArray], NDArray]) -> NDArray[np.floating]:
    """Apply a function to the eigenvalues of symmetric matrices (..., size, size)."""
    values, axes = np.linalg.eigh(matrices)
    return axes * function(values)[..., None, :] @ axes.mT


def flatten(matrices: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return the upper triangles (..., n_entries) of symmetric matrices (..., size, size), at the same length."""
    places, scales, _ = _triangle(matrices.shape[-1])
    return matrices.reshape(*matrices.shape[:-2], -1).take(places, axis=-1) * scales


def unflatten(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return the symmetric matrices (..., size, size) that flatten to (..., n_entries)."""
    _, scales, entries = _triangle(int(np.sqrt(2 * vectors.shape[-1])))
    return (vectors / scales).take(entries, axis=-1)


@cache
def _triangle(size: int) -> tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.intp]]:
    rows, columns = np.triu_indices(size)
    entries = np.empty((size, size), np.intp)
    entries[rows, columns] = entries[columns, rows] = np.arange(len(rows))
    return rows * size + columns, np.where(rows == columns, 1, np.sqrt(2)).astype(np.float32), entries
