"""Where on the scalp the rhythms that follow the concept are seen."""

import numpy as np
from numpy.typing import NDArray

from .chain import Rhythm
from .data import Trials
from .fit import usable_channels
from .recipes import CLASSIC_BANDS_HZ, FINAL_STEPS, span_of
from .relevance import relevance
from .settings import DecoderSettings
from .similarity import unit
from .sources import montage, separate, typical
from .threads import one_thread


@one_thread()
def scalp_patterns(trials: Trials, settings: DecoderSettings) -> dict[str, NDArray[np.floating]]:
    """Return for theta, alpha, beta and gamma how much each channel sees of what follows the concept, (n_channels,).

    Each source's strength (its variance between concepts over that within one) is spread over the channels as the
    square of its forward pattern, which unlike a filter can be read as a place. So bands can be compared.
    """
    basis = montage(usable_channels(trials))
    rows = np.unique(trials.concepts, return_inverse=True)[1]
    maps = {}
    for name, band_hz in CLASSIC_BANDS_HZ.items():
        if span := span_of(band_hz, settings):
            summed = trials.covariances[:, slice(*span)].sum(axis=1)
            filters = separate(summed, basis, FINAL_STEPS)
            strengths = relevance(Rhythm(*span, filters).features(trials.covariances), rows).strength
            maps[name] = strengths @ unit(filters @ typical(summed) @ basis.T @ basis) ** 2
    return maps
