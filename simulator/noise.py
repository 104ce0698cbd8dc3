"""Endless noise with a given spectrum."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

BLOCK_S = 4.0


class Noise:
    """Independent channels of unit variance.

    Each block is drawn in the frequency domain, and fades into the next so that the power stays the same.
    """

    def __init__(
        self, channels: int, rate_hz: float, amplitude: Callable[[NDArray], NDArray], random: np.random.Generator
    ) -> None:
        """`amplitude` gives the spectrum's shape (n_bins,) at frequencies (n_bins,) in hertz."""
        self._half, self._random = round(BLOCK_S * rate_hz), random
        shape = amplitude(np.fft.rfftfreq(2 * self._half, 1 / rate_hz))
        shape[[0, -1]] = 0
        self._shape = (shape * self._half / np.linalg.norm(shape)).astype(np.float32)
        self._fade = np.sin(np.pi * (np.arange(2 * self._half, dtype=np.float32) + 0.5) / (2 * self._half))
        self._ready = np.empty((channels, 0), np.float32)
        self._fading = self._block()[:, self._half :]

    def take(self, count: int) -> NDArray[np.float32]:
        """Return the next samples, (n_channels, count)."""
        parts = [self._ready]
        for _ in range(self._ready.shape[1], count, self._half):
            rising, fading = np.hsplit(self._block(), 2)
            parts.append(self._fading + rising)
            self._fading = fading
        taken, self._ready = np.hsplit(np.hstack(parts) if parts[1:] else self._ready, [count])
        return taken

    def _block(self) -> NDArray[np.float32]:
        spectrum = self._random.standard_normal((len(self._ready), 2 * len(self._shape)), np.float32).view(np.complex64)
        return np.multiply(np.fft.irfft(spectrum * self._shape), self._fade, dtype=np.float32)
