"""From a time on the amplifier's clock to a sample, and from there to an epoch."""

import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..channels.layout import ChannelLayout
from ..description import StreamDescription
from ..epoch import Epoch, window_samples
from ..live.source import Chunk
from .segments import FLOOR_S, Segments, find_small_losses

LOOK_AHEAD_S = 2.0
RATE_HISTORY_S = 20.0
RATE_SLACK = 5e-4
"""The period is taken as this much shorter, so that stamps without jitter are believed exactly."""
MAX_LEAD_S = 3600.0
FARTHEST_S = 1e12
"""No clock reads more than this."""

ACROSS_BREAK = "Samples are missing in this trial, or the amplifier's clock jumped."
OUTSIDE = "The event lies outside the recording. If every event does, its clock is not the amplifier's."
FORGOTTEN = "The event came too late: its samples have left the buffer."


def bounded(time_s: float) -> float:
    """Return a time that is safe to calculate with. An absurd one, or NaN, still lies outside every recording."""
    return time_s if abs(time_s) < FARTHEST_S else FARTHEST_S


def find_breaks(stamps_s: NDArray[np.float64], rate_hz: float) -> list[int]:
    """Return each sample before which the stamps (n_times,) are not continuous."""
    return _whole(stamps_s, rate_hz).breaks


def locate(stamps_s: NDArray[np.float64], time_s: float, rate_hz: float) -> int | None:
    """Find `time_s` in stamps (n_times,). None outside them, in a gap, or where the clock passed it twice."""
    return locate_all(stamps_s, [time_s], rate_hz)[0]


def locate_all(stamps_s: NDArray[np.float64], times_s: Iterable[float], rate_hz: float) -> list[int | None]:
    """`locate` for many times, with one pass over the stamps (n_times,)."""
    segments = _whole(stamps_s, rate_hz)
    bounds = np.array([0, *segments.breaks, len(stamps_s)] if len(stamps_s) else [0])
    firsts_s, lasts_s = stamps_s[bounds[:-1]] - 0.5 / rate_hz, stamps_s[bounds[1:] - 1] + 0.5 / rate_hz
    found: list[int | None] = []
    for time_s in times_s:
        holders = np.flatnonzero((firsts_s <= time_s) & (time_s <= lasts_s))
        if len(holders) == 1:
            start, stop = bounds[holders[0] :][:2].tolist()
            onset = _onset(segments, start, stop, time_s, round(LOOK_AHEAD_S * rate_hz))
            found.append(None if onset == stop else onset)
        else:
            found.append(None)
    return found


