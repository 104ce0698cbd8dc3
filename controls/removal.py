"""What is left of the trials once the parts that may not be imagery are taken out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import null_space
from scipy.special import fdtrc

from ..acquisition.channels.electrodes import scalp_xy
from ..decoder.fitting.sources import capped, montage, separate
from .design import Design
from .features import FLOOR, STEPS, centred
from .scores import Floats, Mask
from .trials import AFTER_CUE_S, EDGES_HZ, LabelledTrials, TrialMarker, Window

SHORTEST_S = 0.5
SLOW_HZ, FAST_HZ, MUSCLE_HZ = 4, 13, 35
SLOW_PATTERNS = 3  # blinks, and glances sideways and up
SOURCE_P, STRONG_P = 0.01, 1e-10
"""A muscle source is taken out above 13 Hz, and a strong one below too, where the tail of its spectrum would show."""


@dataclass(frozen=True, eq=False)
class Part:
    """A window of each trial, a range of frequencies, and the spatial filters that are allowed.

    Both bases are orthonormal, (n_kept, n_channels). `fast` holds for bands that reach above 13 Hz.
    """

    windows_s: Sequence[Window]
    band_hz: tuple[float, float]
    slow: Floats
    fast: Floats

    @classmethod
    def whole(cls, trials: LabelledTrials) -> "Part":
        basis = montage(np.ones(len(trials.channels), dtype=bool))
        return cls(trials.windows_s, (0, np.inf), basis, basis)

    def basis(self, low_hz: float, high_hz: float) -> Floats:
        """Return a band's (n_kept, n_channels), with no rows if the band is left out."""
        basis = self.fast if high_hz > FAST_HZ else self.slow
        return basis if self.band_hz[0] < (low_hz + high_hz) / 2 < self.band_hz[1] else basis[:0]


