"""Measure how long after its stamp a frame's light shows in the amplifier's samples."""

import itertools
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..acquisition.live.source import Chunk, Source, SourceError
from ..acquisition.timing.photodiode import LATEST_S, find_flashes
from ..acquisition.timing.timeline import LOOK_AHEAD_S, locate_all
from ..base.errors import InputError
from ..configs.settings import Settings
from ..protocol.client import Control, Press, Shown
from ..protocol.ports import Clients, Received, Stamp
from ..protocol.state import State
from ..protocol.wording import prompt
from .live.inbox import Inbox

FLASHES = 30
LIT_S = 0.3
UNLIT_S = 0.65, 0.85
"""Varied, so that flashes do not keep step with the samples."""
PATIENCE_S = 5.0
LEAST_FOUND = 0.8
STEADY_MS = 5.0


@dataclass(frozen=True)
class Lag:
    """From a frame's stamp to its light in the samples, so the display's lag and the amplifier's together."""

    lag_ms: float
    jitter_ms: float
    """The standard deviation over flashes."""
    display_lag_s: float
    """The setting to use, beside the present `amplifier_lag_s`."""
    channel: str
    flashes: int
    found: int
    clock_uncertainty_ms: float
    timed_by: tuple[str, ...]
    """What the scene said that it timed its frames by."""
    simulated: bool

    def in_words(self) -> str:
        sentences = [
            "Simulated." * self.simulated,
            f"The lag is {self.lag_ms:.1f} ms, with a jitter of {self.jitter_ms:.1f} ms, over {self.found} of "
            f"{self.flashes} flashes on {self.channel}.",
            f"Put `display_lag_s = {self.display_lag_s}` under [clock] in the settings file.",
            "No setting mends a jitter this large: check the frame rate and the photodiode."
            * (self.jitter_ms > STEADY_MS),
            "The scene gave no predicted display time, as on a monitor. This figure holds only for that."
            * ("frame" in self.timed_by),
        ]
        return " ".join(filter(None, sentences))


class LagMeter:
    """Flashes a patch in the scene that presses its button, and keeps the samples in memory alone."""

    def __init__(self, source: Source, clients: Clients, inbox: Inbox, settings: Settings, channel: str | None) -> None:
        self._source, self._clients, self._inbox, self._settings = source, clients, inbox, settings
        self._names = [label or f"Ch{column + 1}" for column, label in enumerate(source.description.labels)]
        self._columns = [
            column for column, name in enumerate(self._names) if channel is None or name.lower() == channel.lower()
        ]
        if not self._columns:
            raise InputError(f"The amplifier has no channel {channel}. It has {', '.join(self._names)}.")
        self._chunks: list[Chunk] = []
        self._steps = itertools.count(1)

    def measure(self, flashes: int) -> Lag:
        try:
            return self._result(self._flash(flashes))
        finally:
            self._show(prompt=prompt("between", self._settings.speech.language))

    def _flash(self, flashes: int) -> list[Stamp]:
        step = self._show(prompt=prompt("lag", self._settings.speech.language), action="continue")
        while not (press := self._wait(0.5, lambda item: _is(item, Press, step))):
            self._chunks.clear()
        stamps = []
        for _ in range(1 + flashes):
            self._hold(press.client, False, random.uniform(*UNLIT_S))
            stamps.append(self._hold(press.client, True, LIT_S))
        # An event is placed by the stamps that follow it.
        self._hold(press.client, False, LOOK_AHEAD_S + LATEST_S)
        return stamps[1:]  # the first may have waited for its shader

    def _show(self, **fields: object) -> int:
        settings, step = self._settings, next(self._steps)
        usual = {"mode": "live", "phase": "waiting", "prompt": "", "simulated": self._source.description.simulated}
        usual |= {"step": step, "language": settings.speech.language, "blackout_s": settings.session.blackout_s}
        self._clients.publish(State.model_validate(usual | fields))
        return step

    def _hold(self, scene: int, lit: bool, seconds: float) -> Stamp:
        """Return the stamp of the first frame, on the amplifier's clock."""
        step = self._show(patch=lit)
        shown = self._wait(PATIENCE_S, lambda item: item.client == scene and _is(item, Shown, step))
        if shown is None or (stamp := shown.stamp) is None:
            raise InputError(
                "The scene stopped drawing. A headset sleeps when it is off the head: cover the sensor between its "
                "lenses, and measure again."
            )
        offset_s = 0.0 if stamp.on_amplifier_clock else self._source.clock_offset_s()
        self._wait(seconds, lambda _: False)
        return Stamp(stamp.time_s - offset_s, stamp.uncertainty_s, True, stamp.timed_by)

    def _wait(self, seconds: float, wanted: Callable[[Received], bool]) -> Received | None:
        end_s = time.monotonic() + seconds
        while time.monotonic() < end_s:
            with suppress(SourceError):  # the flashes that it costs are counted
                if chunk := self._source.pull(0.02):
                    self._chunks.append(Chunk(chunk.samples[:, self._columns], chunk.stamps_s))
            while not self._inbox.empty():
                if isinstance(item := self._inbox.get(), Received):
                    if isinstance(item.message, Control) and item.message.action == "end":
                        raise InputError("The measurement was stopped.")
                    if wanted(item):
                        return item
        return None

    def _result(self, stamps: list[Stamp]) -> Lag:
        stream, onsets = self._source.description, []
        if self._chunks:
            # Placed as a trial's onset is, so that whatever that gets wrong on average is measured too.
            stamps_s = np.concatenate([chunk.stamps_s for chunk in self._chunks])
            placed = locate_all(stamps_s, [stamp.time_s for stamp in stamps], stream.rate_hz)
            onsets = [onset for onset in placed if onset is not None]
        if len(onsets) < LEAST_FOUND * len(stamps):
            raise InputError(
                f"Only {len(onsets)} of {len(stamps)} flashes fell within the amplifier's samples. Check that it is "
                "sending, in real time and on LSL's clock: `dreamwalking check` says."
            )
        lags_s, contrasts = find_flashes(np.concatenate([c.samples for c in self._chunks]), onsets, stream.rate_hz)
        # The clearest column is the photodiode's. Its neighbours may carry a faint copy.
        best = int(np.median(np.where(np.isfinite(lags_s), contrasts, 0), axis=0).argmax())
        found_s = lags_s[:, best][np.isfinite(lags_s[:, best])]
        if len(found_s) < LEAST_FOUND * len(stamps):
            most = np.isfinite(lags_s).sum(axis=0).max()
            raise InputError(
                f"No channel that was read shows more than {most} of the {len(stamps)} flashes. Fix the photodiode to "
                "the middle of a lens, shade it from the room, and check its input."
            )
        tenth = len(found_s) // 10
        lag_s = float(np.sort(found_s)[tenth : len(found_s) - tenth].mean())
        return Lag(
            lag_ms=round(1000 * lag_s, 2),
            jitter_ms=round(1000 * float(found_s.std(ddof=1)), 2),
            display_lag_s=round(lag_s - self._settings.clock.amplifier_lag_s, 4),
            channel=self._names[self._columns[best]],
            flashes=len(stamps),
            found=len(found_s),
            clock_uncertainty_ms=round(1000 * max(stamp.uncertainty_s for stamp in stamps), 2),
            timed_by=tuple(sorted({stamp.timed_by for stamp in stamps if stamp.timed_by})),
            simulated=stream.simulated,
        )


def _is(item: Received, kind: type[Press | Shown], step: int) -> bool:
    return isinstance(item.message, kind) and item.message.step == step
