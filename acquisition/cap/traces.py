"""EEG as it is drawn."""

import numpy as np

from ..channels.spectra import Samples, detrended

TRACE_S, TRACE_HZ = 4.0, 64
MARGIN_S = 0.25
"""A filter cannot tell mains from slow waves at the ends of its input, so this much is cut from each."""
NEEDED_S = TRACE_S + 2 * MARGIN_S
LARGEST_UV = 99_999


def traces_of(samples_uv: Samples) -> Samples:
    """Turn NEEDED_S of (n_channels, n_times) into TRACE_S of microvolts at TRACE_HZ, from about 1 to 28 Hz."""
    from scipy.fft import dct, idct

    level = detrended(np.nan_to_num(samples_uv).clip(-1e9, 1e9))
    length, margin = round(NEEDED_S * TRACE_HZ), round(MARGIN_S * TRACE_HZ)
    kept = np.asarray(dct(level, norm="forward"))[:, :length] * (1 - _ramp(length, 20, 32))
    slow = np.asarray(idct(kept, norm="forward"))[:, margin:-margin]
    shown = np.asarray(idct(np.asarray(dct(slow)) * _ramp(slow.shape[1], 0.3, 1.2)))
    return shown.clip(-LARGEST_UV, LARGEST_UV)


def _ramp(length: int, low_hz: float, high_hz: float) -> Samples:
    """A gain for each cosine term that rises smoothly from 0 to 1. A sharp edge would ring."""
    share = (np.arange(length) * TRACE_HZ / 2 / length - low_hz) / (high_hz - low_hz)
    return (np.sin(np.pi / 2 * share.clip(0, 1)) ** 2).astype(np.float32)
