"""A simulated amplifier: an LSL outlet whose clock can be hurried."""

import threading
import uuid
from collections.abc import Sequence

import numpy as np
import pylsl
from numpy.typing import NDArray

from ..acquisition.live.discovery import SIMULATED_PREFIX
from .brain import Brain

BLOCK_S = 0.02


def outlet_for(channels: Sequence[str], rate_hz: float, source_id: str) -> pylsl.StreamOutlet:
    info = pylsl.StreamInfo("Simulated EEG", "EEG", len(channels), rate_hz, pylsl.cf_float32, source_id)
    info.set_channel_labels(list(channels))
    info.set_channel_units("microvolts")
    info.desc().append_child_value("simulated", "true")
    return pylsl.StreamOutlet(info, max_buffered=600)


class Amplifier:
    def __init__(self, brain: Brain, source_id: str | None = None) -> None:
        self.brain = brain
        self.source_id = source_id or SIMULATED_PREFIX + uuid.uuid4().hex
        self.lock = threading.RLock()
        """No sample is sent by another thread while this is held."""
        self._outlet: pylsl.StreamOutlet | None = outlet_for(brain.channels, brain.rate_hz, self.source_id)
        self._start_s, self._sent, self._ahead_s = pylsl.local_clock(), 0, 0.0
        self._closed = threading.Event()

    @property
    def now_s(self) -> float:
        """The time of the next sample."""
        return self._start_s + self._sent / self.brain.rate_hz

    def keep_up(self) -> None:
        """Send the samples that real time has made due."""
        with self.lock:
            if (count := int((pylsl.local_clock() + self._ahead_s - self.now_s) * self.brain.rate_hz)) > 0:
                stamps_s = self.now_s + np.arange(count) / self.brain.rate_hz
                self._sent += count
                self.push(np.ascontiguousarray(self.brain.take(count).T), stamps_s.tolist())

    def keep_sending(self) -> None:
        """Keep up in the background, until closed."""

        def send() -> None:
            while not self._closed.wait(BLOCK_S):
                self.keep_up()

        threading.Thread(target=send, name="simulated amplifier", daemon=True).start()

    def hurry(self, seconds: float) -> None:
        """Send the next `seconds` at once. The clock stays that much ahead."""
        with self.lock:
            self._ahead_s += seconds
            self.keep_up()

    def settle(self) -> None:
        """Put a hurried clock back to real time. Its stamps step back, so do it between sessions."""
        with self.lock:
            self._start_s, self._ahead_s = self._start_s - self._ahead_s, 0.0

    def lose(self, seconds: float) -> None:
        """Let `seconds` pass at once without sending them, as a bad radio link does."""
        with self.lock:
            self._ahead_s += seconds
            self._sent += round(seconds * self.brain.rate_hz)

    def push(self, samples: NDArray[np.float32], stamps_s: list[float]) -> None:
        """Send microvolts (n_times, n_channels)."""
        if outlet := self._outlet:
            outlet.push_chunk(samples, stamps_s)  # pyright: ignore[reportArgumentType]

    def close(self) -> None:
        self._closed.set()
        self._outlet = None
