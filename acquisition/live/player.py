"""Stream a recording over LSL, as an amplifier and a stimulus program would have sent it."""

import math
import time
import uuid
from collections.abc import Callable
from itertools import groupby, zip_longest
from typing import Self

import numpy as np
import pylsl

from ..recording import Event, Recording

BREAK_S = 1.0
"""The jump in the stamps that stands for a break in the recording."""
TICK_S = 0.02
MARKER_WAIT_S = 3.0
MARKER_HOLD_S = 20.0
"""How long after the start markers are kept back for a consumer that is slow to subscribe to them."""
SOURCE_PREFIX = "dreamwalking-play-"
MAX_CHUNK_S = 1.0
"""A consumer's buffer holds minutes, and loses its oldest samples silently; small pushes let it keep up."""


class Player:
    """An EEG outlet and a marker outlet, from construction until the `with` block ends.

    Both share a timeline that starts at `local_clock()` and advances by 1/rate a sample, so at speed it runs ahead of
    the wall clock. A marker is stamped exactly as its sample is.
    """

    def __init__(self, recording: Recording, name: str | None = None) -> None:
        self.recording = recording
        self.name = name or recording.path.stem
        self.source_id = f"{SOURCE_PREFIX}{uuid.uuid4().hex[:8]}"
        # An outlet drops what a slow consumer has not taken once its buffer is full, so it has room for everything.
        self._eeg = pylsl.StreamOutlet(self._eeg_info(), max_buffered=math.ceil(recording.seconds) + 1)
        # Sources that use the same markers each get a column, or they could not be told apart.
        kinds = {(event.source, event.name) for event in recording.events}
        self._sources = sorted({source for source, _ in kinds}) if len({name for _, name in kinds}) < len(kinds) else []
        markers = pylsl.StreamInfo(
            f"{self.name}-markers", "Markers", len(self._sources) or 1, 0, pylsl.cf_string, f"{self.source_id}-markers"
        )
        if self._sources:
            markers.set_channel_labels(self._sources)
        self._markers = pylsl.StreamOutlet(markers, max_buffered=len(recording.events) // 100 + 1)
        self._due: list[tuple[Event, float]] = []
        self._hold_until_s = -math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        del self._eeg, self._markers  # pylsl closes an outlet when it is collected

    def wait_for_consumer(self, timeout_s: float = math.inf, marker_wait_s: float = MARKER_WAIT_S) -> bool:
        """Wait until someone reads the EEG, then briefly for the markers: LSL keeps nothing for latecomers."""
        if not _until(self._eeg.have_consumers, timeout_s):
            return False
        _until(self._markers.have_consumers, marker_wait_s)
        self._hold_until_s = time.monotonic() + MARKER_HOLD_S
        return True

    def play(self, speed: float = 1.0, on_progress: Callable[[float], None] = lambda _: None) -> None:
        """Send everything, at a `speed` above zero. `on_progress` is given the seconds of recording sent so far."""
        recording, rate_hz = self.recording, self.recording.rate_hz
        total = recording.samples_uv.shape[1]
        events = [event for event in recording.events if 0 <= event.sample < total and not event.fault]
        events.sort(key=lambda event: event.sample)
        began_s, sent = pylsl.local_clock(), 0
        while sent < total:
            due = int(min((pylsl.local_clock() - began_s) * speed * rate_hz + 1, total))
            if due > sent:
                indices = np.arange(sent, min(due, sent + math.ceil(MAX_CHUNK_S * rate_hz)))
                stamps_s = began_s + indices / rate_hz + BREAK_S * np.searchsorted(recording.breaks, indices, "right")
                stop = sent + len(indices)
                while events and events[0].sample < stop:
                    event = events.pop(0)
                    self._due.append((event, float(stamps_s[event.sample - sent])))
                self._send_markers()
                self._eeg.push_chunk(np.ascontiguousarray(recording.samples_uv[:, sent:stop].T), stamps_s.tolist())
                sent = stop
                on_progress(sent / rate_hz)
            time.sleep(TICK_S if sent >= due else 0)

    def linger(self, seconds: float) -> None:
        """Stay open while a consumer may still be fetching: LSL gives no receipt, and closing drops what is unsent."""
        _until(lambda: self._send_markers() or not self._eeg.have_consumers(), MARKER_HOLD_S)
        _until(lambda: not (self._eeg.have_consumers() or self._markers.have_consumers()), seconds)

    def _send_markers(self) -> bool:
        """Send the markers that are due, unless they are being kept back. Say whether none is left."""
        if self._markers.have_consumers() or time.monotonic() > self._hold_until_s:
            for stamp_s, due in groupby(self._due, key=lambda pair: pair[1]):
                events = [event for event, _ in due]
                columns = [[e.name for e in events if e.source == source] for source in self._sources]
                for sample in zip_longest(*columns or [[event.name for event in events]], fillvalue=""):
                    self._markers.push_sample(list(sample), stamp_s)
            self._due.clear()
        return not self._due

    def _eeg_info(self) -> pylsl.StreamInfo:
        names = self.recording.channels
        info = pylsl.StreamInfo(self.name, "EEG", len(names), self.recording.rate_hz, pylsl.cf_float32, self.source_id)
        info.set_channel_labels(list(names))
        info.set_channel_types("EEG")
        info.set_channel_units("microvolts")
        if self.recording.simulated:
            info.desc().append_child_value("simulated", "true")
        return info


def _until(condition: Callable[[], bool], timeout_s: float) -> bool:
    """Poll, because a wait inside liblsl cannot be ended by Ctrl+C."""
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(TICK_S)
    return True
