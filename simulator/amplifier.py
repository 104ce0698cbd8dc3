"""A simulated amplifier: an LSL outlet whose clock can be hurried."""

import threading
import uuid

import numpy as np
import pylsl

from .brain import Brain


class Amplifier:
    def __init__(self, brain: Brain, source_id: str | None = None) -> None:
        self.brain = brain
        self.source_id = source_id or f"simulated-{uuid.uuid4().hex[:8]}"
        count = len(brain.channels)
        info = pylsl.StreamInfo("Simulated EEG", "EEG", count, brain.rate_hz, pylsl.cf_float32, self.source_id)
        info.set_channel_labels(list(brain.channels))
        info.set_channel_units("microvolts")
        info.desc().append_child_value("simulated", "true")
        self._outlet: pylsl.StreamOutlet | None = pylsl.StreamOutlet(info, max_buffered=600)
        self._start_s, self._sent = pylsl.local_clock(), 0
        self._ahead_s = 0.0
        self._lock = threading.Lock()

    @property
    def now_s(self) -> float:
        """The time of the next sample."""
        return self._start_s + self._sent / self.brain.rate_hz

    def keep_up(self) -> None:
        """Send the samples that real time has made due."""
        with self._lock:
            self.send(int((pylsl.local_clock() + self._ahead_s - self.now_s) * self.brain.rate_hz))

    def hurry(self, seconds: float) -> None:
        """Send the next `seconds` at once. The clock stays that much ahead."""
        self._ahead_s += seconds
        self.keep_up()

    def lose(self, seconds: float) -> None:
        """Let `seconds` pass at once without sending them, as a bad radio link does."""
        self._ahead_s += seconds
        self._sent += round(seconds * self.brain.rate_hz)

    def close(self) -> None:
        self._outlet = None

    def send(self, count: int) -> None:
        if count > 0 and (outlet := self._outlet):
            stamps = self.now_s + np.arange(count) / self.brain.rate_hz
            outlet.push_chunk(np.ascontiguousarray(self.brain.take(count).T), stamps.tolist())
            self._sent += count
