"""Labelled trials as the tests read them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..acquisition.epoch import window_samples
from ..base.errors import InputError
from ..decoder.covariance import band_covariances
from ..decoder.settings import DecoderSettings
from .scores import Floats, Ints, codes

EDGES_HZ = (1, 4, 8, 13, 20, 30, 35, 75)
BEFORE_CUE_S = AFTER_CUE_S = 1.0
PRESENT_SHARE = 0.8
"""A window is used only if this share of the trials have it."""

Window = tuple[float, float]


@dataclass(frozen=True)
class TrialMarker:
    """Times are in seconds from `sample`."""

    task: str
    concept: str
    sample: int
    window_s: Window
    cue_s: float | None = None
    """When the concept was made known, if that is on record."""
    block: int | None = None
    vividness: int | None = None
    length_s: float | None = None
    """When the trial ended, if that is on record."""
    previous: str = ""
    """The label of the trial before it, even if that one was rejected."""
    day: str = ""

    @property
    def earliest_cue_s(self) -> float:
        return min(self.window_s[0], 0) if self.cue_s is None else self.cue_s


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The unbroken EEG round one trial, (n_channels, n_times). Its event is at the sample `onset`."""

    samples_uv: NDArray[np.float32]
    onset: int
    rate_hz: float

    def window(self, window_s: Window) -> NDArray[np.float32] | None:
        """Return (n_channels, n_times) in µV, or None unless the excerpt holds the window, to within a sample."""
        start, stop = window_samples(self.onset, window_s, self.rate_hz)
        samples_uv = self.samples_uv[:, max(start, 0) : max(stop, 0)]
        held = start >= 0 and samples_uv.shape[1] >= max(stop - start - 1, 1)
        return samples_uv if held and np.isfinite(samples_uv).all() else None


@dataclass(frozen=True, eq=False)
class LabelledTrials:
    """One task's trials whose concept was fixed beforehand, in the order recorded."""

    channels: tuple[str, ...]
    markers: tuple[TrialMarker, ...]
    recordings: Ints
    excerpts: tuple[Excerpt, ...]
    whole: Floats
    """Each trial's window as covariances in µV², (n_trials, n_bands, n_channels, n_channels)."""
    eye_names: tuple[str, ...]
    """EOG, with the channels nearest the eyes."""
    eyes: Floats | None
    """The same as `whole`, for those."""

    @property
    def task(self) -> str:
        return self.markers[0].task

    @cached_property
    def concepts(self) -> tuple[str, ...]:
        return tuple(marker.concept for marker in self.markers)

    @property
    def blocks(self) -> Ints:
        """(n_trials,) numbers of a session's blocks, which are never split. Elsewhere each trial is its own."""
        own = [-1 - row if marker.block is None else marker.block for row, marker in enumerate(self.markers)]
        return codes(self.recordings, np.array(own))

    @property
    def onsets_s(self) -> Floats:
        """(n_trials,), each from the start of its recording."""
        return np.array([marker.sample for marker in self.markers]) / [each.rate_hz for each in self.excerpts]

    @property
    def windows_s(self) -> list[Window]:
        return [marker.window_s for marker in self.markers]

    @property
    def window_s(self) -> Window:
        """The span of `whole`, from the earliest start to the latest end."""
        return min(start for start, _ in self.windows_s), max(stop for _, stop in self.windows_s)

    def holds(self, windows_s: Sequence[Window]) -> bool:
        present = sum(each.window(span) is not None for each, span in zip(self.excerpts, windows_s, strict=True))
        return present >= PRESENT_SHARE * len(windows_s)


def covariances(samples_uv: NDArray[np.float32], rate_hz: float) -> NDArray[np.float32]:
    """Return (n_bands, n_channels, n_channels) in µV², for as many bands of EDGES_HZ as the sampling rate holds."""
    return band_covariances(samples_uv, rate_hz, _bands_at(rate_hz))


def stacked(excerpts: Sequence[Excerpt], windows_s: Sequence[Window], bands: DecoderSettings | None = None) -> Floats:
    """Return (n_trials, n_bands, n_channels, n_channels) in µV², by default in the bands of EDGES_HZ.

    A trial that lacks its window gets the mean, which favours no concept.
    """
    bands = bands or _bands_at(min(each.rate_hz for each in excerpts))
    size = len(excerpts[0].samples_uv)
    stack, present = np.zeros((len(excerpts), len(bands.bands_hz), size, size), np.float32), []
    for row, (excerpt, window_s) in enumerate(zip(excerpts, windows_s, strict=True)):
        if (samples_uv := excerpt.window(window_s)) is not None:
            stack[row] = band_covariances(samples_uv, excerpt.rate_hz, bands)
            present.append(row)
    stack[np.setdiff1d(np.arange(len(stack)), present)] = stack.sum(axis=0) / max(len(present), 1)
    return stack


def _bands_at(rate_hz: float) -> DecoderSettings:
    top_hz = min(0.47 * rate_hz, EDGES_HZ[-1])
    edges = (*(edge for edge in EDGES_HZ if edge < top_hz - 2), top_hz)
    if len(edges) < 2:
        raise InputError(f"EEG at {rate_hz:g} Hz holds no rhythm to decode. Use the recording at its full rate.")
    return DecoderSettings(band_edges_hz=edges)