@dataclass(frozen=True, eq=False)
class Removal:
    trials: LabelledTrials
    design: Design
    slow_is_suspect: bool
    """Whether activity under 4 Hz may follow the concept. If not, neither do its harmonics, and its patterns stay."""

    def without(self, suspects: Collection[str]) -> Part | None:
        """Take out any of `eyes`, `muscle`, `cue_response` and `length`. None if too little would be left."""
        trials, part = self.trials, Part.whole(self.trials)
        eyes, muscle, each = "eyes" in suspects, "muscle" in suspects, np.eye(len(self.trials.channels))
        patterns = [null_space(part.slow).T]
        if eyes:
            patterns.append(each[np.isin(trials.channels, trials.eye_names)])
            patterns += [self._slow_patterns] if self.slow_is_suspect else []
        slow = fast = _blind_to(*patterns)
        if muscle:
            sources, p = self._muscle_sources
            slow = _blind_to(*patterns, sources[p < STRONG_P])
            fast = _blind_to(*patterns, sources, each[on_the_rim(trials.channels)])
        band_hz = SLOW_HZ * eyes, (MUSCLE_HZ if len(fast) else FAST_HZ) if muscle else np.inf
        end_s = self.lengths_s.min() if "length" in suspects else np.inf
        windows_s = [(start, min(stop, end_s)) for start, stop in trials.windows_s]
        if "cue_response" in suspects:
            # Where the window leaves under a second, what follows it stands in.
            choices = ([_after_cue(marker, least_s, end_s) for marker in trials.markers] for least_s in (1, 0))
            windows_s = next(filter(trials.holds, choices), [])
        if not (len(slow) and windows_s) or min(stop - start for start, stop in windows_s) < SHORTEST_S - 1e-6:
            return None
        return replace(part, windows_s=windows_s, band_hz=band_hz, slow=slow, fast=fast)

    @cached_property
    def lengths_s(self) -> Floats:
        """Where each trial ends, (n_trials,), as far as the controls read. Under a second is a cue's length."""
        ends_s = [np.inf if marker.length_s is None else marker.length_s for marker in self.trials.markers]
        start_s, stop_s = self.trials.window_s
        return np.clip(ends_s, max(start_s, AFTER_CUE_S), max(stop_s, 2 * AFTER_CUE_S))

    @cached_property
    def _slow_patterns(self) -> Floats:
        """The strongest patterns under 4 Hz. A glance is a step, so its pattern reaches the other bands too."""
        basis = Part.whole(self.trials).slow
        powers, patterns = np.linalg.eigh(basis @ capped(self.trials.whole[:, 0]).mean(axis=0) @ basis.T)
        count = min(SLOW_PATTERNS, len(basis) // 3, int(np.sum(powers > 3 * np.median(powers))))
        return patterns.T[len(basis) - count :] @ basis

    @cached_property
    def _muscle_sources(self) -> tuple[Floats, Floats]:
        """The patterns and p of sources that peak on the rim, and follow the concept more above 13 Hz than below.

        Leaving out the rim is not enough, since a dense cap recovers such a source from its other channels.
        """
        whole, first = self.trials.whole[self.design.rows], EDGES_HZ.index(FAST_HZ)
        if whole.shape[1] <= first:
            return np.empty((0, whole.shape[-1])), np.empty(0)
        fast = whole[:, first:].sum(axis=1)
        filters = separate(fast, Part.whole(self.trials).slow, STEPS)
        patterns = np.linalg.pinv(filters).T
        peaks = np.abs(patterns - np.median(patterns, axis=1, keepdims=True)).argmax(axis=1)
        p, alpha_p = (self._p_of_sources(filters, band) for band in (fast, whole[:, first - 1]))
        suspect = on_the_rim(self.trials.channels)[peaks] & (p < SOURCE_P) & (p <= alpha_p)
        rows = [row for row in np.argsort(p) if suspect[row]][: max(len(filters) // 4, 2)]
        return patterns[rows], p[rows]

    def _p_of_sources(self, filters: Floats, covariances: Floats) -> Floats:
        """A one-way analysis of variance of each source's log power."""
        powers, labels = np.vecdot(filters @ covariances, filters), self.design.labels
        values = centred(np.log(powers.clip(0) + FLOOR * np.median(powers) + 1e-30), self.design.stretches)
        between, within = labels.max(), len(labels) - labels.max() - 1
        ratios = values.var(axis=0) / (centred(values, labels).var(axis=0) + 1e-12) - 1
        return fdtrc(between, within, ratios.clip(0) * within / between)


def on_the_rim(channels: Sequence[str]) -> Mask:
    """Return which lie nearest the muscles, (n_channels,). A small cap's outermost stand in, as do any of no place."""
    radii = np.array([np.hypot(*(scalp_xy(name) or (0, 1))) for name in channels])
    return radii >= np.clip(0.9 * radii.max(), 0.5, 0.75)


def follows_cue(marker: TrialMarker) -> bool:
    """Whether the window holds any of the response to the cue."""
    return marker.task == "imagine" and _after_cue(marker, 0, np.inf) != marker.window_s


def _after_cue(marker: TrialMarker, least_s: float, end_s: float) -> Window:
    """Where the cue's time is not on record it is the marker's, unless most of the window lies before the marker."""
    start_s, stop_s = marker.window_s
    if marker.cue_s is None and start_s + stop_s < 0:
        return start_s + AFTER_CUE_S, min(stop_s, 0)
    if (later_s := (marker.cue_s or 0) + AFTER_CUE_S) <= start_s:
        return start_s, min(stop_s, end_s)
    return later_s, min(max(stop_s, min(later_s + least_s, marker.length_s or np.inf)), end_s)


def _blind_to(*patterns: Floats) -> Floats:
    """Return an orthonormal basis (n_kept, n_channels) of the filters that pass none of (n_patterns, n_channels)."""
    rows = np.vstack(patterns)
    return null_space(rows / np.linalg.norm(rows, axis=1, keepdims=True), rcond=1e-6).T
