"""From covariances to the log power of separated sources. No label is read here."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..decoder.fitting.sources import montage, separate
from ..decoder.threads import side_by_side
from .design import Design
from .scores import Floats, Ints
from .trials import EDGES_HZ

BANDS_HZ = {
    "delta": (1, 4),
    "theta": (4, 8),
    "alpha": (8, 13),
    "low beta": (13, 20),
    "high beta": (20, 30),
    "alpha and beta": (8, 30),
    "muscle": (35, 75),
}
STEPS = 20
FLOOR = 1e-3  # of a source's usual power
FURTHEST = 3.75  # mean absolute deviations, or three standard deviations


@dataclass(frozen=True, eq=False)
class SourceFilters:
    """Spatial filters (n_sources, n_channels) for each band."""

    filters: dict[str, Floats]

    @classmethod
    def fit(cls, covariances: Floats, bases: Mapping[str, Floats] | None = None) -> "SourceFilters":
        """Separate the sources of (n_trials, n_bands, n_channels, n_channels), in each band that it holds.

        `bases` gives each band the filters that it may use, (n_kept, n_channels).
        """
        bases = bases or dict.fromkeys(BANDS_HZ, montage(np.ones(covariances.shape[-1], dtype=bool)))
        bands = [band for band in bands_in(covariances) if len(bases[band])]
        return cls({band: separate(in_band(covariances, band), bases[band], STEPS).astype("f4") for band in bands})

    def features(self, covariances: Floats, stretches: Ints) -> Floats:
        """Return log power (n_trials, n_bands, n_features) about the mean of each stretch, padded with zeros."""
        most = max(map(len, self.filters.values()), default=1)
        values = np.zeros((len(covariances), max(len(self.filters), 1), most + (most > 8)), np.float32)
        for column, (band, each) in enumerate(self.filters.items()):
            powers = np.log(np.vecdot(each @ in_band(covariances, band), each).clip(0) + FLOOR)
            if len(each) > 8:  # what all sources share becomes one feature, and leaves the others independent
                shared = np.median(powers, axis=1, keepdims=True)
                powers = np.hstack([powers - shared, shared])
            values[:, column, : powers.shape[1]] = powers
        return centred(values, stretches)


def bands_in(covariances: Floats) -> list[str]:
    """Name the bands that (n_trials, n_bands, n_channels, n_channels) reaches."""
    return [band for band, (low, _) in BANDS_HZ.items() if EDGES_HZ.index(low) < covariances.shape[1]]


def in_band(covariances: Floats, band: str) -> Floats:
    """Return one band's (n_trials, n_channels, n_channels) in µV², summed from the narrow ones."""
    return covariances[:, slice(*map(EDGES_HZ.index, BANDS_HZ[band]))].sum(axis=1)


def centred(values: Floats, stretches: Ints) -> Floats:
    """Return (n_trials, ...) less the mean of each trial's stretch. `stretches` is (n_trials,)."""
    values = values.copy()
    for stretch in np.unique(stretches):
        values[stretches == stretch] -= values[stretches == stretch].mean(axis=0)
    return values


def clipped(values: Floats, like: Floats) -> Floats:
    """Pull in the outliers of centred (n_trials, ...), so that one artefact cannot outweigh many trials."""
    reach = FURTHEST * np.abs(like).mean(axis=0)
    return values.clip(-reach, reach)


def for_ridge(features: Floats) -> Floats:
    """Return (n_trials, n). A ridge cannot select without labels, so it leans on the sources that vary most."""
    values = clipped(features, features).reshape(len(features), -1)
    return values * values.std(axis=0)


def sources_by_fold(
    covariances: Floats, design: Design, bases: Mapping[str, Floats] | None = None
) -> dict[int, SourceFilters]:
    """Return for each fold the sources of the others' trials, of (n_trials, n_bands, n_channels, n_channels)."""
    folds = np.unique(design.folds).tolist()
    fits = side_by_side(lambda fold: SourceFilters.fit(covariances[design.rows[design.folds != fold]], bases), folds)
    return dict(zip(folds, fits, strict=True))


def features_by_fold(covariances: Floats, design: Design, sources: dict[int, SourceFilters]) -> dict[int, Floats]:
    """Return the design's trials as each fold's sources see them, in log power (n_trials, n_bands, n_features)."""
    chosen = covariances[design.rows]
    return {fold: each.features(chosen, design.stretches) for fold, each in sources.items()}
