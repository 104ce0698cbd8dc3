"""The sampling rate that a recording's stamps show."""

import numpy as np
from numpy.typing import NDArray

from .timeline import find_breaks

SHORTEST_S = 2.0


def rate_from_stamps(stamps_s: NDArray[np.float64], declared_hz: float) -> float:
    """Return the rate in Hz of the longest unbroken stretch of the stamps (n_times,), or 0 if they cannot tell."""
    lag = min(len(stamps_s) // 8, 512)
    if not lag or not (span_s := np.median(stamps_s[lag:] - stamps_s[:-lag])) > 0:
        return 0.0
    rough_hz = declared_hz if abs(declared_hz * span_s / lag - 1) < 0.25 else lag / span_s
    longest = max(np.split(stamps_s, find_breaks(stamps_s, rough_hz)), key=len)
    if not np.ptp(longest) > SHORTEST_S:
        return 0.0
    return float(1 / np.polyfit(np.arange(len(longest)), longest - longest[0], 1)[0])