class SampleBuffer:
    """The last `keep_s` of a stream before its newest chunk, or all of it. Thread-safe."""

    def __init__(self, description: StreamDescription, layout: ChannelLayout, keep_s: float | None) -> None:
        self._rate_hz = description.rate_hz
        self._layout = layout
        self._keep = None if keep_s is None else round(keep_s * self._rate_hz)
        self.count = 0
        self._first = 0
        # Each chunk with the count after it. One array would have to be copied now and then, which stalls a session.
        self._chunks: deque[tuple[int, NDArray[Any]]] = deque()
        self._segments = Segments(self._rate_hz)
        self._firsts_s: dict[int, float] = {}
        self._lasts_s: dict[int, float] = {}
        self._lock = threading.Lock()

    @property
    def latest_s(self) -> float:
        """The last stamp; minus infinity before the first."""
        with self._lock:
            return self._segments.stamps.at(self.count - 1) if self.count else -np.inf

    def append(self, chunk: Chunk) -> None:
        if not len(chunk.stamps_s):
            return
        with self._lock:
            segments, seen = self._segments, len(self._segments.breaks)
            if self._keep is not None:
                self._first = max(0, self.count - self._keep)
                while self._chunks and self._chunks[0][0] <= self._first:
                    self._chunks.popleft()
                segments.forget(self._first - round(RATE_HISTORY_S * self._rate_hz))
            self.count += len(chunk.stamps_s)
            self._chunks.append((self.count, chunk.samples))
            segments.extend(chunk.stamps_s)
            self._firsts_s.setdefault(0, float(chunk.stamps_s[0]))
            for index in segments.breaks[seen:]:
                self._lasts_s[index], self._firsts_s[index] = segments.stamps.between(index - 1, index + 1).tolist()

    def recent(self, seconds: float) -> NDArray[np.float32]:
        """Return the newest samples as microvolts of shape (n_channels, n_times), fewer where there are no more."""
        with self._lock:
            return self._microvolts(self.count - round(seconds * self._rate_hz), self.count)

    def cut(self, time_s: float, arrived_at: int, window_s: tuple[float, float]) -> Epoch | None:
        """Return the epoch around an event on the amplifier's clock, or None while that takes more samples.

        `arrived_at` is `count` when the event was learnt of. The answer rests on no sample that comes after the moment
        when it is first given, so it is the same for any chunk size and in any later replay.
        """
        with self._lock:
            newest = max(arrived_at - 1, 0)
            if newest >= self._segments.known:
                return None
            if fault := self._misplaced(time_s, newest):
                return self._epoch(arrived_at, arrived_at, fault)
            first, last = self._segment_of(time_s, newest)
            length = window_samples(0, window_s, self._rate_hz)[1]
            ahead = min(max(length, round(0.1 * self._rate_hz)), round(LOOK_AHEAD_S * self._rate_hz))
            onset = _onset(self._segments, first, last, time_s, ahead)
            if onset is None:
                return None
            start, stop = window_samples(onset, window_s, self._rate_hz)
            if max(start, first) < self._first:
                return self._epoch(arrived_at, arrived_at, FORGOTTEN)
            if last is not None and (onset == last or stop > last):
                return self._epoch(min(max(start, first), last), last, ACROSS_BREAK)
            if stop > self._segments.known:
                return None
            if start < first:
                return self._epoch(first, max(first, stop), ACROSS_BREAK if first else OUTSIDE)
            before = max(first, start - round(FLOOR_S * self._rate_hz))
            losses = find_small_losses(self._segments.stamps.between(before, stop), self._rate_hz)
            return replace(self._epoch(start, stop, None), has_gap=any(before + loss > start for loss in losses))

    def _misplaced(self, time_s: float, newest: int) -> str | None:
        earliest_s = min(first_s for index, first_s in self._firsts_s.items() if index <= newest)
        start = self._segments.bounds(newest)[0]
        latest_s = self._firsts_s[start] + (newest - start) / self._rate_hz
        return None if earliest_s - 0.5 / self._rate_hz <= time_s <= latest_s + MAX_LEAD_S else OUTSIDE

    def _segment_of(self, time_s: float, newest: int) -> tuple[int, int | None]:
        """Go from the segment that was current when the event came: back while it starts later, on across gaps."""
        reach_s = time_s + 0.5 / self._rate_hz
        start, stop = self._segments.bounds(newest)
        while start and self._firsts_s[start] > reach_s:
            start, stop = self._segments.bounds(start - 1)
        while stop is not None and self._lasts_s[stop] < self._firsts_s[stop] <= reach_s:
            start, stop = self._segments.bounds(stop)
        return start, stop

    def _epoch(self, start: int, stop: int, fault: str | None) -> Epoch:
        samples_uv = self._microvolts(start, stop)
        return Epoch(samples_uv, start, stop, fault or self._layout.size_fault(samples_uv, self._rate_hz))

    def _microvolts(self, start: int, stop: int) -> NDArray[np.float32]:
        start, stop = max(start, self._first), min(stop, self.count)
        if start >= stop:
            return np.empty((len(self._layout.names), 0), np.float32)
        parts = [
            samples[max(start - first, 0) : stop - first]
            for end, samples in takewhile(lambda chunk: chunk[0] > start, reversed(self._chunks))
            if (first := end - len(samples)) < stop
        ]
        return self._layout.microvolts(np.concatenate(parts[::-1]).T)


def _whole(stamps_s: NDArray[np.float64], rate_hz: float) -> Segments:
    segments = Segments(rate_hz)
    segments.extend(stamps_s)
    segments.finish()
    return segments


def _onset(segments: Segments, start: int, stop: int | None, time_s: float, ahead: int) -> int | None:
    """Return the segment's first sample taken at `time_s` or later: `stop` if none is, None if not yet known.

    A stamp is never early, so each later stamp, less the periods between, bounds when a sample was taken. The least
    bound among the next `ahead` samples is the best.
    """
    time_s -= 0.5 / segments.rate_hz
    start = max(start, segments.stamps.first)
    reached = segments.stamps.between(start, segments.known if stop is None else stop) >= time_s
    if not reached.any():
        return stop
    onset = first = start + int(reached.argmax())
    end = first
    while (wanted := min(segments.past_burst(onset + ahead), stop or onset + 2**62)) > end:
        if wanted > segments.known:
            return None
        end = wanted
        history = max(start, first - round(RATE_HISTORY_S * segments.rate_hz))
        elapsed_s = np.arange(end - first) * _period_s(segments, history, end)
        taken_s = np.minimum.accumulate((segments.stamps.between(first, end) - elapsed_s)[::-1])[::-1] + elapsed_s
        onset = first + int(np.searchsorted(taken_s, time_s))
    return onset


def _period_s(segments: Segments, start: int, stop: int) -> float:
    """Return a period that is no longer than the true one, even where the amplifier runs faster than it declares."""
    lags = segments.lags(start, stop)
    third = len(lags) // 3
    gain = 0.0
    if third >= segments.rate_hz / 2:
        early, late = int(lags[:third].argmin()), len(lags) - third + int(lags[-third:].argmin())
        gain = float(np.clip((lags[early] - lags[late]) / (late - early) * segments.rate_hz, 0, 0.05))
    return (1 - gain - RATE_SLACK) / segments.rate_hz
