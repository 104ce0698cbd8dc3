"""Measures a scene's clock with pings, stamps its timed messages, and notices when it falls asleep."""

import asyncio
import itertools
from collections import deque
from collections.abc import Callable

from pylsl import local_clock

from ..acquisition.timing.headset_clock import HeadsetClock
from ..protocol.binary import Audio, Frame
from ..protocol.client import ClientMessage, Pong, Press, Shown
from ..protocol.ports import Stamp
from ..protocol.server import Ping, Refusal
from ..protocol.status import Clock

PING_INTERVAL_S = 0.1
SILENT_PINGS = 20
"""Silence is counted in pings and not in seconds, so that a stall of the server is not blamed on the scene."""
BURST = 8
"""The round trips, made back to back, before a clock is trusted."""
AHEAD_S = 0.25
"""No frame is displayed longer than this after its message arrives."""
BEHIND_S = 0.5
"""Nor this long before the pong that came ahead of its message. No stall can age a time by that measure."""

Incoming = ClientMessage | Frame[Audio]


class SceneClock:
    """Passes a scene's messages on in order, holding them for the moment that it takes to learn its clock."""

    def __init__(
        self,
        send: Callable[[Ping | Refusal], None],
        deliver: Callable[[Incoming, Stamp | None], None],
        depart: Callable[[], None],
    ) -> None:
        self._send, self._deliver, self._depart = send, deliver, depart
        self._ids = itertools.count()
        self._held: deque[tuple[Incoming, float, float | None]] = deque()
        """Each with the time of its arrival, and the scene's time in the pong before it."""
        self._silence = 0
        self._forget()

    @property
    def asleep(self) -> bool:
        return self._silence >= SILENT_PINGS

    async def keep_pinging(self) -> None:
        while True:
            self._ping()
            await asyncio.sleep(PING_INTERVAL_S)
            self._silence += 1
            if self._silence % SILENT_PINGS == 0:
                self.start_afresh()
            if self._silence == SILENT_PINGS:
                self._depart()

    def take(self, message: Incoming) -> None:
        if isinstance(message, Pong):
            self._measure(message)
        else:
            self._held.append((message, local_clock(), self._answered_s))
        if self._answers >= BURST:
            self._release()

    def start_afresh(self) -> None:
        """Forget the clock, refuse what waited for it, and pass on the rest."""
        self._forget()
        self._release()

    def _forget(self) -> None:
        self._clock = HeadsetClock()
        self._sent_s: dict[int, float] = {}
        self._answers = 0
        self._answered_s: float | None = None
        self.report: Clock | None = None

    def _release(self) -> None:
        while self._held:
            message, arrived_s, answered_s = self._held.popleft()
            if not isinstance(message, Shown | Press):
                self._deliver(message, None)
            elif not (placed := self._clock.to_host(message.time_s)):
                reason = f"The `{message.type}` cannot be timed. Answer each `ping`, on a clock that does not jump."
                self._send(Refusal(reason=reason))
            elif placed.time_s - placed.uncertainty_s > arrived_s + AHEAD_S or self._is_old(message.time_s, answered_s):
                off_s = placed.time_s - arrived_s
                cure = "Time it on the clock that answers each `ping`."
                self._send(Refusal(reason=f"The `{message.type}` is stamped {off_s:+.2f} s from its arrival. {cure}"))
            else:
                self._deliver(message, Stamp(placed.time_s, placed.uncertainty_s, False, message.timed_by))

    def _is_old(self, time_s: float, answered_s: float | None) -> bool:
        if answered_s is None:  # it came before any pong, and has been held for no longer than a silence
            answered_s = (self._answered_s or 0.0) - SILENT_PINGS * PING_INTERVAL_S
        return time_s < answered_s - BEHIND_S

    def _ping(self) -> None:
        ping = Ping(id=next(self._ids))
        self._sent_s.pop(ping.id - SILENT_PINGS, None)
        self._sent_s[ping.id] = local_clock()
        self._send(ping)

    def _measure(self, pong: Pong) -> None:
        if self.asleep:
            self._forget()  # the pings that piled up meanwhile say little of the clock
            self._silence = 0
            self._ping()
        if (sent_s := self._sent_s.pop(pong.id, None)) is None:
            return
        self._silence, self._answered_s = 0, pong.time_s
        if self._clock.add(sent_s, pong.time_s, local_clock()):
            self._answers, self.report = 0, None
            self._depart()  # the clock jumped, so the scene slept, however briefly
        self._answers += 1
        if self._answers < BURST:
            self._ping()
        elif self._answers % BURST == 0 and (placed := self._clock.to_host(pong.time_s)):
            self.report = Clock(uncertainty_ms=placed.uncertainty_s * 1000, drift_ppm=self._clock.drift_ppm)
