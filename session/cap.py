"""The cap check as the console's messages, with or without a session."""

import time
from collections.abc import Collection, Sequence

from numpy.typing import NDArray

from ..acquisition.cap.check import CapCheck
from ..acquisition.cap.comparison import few
from ..acquisition.cap.traces import NEEDED_S, TRACE_HZ, traces_of
from ..acquisition.channels.electrodes import scalp_xy
from ..acquisition.channels.layout import ChannelLayout
from ..acquisition.description import StreamDescription
from ..acquisition.timing.timeline import SampleBuffer
from ..protocol.client import Baseline
from ..protocol.status import Cap, Channel, Spectrum, Stream, Traces

BRIDGED = "Pick one to see which has the same signal, and wipe away the gel between them."


class CapMonitor:
    """Call `report` and `pictures` twice a second from the thread that fills the buffer, which must keep NEEDED_S."""

    def __init__(self, buffer: SampleBuffer, description: StreamDescription, layout: ChannelLayout) -> None:
        self._buffer, self._description, self._names = buffer, description, layout.names
        self._places = [scalp_xy(name) or (None, None) for name in layout.names]
        self._check = CapCheck(buffer, description, layout)

    def take(self, baseline: Baseline) -> None:
        self._check.keep_as_off(baseline.keep)

    def report(self, excluded: Collection[str] = ()) -> Cap:
        """Judge the newest samples."""
        check, description = self._check, self._description
        check.update(time.monotonic())
        channels = [
            Channel(**vars(quality), x=x, y=y, impedance_kohm=kohm, excluded=quality.name in excluded)
            for quality, (x, y), kohm in zip(check.channels, self._places, check.impedances_kohm, strict=False)
        ]
        stream = Stream(
            name=description.name,
            receiving=self._buffer.count > 0 and not check.silent,
            nominal_rate_hz=description.rate_hz,
            effective_rate_hz=check.wrong_rate_hz,
            recorded_s=0,
            gaps=0,
            wrong_rate=check.wrong_rate_hz is not None,
        )
        problems = (check.problem,) if check.problem else _channel_problems(channels)
        return Cap(stream=stream, channels=tuple(channels), problems=problems)

    def pictures(self) -> list[Traces | Spectrum]:
        """Both are empty while there is nothing to show, so that no old picture stays on the page."""
        check = self._check
        samples_uv = self._buffer.recent(NEEDED_S)
        drawable = not check.silent and samples_uv.shape[1] == round(NEEDED_S * self._description.rate_hz)
        return [
            Traces(rate_hz=TRACE_HZ, channels=self._names, samples_uv=_rows(traces_of(samples_uv)) if drawable else ()),
            Spectrum(
                channels=self._names,
                power_db=() if (power_db := check.spectrum_db) is None else _rows(power_db),
                settled=check.settled,
                off_db=check.off and _rows(check.off.spectrum_db),
                comparison=tuple(check.comparison()),
            ),
        ]


def _rows(values: NDArray) -> tuple[tuple[int, ...], ...]:
    return tuple(values.round().astype(int).tolist())


def _channel_problems(channels: Sequence[Channel]) -> tuple[str, ...]:
    troubled: dict[tuple[str, str], list[str]] = {}
    for channel in channels:
        if channel.problem and not channel.excluded:
            advice = BRIDGED if channel.problem == "bridged" else channel.advice
            troubled.setdefault((channel.problem, advice), []).append(channel.name)
    return tuple(f"{problem.capitalize()}: {few(names)}. {advice}" for (problem, advice), names in troubled.items())
