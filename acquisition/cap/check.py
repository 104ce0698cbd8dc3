"""The cap check, as `dreamwalking check` and the console both show it."""

from collections import deque
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..channels.layout import ChannelLayout
from ..description import StreamDescription
from ..live.source import SILENCE_S
from ..timing.timeline import SampleBuffer
from .comparison import Snapshot, changes, decibels
from .pace import Pace
from .verdicts import WINDOW_S, ChannelQuality, SteadyVerdicts

EVERY_S = 0.5
FIRST_S = 2.0
START_S = 3.0
"""Some senders start only once they have a consumer."""
SPECTRA = 16
"""How many windows a spectrum is the mean of. They span about twelve seconds."""
PUT_IT_ON = "Kept as headset off. Now put the headset on: the comparison follows the last 12 seconds."


class CapCheck:
    """Call `update` every EVERY_S, from the thread that fills the buffer. The buffer must keep WINDOW_S."""

    def __init__(self, buffer: SampleBuffer, stream: StreamDescription, layout: ChannelLayout) -> None:
        self._buffer, self._stream, self._names = buffer, stream, layout.names
        impedances = dict(enumerate(stream.impedances_kohm))
        self.impedances_kohm = [impedances.get(column) for column in layout.columns]
        self.off: Snapshot | None = None
        """The cap without the headset."""
        self.silent = False
        self._count, self._silent_at_s = 0, None
        self._channels: list[ChannelQuality] = []
        self._start_afresh()

    def update(self, now_s: float) -> None:
        count, rate_hz = self._buffer.count, self._stream.rate_hz
        if count == self._count:
            self._silent_at_s = self._silent_at_s or now_s + START_S + SILENCE_S
            if now_s > self._silent_at_s:
                self.silent = True
                self._start_afresh()
            return
        self._count, self._silent_at_s, self.silent = count, now_s + SILENCE_S, False
        self._pace.note(count, self._buffer.latest_s, now_s)
        if (seconds := (count - self._first) / rate_hz) >= FIRST_S and self._pace.known:
            window_uv = self._buffer.recent(min(seconds, WINDOW_S))
            self._channels, measures = self._verdicts.update(window_uv, count / rate_hz)
            self._spectra_db.append(decibels(measures, rate_hz))
            self._since_off += 1

    @property
    def wrong_rate_hz(self) -> float | None:
        """The rate at which samples really come, if that is not the declared one."""
        return self._pace.wrong_hz

    @property
    def problem(self) -> str | None:
        """What is wrong with the stream as a whole."""
        name = self._stream.name
        if self.silent:
            return f"No EEG is arriving from `{name}`. Check the amplifier and its software."
        if self.wrong_rate_hz:
            return (
                f"`{name}` declares {self._stream.rate_hz:g} Hz but sends {self.wrong_rate_hz:.0f} samples a second, "
                "so times and frequencies are wrong. Correct the rate in the sender, or mend the link that loses them."
            )
        return None

    @property
    def channels(self) -> list[ChannelQuality]:
        """Empty until there is enough EEG. No channel of a faulty stream is called good."""
        if self.wrong_rate_hz:
            return [replace(each, problem="mistimed", advice="The stream's rate is wrong.") for each in self._channels]
        return self._channels

    @property
    def spectrum_db(self) -> NDArray | None:
        """(n_channels, n_hertz): decibels over 1 µV²/Hz at 1 Hz, 2 Hz and so on. A mean of decibels forgives a jolt."""
        return np.mean(self._spectra_db, axis=0) if self._spectra_db else None

    @property
    def settled(self) -> bool:
        """Whether there is enough healthy stream for `keep_as_off`."""
        return len(self._spectra_db) == SPECTRA and not self.problem

    def keep_as_off(self, keep: bool = True) -> None:
        """Compare what follows with the last seconds or, without `keep`, with nothing."""
        if not keep:
            self.off = None
        elif self.settled:
            self.off, self._since_off = Snapshot(np.mean(self._spectra_db, axis=0), self._channels), 0

    def comparison(self) -> list[str]:
        if self.off is None or self.problem:
            return []
        if self._since_off < SPECTRA:
            return [PUT_IT_ON]
        return changes(self.off, Snapshot(np.mean(self._spectra_db, axis=0), self._channels))

    def _start_afresh(self) -> None:
        """What came before a silence says nothing of what comes after it."""
        self._first, self._since_off = self._count, 0
        self._verdicts = SteadyVerdicts(self._names, self._stream.rate_hz)
        self._pace = Pace(self._stream.rate_hz, real_time=not self._stream.simulated)
        self._spectra_db: deque[NDArray] = deque(maxlen=SPECTRA)
        self._channels = [ChannelQuality(each.name, "silent", "No EEG is arriving.", 0.0) for each in self._channels]
