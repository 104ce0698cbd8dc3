"""Watch a source's signal quality without recording it."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from pylsl import local_clock

from ..cap.check import EVERY_S, CapCheck
from ..cap.verdicts import WINDOW_S
from ..channels.layout import MONTAGE_CURE, layout_for
from ..file_settings import ChannelSettings
from ..timing.timeline import SampleBuffer
from .source import Source, SourceError

STRAY_CLOCK_S = 5.0
LEAVE_IT_OFF = "Leave the headset off, and sit still for 10 seconds."


def watch(source: Source, settings: ChannelSettings, seconds: float, compare: bool) -> Iterator[dict[str, Any]]:
    """Yield a report twice a second, ready for JSON. While the stream is faulty it has a `problem`, and no channels.

    It ends `seconds` after the first sample, once a report has one or the other. With `compare`, the first seconds are
    kept as headset off.
    """
    stream = source.description
    layout = layout_for(stream, settings)
    buffer = SampleBuffer(stream, layout, WINDOW_S)
    check = CapCheck(buffer, stream, layout)
    began_s = local_clock()
    refusal, late_s = None, 0.0
    while local_clock() - began_s < seconds or not (check.channels or refusal or check.problem):
        due_s = local_clock() + EVERY_S
        while local_clock() < due_s:
            try:
                chunk = source.pull(0.05)
            except SourceError as error:
                chunk, refusal = None, str(error)
            if chunk is not None:
                began_s = began_s if buffer.count else local_clock()
                buffer.append(chunk)
                refusal, late_s = None, local_clock() - buffer.latest_s - source.clock_offset_s()
        check.update(local_clock())
        if compare and not check.off:
            check.keep_as_off()
        problem, spectrum_db = refusal or check.problem, check.spectrum_db
        notes = [] if layout.named else [f"The channels have no names. {MONTAGE_CURE}"]
        notes += filter(None, [layout.size_fault(buffer.recent(WINDOW_S), stream.rate_hz)])
        if abs(late_s) > STRAY_CLOCK_S:
            notes.append(
                f"The stamps are {abs(late_s):.0f} s off the LSL clock, so headset events would miss their samples. "
                "The sender must stamp with LSL's local_clock, in real time."
            )
        rows = [] if problem or spectrum_db is None else spectrum_db.astype(float).round(1).tolist()
        yield {
            "name": stream.name,
            "source_id": stream.source_id,
            "simulated": stream.simulated,
            "sampling_rate": stream.rate_hz,
            "samples": buffer.count,
            "problem": problem,
            "notes": notes,
            "left_out": dict(layout.left_out),
            "comparison": [LEAVE_IT_OFF] if compare and not check.off else check.comparison(),
            "channels": [
                asdict(verdict) | {"impedance_kohm": kohm, "spectrum_db": row}
                for verdict, kohm, row in zip(check.channels, check.impedances_kohm, rows, strict=False)
            ],
        }
