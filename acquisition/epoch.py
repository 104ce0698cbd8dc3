"""The stretch of EEG that belongs to one event, cut in the same way from files and from streams."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Epoch:
    """Samples `start` up to `stop` of a recording, as microvolts of shape (n_channels, n_times).

    `fault` is a sentence that says why they must not be decoded or learnt from. A faulty epoch may be short or empty.
    """

    samples_uv: NDArray[np.float32]
    start: int
    stop: int
    fault: str | None = None
    has_gap: bool = False
    """Whether a few samples were lost on the way: too few for a fault."""


def window_samples(onset: int, window_s: tuple[float, float], rate_hz: float) -> tuple[int, int]:
    """Return the sample range of a window around the sample `onset`. Its length does not depend on where it starts."""
    start = onset + round(window_s[0] * rate_hz)
    return start, start + round((window_s[1] - window_s[0]) * rate_hz)
