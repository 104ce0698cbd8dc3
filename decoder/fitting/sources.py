"""Separate the sources whose power changes from trial to trial. No label is read."""

from collections import Counter
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from ..data import Trials

MOST_SOURCES = 64
LOADING = 1e-4  # of a typical channel's power: flat and bridged channels then get no weight worth speaking of
DEAD_SHARE = 0.1  # a channel that is dead in more of the trials is left out; in fewer, those trials are
FLAT = 1e-8  # of a typical channel's power


def usable_channels(trials: Trials, excluded: Collection[str] = ()) -> NDArray[np.bool_]:
    """Return which channels (n_channels,) are not excluded, often dead, or flat."""
    deaths = Counter(name for dead in trials.dead for name in dead)
    usable = np.array([name not in excluded and deaths[name] <= DEAD_SHARE * len(trials) for name in trials.channels])
    usable &= live_channels(trials.covariances)
    if usable.sum() < 2:
        raise InputError("Fewer than two channels carry EEG. Check the cap, the amplifier and the excluded channels.")
    return usable


def live_channels(epochs: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Return which channels (n_channels,) are not flat in µV² (n_epochs, n_bands, n_channels, n_channels)."""
    powers = np.median(np.einsum("nbcc->nc", epochs), axis=0)
    return powers > FLAT * np.median(powers)


def montage(usable: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return an orthonormal basis (n_kept, n_channels) of the spatial filters that are allowed.

    They give no weight to unusable channels. With more than eight channels, which can spare a dimension, their
    weights also sum to zero, so that the reference makes no difference.
    """
    basis = np.eye(len(usable))[usable]
    return np.linalg.svd(np.ones((1, len(basis))))[2][1:] @ basis if len(basis) > 8 else basis


def capped(covariances: NDArray[np.floating], most: float = 100) -> NDArray[np.floating]:
    """Scale down those of (n_trials, n_channels, n_channels) with over `most` times the median power.

    The default is for arithmetic alone: the rounding errors of a vast covariance would outweigh the loading.
    """
    powers = np.trace(covariances, axis1=1, axis2=2) + 1e-30
    return covariances * (np.minimum(powers, most * np.median(powers)) / powers)[:, None, None]


def typical(covariances: NDArray[np.floating]) -> NDArray[np.float64]:
    """Return the mean of (n_trials, n_channels, n_channels), in which no trial counts for much more than most do."""
    return capped(covariances, 2).mean(axis=0, dtype=np.float64)


def whitener(covariance: NDArray[np.floating], basis: NDArray[np.floating]) -> tuple[NDArray[np.float64], float]:
    """Return filters (n_kept, n_channels) within `basis` that whiten a covariance, and a typical channel's power."""
    power = float(np.median(np.diag(covariance)[basis.any(axis=0)])) + 1e-30
    values, vectors = np.linalg.eigh(basis @ covariance @ basis.T)
    return (vectors / np.sqrt(values.clip(0) + LOADING * power)).T[-MOST_SOURCES:] @ basis, power


def separate(covariances: NDArray[np.floating], basis: NDArray[np.floating], steps: int) -> NDArray[np.float64]:
    """Return spatial filters W (n_sources, n_channels) for (n_trials, n_channels, n_channels), at unit median power.

    W minimises the mean over trials of sum(log diag(W C W')) - 2 log det W. That is Pham's joint diagonalisation,
    which pyRiemann solves by sweeps over pairs. Quasi-Newton steps are far quicker, and allow a singular C.
    """
    white, power = whitener(typical(covariances), basis)
    single = white.astype(np.float32)
    whitened = single @ capped(covariances) @ single.T + LOADING * power * single @ single.T
    count, size, _ = whitened.shape
    scaled = (whitened / np.trace(whitened, axis1=1, axis2=2)[:, None, None]).reshape(-1, size)
    filters = np.linalg.eigh(scaled.T @ scaled)[1]
    for _ in range(steps):
        half = (whitened.reshape(-1, size) @ filters).reshape(count, size, size)
        powers = np.einsum("tck,ck->tk", half, filters).clip(1e-6)
        gradient = np.einsum("tck,tk->kc", half, 1 / powers) @ filters / count
        curvature = (1 / powers).T @ powers / count + 0.01
        step = (gradient * curvature.T - gradient.T) / (curvature * curvature.T - 1)
        np.fill_diagonal(step, 0)
        filters = filters - filters @ step.T / max(1, 2 * _largest_singular_value(step))
        filters /= np.linalg.norm(filters, axis=0)
    usual = np.median(np.einsum("tck,ck->tk", whitened @ filters, filters), axis=0).clip(1e-6)
    return (filters / np.sqrt(usual)).T @ white


def _largest_singular_value(matrix: NDArray[np.floating]) -> float:
    """A close upper bound, the Schatten 8-norm, for the price of two products."""
    square = matrix.T @ matrix
    return float(np.linalg.norm(square @ square)) ** 0.25
