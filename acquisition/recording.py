"""A recording as every reader hands it over: EEG in microvolts, its events, and where time is not continuous."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from .channels.layout import pick
from .epoch import Epoch, window_samples

BLOCK = 16_384
MARKED_BAD = "marked as bad"
IN_A_GAP = "The marker falls in a gap in the EEG."
IN_A_BAD_SPAN = "The trial overlaps a span that is marked as bad."


@dataclass(frozen=True)
class Event:
    """A marker at the nearest `sample`. `onset_s` counts recorded time from the first sample, so it omits gaps."""

    name: str
    onset_s: float
    sample: int
    fault: str | None = None
    """Set where the marker fell in a gap, so that `sample` is only the closest there is."""
    duration_s: float = 0.0
    """0 where the file does not say."""
    cue_s: float | None = None
    """When the concept was made known, from this event. Only a session and its export have this and what follows."""
    block: int | None = None
    vividness: int | None = None
    source: str = "markers"
    """The trigger line, marker stream or column that it came from, or `markers` for a file's own list."""
    code: str = ""
    """Its `value` in a BIDS table, where the name does not hold that."""


@dataclass(frozen=True)
class SessionTiming:
    """How a session was run, as its export remembers. The lags are those that its events already allow for."""

    window_s: tuple[float, float]
    blackout_s: float
    display_lag_s: float
    amplifier_lag_s: float


@dataclass(frozen=True, eq=False)
class Recording:
    path: Path
    channels: tuple[str, ...]
    rate_hz: float
    samples_uv: NDArray[np.float32]
    """(n_channels, n_times)"""
    events: tuple[Event, ...] = ()
    breaks: tuple[int, ...] = ()
    """The first sample after each gap, clock reset or join between stored epochs."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Channels and streams that are not used, and why."""
    simulated: bool = False
    eye_uv: NDArray[np.float32] | None = None
    """(n_eye_channels, n_times), or None where there is no EOG."""
    eye_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences that the user should see, such as what a torn file has lost."""
    small_losses: tuple[int, ...] = ()
    """The first sample after each gap that is too short to be a break."""
    bad_spans: tuple[tuple[int, int], ...] = ()
    """The first sample of each span that is marked as bad, and the first after it."""
    timing: SessionTiming | None = None
    """None for a recording that no session made."""
    started: datetime | None = None
    """By the clock that the file gives, if it gives one."""

    @property
    def seconds(self) -> float:
        return self.samples_uv.shape[1] / self.rate_hz

    def blocks(self) -> Iterator[NDArray[np.float32]]:
        """Yield the EEG with any EOG below it, in µV (n_rows, n_times), a stretch of time after another."""
        for start in range(0, self.samples_uv.shape[1], BLOCK):
            yield np.vstack(
                [each[:, start : start + BLOCK] for each in (self.samples_uv, self.eye_uv) if each is not None]
            )

    def with_channels(self, wanted: Sequence[str]) -> Self:
        """Return the recording with just these channels, in this order.

        One that this file marks as bad is given as zeros, so that it counts as dead in each trial and not as missing.
        """
        bad = [name for name, why in self.left_out.items() if why.startswith(MARKED_BAD)]
        samples_uv = np.zeros((len(wanted), self.samples_uv.shape[1]), np.float32)
        for row, source in enumerate(pick([*self.channels, *bad], wanted)):
            if source < len(self.channels):
                samples_uv[row] = self.samples_uv[source]
        return replace(self, channels=tuple(wanted), samples_uv=samples_uv)

    @cached_property
    def _unplaced(self) -> dict[int, str]:
        return {event.sample: event.fault for event in self.events if event.fault}

    def epoch(self, sample: int, window_s: tuple[float, float]) -> Epoch:
        """Cut the window around an event's sample."""
        start, stop = window_samples(sample, window_s, self.rate_hz)
        fault = self._unplaced.get(sample)
        if start < 0 or stop > self.samples_uv.shape[1]:
            fault = fault or "The trial reaches outside the recording."
        elif bisect(self.breaks, min(start, sample)) != bisect(self.breaks, max(stop - 1, sample)):
            fault = "The trial spans a break in the recording, or is longer than the epochs that the file stores."
        elif any(first < stop and start < after for first, after in self.bad_spans):
            fault = IN_A_BAD_SPAN
        has_gap = bisect(self.small_losses, start) != bisect(self.small_losses, stop - 1)
        return Epoch(self.samples_uv[:, max(start, 0) : max(stop, 0)].copy(), start, stop, fault, has_gap)
