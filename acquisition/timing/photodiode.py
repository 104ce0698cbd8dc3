"""Find flashes of light in a recording, and how long after their stamps they came."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

DARK_S = -0.3, -0.1
"""The span before a flash's stamp that is surely dark."""
LATEST_S = 0.35
"""A flash is looked for from the end of that span until this long after its stamp."""
LEAST_CONTRAST = 4.0
"""A flash's height over the signal's range in the dark. A counter or a drift reaches 2.75."""


def find_flashes(samples: NDArray, onsets: Sequence[int], rate_hz: float) -> tuple[NDArray, NDArray]:
    """Return the lag in seconds and the contrast of each flash in each column, both (n_flashes, n_columns).

    `samples` is (n_times, n_columns), and `onsets` are the samples at the flashes' stamps. A flash comes when the
    signal has gone half way, up or down, which is where a filter's delay puts it. Its lag is NaN if it is not clear.
    """
    first, dark_end, last = (round(seconds * rate_hz) for seconds in (*DARK_S, LATEST_S))
    lags_s, contrasts = np.full((2, len(onsets), samples.shape[1]), np.nan)
    columns = np.arange(samples.shape[1])
    for flash, onset in enumerate(onsets):
        if onset + first < 0 or onset + last > len(samples):
            continue
        window = samples[onset + first : onset + last].astype(np.float64)
        dark = window[: dark_end - first]
        lit = np.abs(window[dark_end - first - 1 :] - np.median(dark, axis=0))
        # A headset's backlight is on for about a tenth of each frame, so most samples of a flash can be dark.
        height = np.percentile(lit, 98, axis=0)
        past = 1 + (lit[1:] >= height / 2).argmax(axis=0)
        before, after = lit[past - 1, columns], lit[past, columns]
        with np.errstate(divide="ignore", invalid="ignore"):
            contrasts[flash] = height / np.ptp(dark, axis=0)
            crossing = dark_end - 1 + past - (after - height / 2) / (after - before)
        lags_s[flash] = np.where(contrasts[flash] >= LEAST_CONTRAST, crossing / rate_hz, np.nan)
    return lags_s, contrasts
