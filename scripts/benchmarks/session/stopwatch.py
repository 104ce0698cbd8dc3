"""A simulated amplifier and person who time the loop from the outside."""

import time

from ....protocol.binary import Audio, Cloud, Frame, read_frame
from ....protocol.client import Press
from ....protocol.message import Message
from ....simulator.amplifier import Amplifier
from ....simulator.person import SimulatedPerson

WINDOW_S = 4.0


class TimedAmplifier(Amplifier):
    """Notes when it starts to make and send the sample that is stamped `awaited_s`."""

    awaited_s = float("inf")
    sent_at: float | None = None

    def keep_up(self) -> None:
        with self.lock:
            began = time.perf_counter()
            super().keep_up()
            if self.now_s >= self.awaited_s:
                self.awaited_s, self.sent_at = float("inf"), began


class TimedPerson(SimulatedPerson):
    """Collects (when, milliseconds) from each trial's last sample to its first cloud. Seat it at a TimedAmplifier."""

    skip_s = 0.0
    """How much of each blackout to hurry through. The rest arrives in real time."""
    latencies: list[tuple[float, float]]
    _imagined: int | None = None

    def send(self, message: Message | Frame[Audio]) -> None:
        super().send(message)
        if isinstance(message, Press) and isinstance(amplifier := self._amplifier, TimedAmplifier):
            amplifier.awaited_s, amplifier.sent_at = message.time_s + WINDOW_S - 0.5 / amplifier.brain.rate_hz, None
            amplifier.hurry(self.skip_s)

    def receive(self, data: str | bytes) -> None:
        now, amplifier = time.perf_counter(), self._amplifier
        header = read_frame(data).header if isinstance(data, bytes) else None
        awaited = isinstance(header, Cloud) and header.trial == self._imagined
        if awaited and isinstance(amplifier, TimedAmplifier) and amplifier.sent_at:
            self.latencies.append((now, 1000 * (now - amplifier.sent_at)))
            amplifier.sent_at = None
        super().receive(data)
        if self._state and self._state.phase == "imagine":
            self._imagined = self._state.trial
