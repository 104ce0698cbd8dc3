"""What is kept of each trial once its recording has been read."""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..acquisition.channels.electrodes import eye_channels, scalp_xy
from ..acquisition.epoch import window_samples
from ..acquisition.recording import Recording
from .trials import AFTER_CUE_S, BEFORE_CUE_S, Excerpt, LabelledTrials, TrialMarker, stacked

DEAD_SHARE = 0.1
"""A channel that is dead in more of the trials is left out. Otherwise those trials are."""


@dataclass(frozen=True, eq=False)
class Cut:
    marker: TrialMarker
    recording: int
    names: tuple[str, ...]
    """Of the rows of the excerpt: EEG, and then EOG."""
    dead: frozenset[str]
    excerpt: Excerpt

    def with_channels(self, names: Sequence[str]) -> Excerpt:
        if tuple(names) == self.names:
            return self.excerpt
        return replace(self.excerpt, samples_uv=self.excerpt.samples_uv[[self.names.index(name) for name in names]])


def cut_of(
    recording: Recording, number: int, marker: TrialMarker, dead: Collection[str], margin_s: float | None = None
) -> Cut:
    """Take the trial, with a margin or else with what the controls read round it, as far as the nearest break."""
    start_s, stop_s = marker.window_s
    span_s = min(start_s, marker.earliest_cue_s - BEFORE_CUE_S), max(stop_s, 2 * AFTER_CUE_S)
    if margin_s is not None:
        span_s = min(start_s, 0) - margin_s, max(stop_s, 0) + margin_s
    start, stop = window_samples(marker.sample, span_s, recording.rate_hz)
    edges, part = (0, *recording.breaks, recording.samples_uv.shape[1]), bisect(recording.breaks, marker.sample)
    start, stop = max(start, edges[part]), min(stop, edges[part + 1])
    rows = [each[:, start:stop] for each in (recording.samples_uv, recording.eye_uv) if each is not None]
    excerpt = Excerpt(np.vstack(rows), marker.sample - start, recording.rate_hz)
    return Cut(marker, number, (*recording.channels, *recording.eye_names), frozenset(dead), excerpt)


def usable_names(cuts: Sequence[Cut]) -> list[str]:
    """Return the channels that every trial has, and that are seldom dead."""
    present = Counter(name for cut in cuts for name in cut.names)
    dead = Counter(name for cut in cuts for name in cut.dead)
    return [name for name in present if present[name] == len(cuts) and dead[name] <= DEAD_SHARE * len(cuts)]


def gathered(cuts: Sequence[Cut], channels: Sequence[str], eog: Sequence[str]) -> LabelledTrials:
    """Join the trials in which none of `channels` is dead."""
    cuts = [cut for cut in cuts if cut.dead.isdisjoint(channels)] or cuts
    markers, excerpts = tuple(cut.marker for cut in cuts), tuple(cut.with_channels(channels) for cut in cuts)
    windows_s, eye_names = [marker.window_s for marker in markers], (*filter(_by_the_eyes, channels), *eog)
    eyes = stacked([cut.with_channels(eye_names) for cut in cuts], windows_s) if eye_names else None
    recordings = np.array([cut.recording for cut in cuts])
    return LabelledTrials(tuple(channels), markers, recordings, excerpts, stacked(excerpts, windows_s), eye_names, eyes)


def _by_the_eyes(name: str) -> bool:
    """The AF row counts too. Without it the control misses much of what lies behind the brow."""
    return bool(eye_channels([name])) or (scalp_xy(name) or (0, 0))[1] > 0.55
