"""What is kept of each trial once its recording has been read."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...acquisition.epoch import window_samples
from ...acquisition.recording import Recording
from ..stats.scores import Floats
from .trials import BEFORE_S, ONSET_S, Excerpt, covariances

PRESENT_SHARE = 0.8
"""A window is used only if this share of the trials have it."""

Window = tuple[float, float]


@dataclass(frozen=True)
class TrialMarker:
    task: str
    concept: str
    sample: int
    window_s: tuple[float, float]
    cue_s: float = 0.0
    """When the concept was made known, from `sample`."""
    block: int | None = None
    vividness: int | None = None


@dataclass(frozen=True, eq=False)
class Cut:
    marker: TrialMarker
    recording: int
    onset_s: float
    names: tuple[str, ...]
    """Of the rows of the covariances: EEG, and then EOG."""
    dead: frozenset[str]
    windows: dict[str, Floats]
    overlaps: bool
    excerpt: Excerpt | None


def windows_of(recording: Recording, marker: TrialMarker) -> Iterator[tuple[str, Floats]]:
    """Yield each window's name and its covariances in µV², (n_bands, n_channels, n_channels), EOG last."""
    start_s, stop_s = marker.window_s
    windows = {"whole": marker.window_s, "before": (marker.cue_s - BEFORE_S, marker.cue_s)}
    split_s = marker.cue_s + ONSET_S
    if marker.task == "imagine" and start_s + 0.25 <= split_s <= stop_s - 1:
        windows |= {"onset": (start_s, split_s), "later": (split_s, stop_s)}
    for name, window_s in windows.items():
        epoch = recording.epoch(marker.sample, window_s)
        if not epoch.fault:
            eog = [] if recording.eye_uv is None else [recording.eye_uv[:, epoch.start : epoch.stop]]
            yield name, covariances(np.vstack([epoch.samples_uv, *eog]), recording.rate_hz)


def gather(cuts: Sequence[Cut], window: str, names: Sequence[str]) -> Floats | None:
    """Return (n_trials, n_bands, n_channels, n_channels) in µV². A trial that lacks the window gets the mean."""
    present = np.array([window in cut.windows for cut in cuts])
    if not names or present.mean() < PRESENT_SHARE:
        return None
    bands = min(len(cut.windows["whole"]) for cut in cuts)
    stack = np.zeros((len(cuts), bands, len(names), len(names)), np.float32)
    for row in np.flatnonzero(present).tolist():
        picks = [cuts[row].names.index(name) for name in names]
        stack[row] = cuts[row].windows[window][:bands].take(picks, axis=1).take(picks, axis=2)
    stack[~present] = stack.sum(axis=0) / present.sum()
    return stack


def excerpt_of(recording: Recording, marker: TrialMarker, margin_s: float) -> Excerpt:
    """Take the trial, its event and the margin round both, as far as the nearest break."""
    span_s = min(marker.window_s[0], 0) - margin_s, max(marker.window_s[1], 0) + margin_s
    start, stop = window_samples(marker.sample, span_s, recording.rate_hz)
    edges, part = (0, *recording.breaks, recording.samples_uv.shape[1]), bisect(recording.breaks, marker.sample)
    start, stop = max(start, edges[part]), min(stop, edges[part + 1])
    return Excerpt(recording.samples_uv[:, start:stop].copy(), marker.sample - start, recording.rate_hz)


def gather_excerpts(cuts: Sequence[Cut], names: Sequence[str]) -> tuple[Excerpt, ...]:
    return tuple(
        replace(cut.excerpt, samples_uv=cut.excerpt.samples_uv[[cut.names.index(name) for name in names]])
        for cut in cuts
        if cut.excerpt
    )
