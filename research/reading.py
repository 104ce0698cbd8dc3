"""What a decoder reads of a trial: band covariances, time samples, or both. No label is read here."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..base.errors import InputError
from ..controls.features import SourceFilters, centred, clipped, for_ridge
from ..controls.scores import Floats, Ints
from ..controls.trials import PRESENT_SHARE, Excerpt, LabelledTrials, Window, covariances
from ..decoder.fitting.sources import typical, whitener

Family = Literal["covariance", "samples", "both"]
EVOKED_S = (0.05, 0.5)
BASELINE_S = (-0.2, 0.0)
BIN_S = 0.02
MOST_FILTERS, MOST_WAVES = 32, 256
SHORTEST_S, LONGEST_S = 0.05, 60


@dataclass(frozen=True)
class FeatureChoice:
    """Without a window, time samples are those of the evoked response, and covariances those of the usual trial."""

    family: Family | None = None
    window_s: Window | None = None

    def __post_init__(self) -> None:
        if self.window_s:
            check_window(self.window_s)

    def family_for(self, task: str) -> Family:
        return self.family or ("samples" if task == "see" else "covariance")

    def window_for(self, task: str, usual_s: Window) -> Window:
        """Return the span that a trial must hold, and in which it is screened."""
        both = min(usual_s[0], EVOKED_S[0]), max(usual_s[1], EVOKED_S[1])
        return self.window_s or {"covariance": usual_s, "samples": EVOKED_S, "both": both}[self.family_for(task)]

    def measure(self, trials: LabelledTrials) -> "TrialFeatures":
        family = self.family_for(trials.task)
        samples = None if family == "covariance" else _samples(trials.excerpts, self.window_s or EVOKED_S)
        if family != "covariance" and samples is None:
            raise InputError("Too few of the trials hold the evoked response. Choose another --window.")
        return TrialFeatures(None if family == "samples" else trials.whole, samples)


@dataclass(frozen=True, eq=False)
class TrialFeatures:
    """Either family is None where it is not wanted."""

    covariances: Floats | None
    """(n_trials, n_bands, n_channels, n_channels)"""
    samples: Floats | None
    """(n_trials, n_channels, n_bins)"""

    @classmethod
    def within(cls, trials: LabelledTrials, family: Family, window_s: Window) -> "TrialFeatures | None":
        """Measure another window than the trials' own. None if too few of them hold it."""
        bands = trials.whole.shape[1]
        windows = [] if family == "samples" else [(each.window(window_s), each.rate_hz) for each in trials.excerpts]
        found = cls(
            _filled([None if cut is None else covariances(cut, rate_hz)[:bands] for cut, rate_hz in windows]),
            None if family == "covariance" else _samples(trials.excerpts, window_s),
        )
        return None if found.covariances is None and found.samples is None else found

    def take(self, rows: Ints) -> "TrialFeatures":
        """Return the trials that `rows` (n,) numbers."""
        return TrialFeatures(*(None if part is None else part[rows] for part in (self.covariances, self.samples)))

    def joined(self, other: "TrialFeatures") -> "TrialFeatures":
        pairs = (self.covariances, other.covariances), (self.samples, other.samples)
        return TrialFeatures(*(None if one is None or two is None else _joined(one, two) for one, two in pairs))


@dataclass(frozen=True, eq=False)
class Extractor:
    """The spatial filters and temporal components of some training trials, by which any trial can then be read."""

    sources: SourceFilters | None
    spatial: Floats | None = None
    """(n_filters, n_channels), which whiten the time samples."""
    temporal: Floats | None = None
    """(n_bins, n_components)"""

    @classmethod
    def fit(cls, training: TrialFeatures, sources: SourceFilters | None = None) -> "Extractor":
        if sources is None and training.covariances is not None:
            sources = SourceFilters.fit(training.covariances)
        if training.samples is None:
            return cls(sources)
        samples = training.samples - training.samples.mean(axis=0)
        spatial = whitener(typical(samples @ samples.mT), np.eye(samples.shape[1]))[0][-MOST_FILTERS:]
        white = spatial @ samples
        temporal = np.linalg.eigh(typical(white.mT @ white))[1][:, -(MOST_WAVES // len(spatial)) :]
        return cls(sources, spatial, temporal)

    def for_classifier(self, measured: TrialFeatures, stretches: Ints) -> Floats:
        """Return (n_trials, n_bands, n_features). The classifier picks a band, so each band gets the waves."""
        powers = self._powers(measured, stretches)
        if self.temporal is None:
            assert powers is not None
            return powers
        waves = (self._waves(measured, stretches) @ self.temporal).reshape(len(stretches), 1, -1)
        return waves if powers is None else np.concatenate([powers, waves.repeat(powers.shape[1], axis=1)], axis=2)

    def for_ridge(self, measured: TrialFeatures, stretches: Ints) -> Floats:
        """Return (n_trials, n), in which each family has the same total variance."""
        powers = self._powers(measured, stretches)
        parts = [] if powers is None else [for_ridge(powers)]
        if measured.samples is not None:
            waves = self._waves(measured, stretches).reshape(len(stretches), -1)
            parts.append(clipped(waves, waves))
        return np.hstack([part / (np.sqrt(part.var(axis=0).sum()) + 1e-12) for part in parts], dtype=np.float64)

    def _powers(self, measured: TrialFeatures, stretches: Ints) -> Floats | None:
        if self.sources is None or measured.covariances is None:
            return None
        return self.sources.features(measured.covariances, stretches)

    def _waves(self, measured: TrialFeatures, stretches: Ints) -> Floats:
        assert measured.samples is not None and self.spatial is not None
        return centred(self.spatial @ measured.samples, stretches)


def check_window(window_s: Window) -> None:
    if not SHORTEST_S <= round(window_s[1] - window_s[0], 6) <= LONGEST_S:
        raise InputError(f"A window must last from {SHORTEST_S} to {LONGEST_S} s. Give its start, then its end.")


def _samples(excerpts: tuple[Excerpt, ...], window_s: Window) -> Floats | None:
    return _filled([_binned(excerpt, window_s) for excerpt in excerpts])


def _binned(excerpt: Excerpt, window_s: Window) -> Floats | None:
    """Return the mean of each bin, less the baseline, so that neither the rate nor an offset matters."""
    if (samples_uv := excerpt.window(window_s)) is None:
        return None
    before = excerpt.window((max(BASELINE_S[0], -excerpt.onset / excerpt.rate_hz), BASELINE_S[1]))
    samples_uv = samples_uv - np.nanmean(excerpt.samples_uv if before is None else before, 1, np.float64, keepdims=True)
    bins, count = max(int((window_s[1] - window_s[0]) / BIN_S + 1e-6), 1), samples_uv.shape[1]
    edges = np.linspace(0, count, bins + 1)
    shares = np.diff((edges - np.arange(count)[:, None]).clip(0, 1), axis=1)
    return (samples_uv @ (shares * bins / count)).astype(np.float32)


def _filled(values: list[Floats | None]) -> Floats | None:
    """A trial that lacks the window gets the mean, which favours no concept."""
    present = [value for value in values if value is not None]
    if not present or len(present) < PRESENT_SHARE * len(values):
        return None
    mean = np.mean(present, axis=0)
    return np.stack([mean if value is None else value for value in values])


def _joined(one: Floats, other: Floats) -> Floats:
    """Recordings at two rates may not hold the same bands."""
    shared = min(one.shape[1], other.shape[1])
    return np.concatenate([one[:, :shared], other[:, :shared]])
