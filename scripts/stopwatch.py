"""A simulated amplifier and person who time the loop from the outside."""

import time

from ..protocol.binary import Audio, Cloud, Frame, read_frame
from ..protocol.client import Press
from ..protocol.message import Message
from ..simulator.amplifier import Amplifier
from ..simulator.person import Person

WINDOW_S = 4.0


class TimedAmplifier(Amplifier):
    """Notes when it sends the sample that is stamped `awaited_s`."""

    awaited_s = float("inf")
    sent_at: float | None = None

    def send(self, count: int) -> None:
        super().send(count)
        if self.now_s >= self.awaited_s:
            self.awaited_s, self.sent_at = float("inf"), time.perf_counter()


class TimedPerson(Person):
    """Collects (when, milliseconds) from each trial's last sample to its first cloud. Seat it at a TimedAmplifier."""

    skip_s = 0.0
    """How much of each blackout to hurry through. The rest arrives in real time."""
    latencies: list[tuple[float, float]]

    def send(self, message: Message | Frame[Audio]) -> None:
        super().send(message)
        if isinstance(message, Press) and isinstance(amplifier := self._amplifier, TimedAmplifier):
            amplifier.awaited_s, amplifier.sent_at = message.time_s + WINDOW_S - 0.5 / amplifier.brain.rate_hz, None
            amplifier.hurry(self.skip_s)

    def receive(self, data: str | bytes) -> None:
        now, amplifier = time.perf_counter(), self._amplifier
        waiting = isinstance(amplifier, TimedAmplifier) and amplifier.sent_at
        if waiting and isinstance(data, bytes) and isinstance(read_frame(data).header, Cloud):
            assert isinstance(amplifier, TimedAmplifier)
            self.latencies.append((now, 1000 * (now - waiting)))
            amplifier.sent_at = None
        super().receive(data)
