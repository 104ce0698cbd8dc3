"""Labelled trials as the evaluation reads them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...acquisition.epoch import window_samples
from ...base.errors import InputError
from ...decoder.covariance import band_covariances
from ...decoder.settings import DecoderSettings
from ..stats.scores import Floats, Ints

EDGES_HZ = (1, 4, 8, 13, 20, 30, 35, 75)
BEFORE_S = 1.0
ONSET_S = 1.0


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The unbroken EEG round one trial, (n_channels, n_times). Its event is at the sample `onset`."""

    samples_uv: NDArray[np.float32]
    onset: int
    rate_hz: float

    def window(self, window_s: tuple[float, float]) -> NDArray[np.float32] | None:
        """Return (n_channels, n_times) in µV, or None unless the excerpt holds all of the window."""
        start, stop = window_samples(self.onset, window_s, self.rate_hz)
        samples_uv = self.samples_uv[:, max(start, 0) : max(stop, 0)]
        return samples_uv if samples_uv.shape[1] == stop - start > 0 and np.isfinite(samples_uv).all() else None


@dataclass(frozen=True, eq=False)
class EvaluationTrials:
    """One task's trials whose concept was fixed beforehand, in the order recorded.

    Each set of covariances is (n_trials, n_bands, n_channels, n_channels) in µV², or None where the recordings lack it.
    """

    task: str
    channels: tuple[str, ...]
    concepts: tuple[str, ...]
    recordings: Ints
    blocks: Ints
    """A session's blocks, which are never split. Elsewhere each trial is its own."""
    onsets_s: Floats
    vividness: Floats
    """NaN where there is no rating."""
    whole: Floats
    eyes: Floats | None = None
    """EOG, with the channels nearest the eyes."""
    before: Floats | None = None
    """The second before the cue."""
    onset: Floats | None = None
    later: Floats | None = None
    """What follows `onset`."""
    eye_names: tuple[str, ...] = ()
    before_overlaps: bool = False
    """Whether the second before the cue is, as a rule, part of the previous trial."""
    window_s: tuple[float, float] = (0.0, 0.0)
    """The span of `whole`, from the earliest start to the latest end."""
    excerpts: tuple[Excerpt, ...] = ()
    """Only where they were asked for."""


def covariances(samples_uv: NDArray[np.float32], rate_hz: float) -> NDArray[np.float32]:
    """Return (n_bands, n_channels, n_channels) in µV², for as many bands of EDGES_HZ as the sampling rate holds."""
    top_hz = min(0.47 * rate_hz, EDGES_HZ[-1])
    edges = (*(edge for edge in EDGES_HZ if edge < top_hz - 2), top_hz)
    if len(edges) < 2:
        raise InputError(f"EEG at {rate_hz:g} Hz holds no rhythm to decode. Use the recording at its full rate.")
    return band_covariances(samples_uv, rate_hz, DecoderSettings(band_edges_hz=edges))
