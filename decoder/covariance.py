"""From an epoch's samples to one spatial covariance a band."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from .settings import DecoderSettings
from .threads import one_thread

RAMP_S = 0.25


@one_thread()
def band_covariances(
    samples_uv: NDArray[np.floating], rate_hz: float, settings: DecoderSettings
) -> NDArray[np.float32]:
    """Return the covariance in µV² within each band, (n_bands, n_channels, n_channels), of (n_channels, n_times).

    Each is the real cross-spectrum summed over its band. So neighbours add up to the band that spans them, the
    sampling rate does not matter, and nothing outside the epoch is read. A channel with a NaN counts as flat.
    """
    top_hz = settings.band_edges_hz[-1]
    if rate_hz < 2 * top_hz:
        raise InputError(
            f"EEG at {rate_hz:g} Hz does not hold the bands up to {top_hz:g} Hz. "
            f"Record faster, or end decoder.band_edges_hz at or below {rate_hz / 2:g}."
        )
    trend, taper, bands = _plan(samples_uv.shape[1], rate_hz, settings.bands_hz)
    samples = samples_uv.astype(np.float64, order="C")
    samples[~np.isfinite(samples).all(axis=1)] = 0
    samples -= samples @ trend @ trend.T
    samples *= taper
    spectrum = np.fft.rfft(samples)
    parts = [(spectrum[:, bins] * weights).view(np.float64) for bins, weights in bands]
    return np.array([part @ part.T for part in parts], dtype=np.float32)


@lru_cache(maxsize=8)
def _plan(
    n_times: int, rate_hz: float, bands_hz: tuple[tuple[float, float], ...]
) -> tuple[NDArray, NDArray, list[tuple[slice, NDArray]]]:
    """Return a basis of offset and drift, a Tukey taper, and each band's frequency bins with their weights."""
    times_s = (np.arange(n_times) + 0.5) / rate_hz
    trend = np.linalg.qr(np.vander(times_s, 2))[0]
    taper = np.sin(np.pi / 2 * np.minimum(np.minimum(times_s, times_s[::-1]) / RAMP_S, 1)) ** 2
    taper *= np.sqrt(2 / (n_times * taper @ taper))
    bands = []
    for low, high in np.array(bands_hz) * n_times / rate_hz:
        bins = np.arange(int(low + 0.5), min(int(high + 0.5), n_times // 2) + 1)
        # A bin on an edge is shared, so that a rate of 499.83 Hz gives what 500 Hz does.
        share = np.minimum(bins + 0.5, high) - np.maximum(bins - 0.5, low)
        bands.append((slice(bins[0], bins[-1] + 1), np.sqrt(share.clip(0))))
    return trend, taper, bands
