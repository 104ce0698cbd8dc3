"""Watch a source's signal quality without recording it."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from pylsl import local_clock

from ..channels.layout import MONTAGE_CURE, layout_of
from ..channels.quality import channel_quality
from ..file_settings import ChannelSettings
from ..timing.timeline import SampleBuffer
from .source import SILENCE_S, Source, SourceError

EVERY_S = 0.5
WINDOW_S = 2.0
STRAY_CLOCK_S = 5.0
START_S = 3.0
"""Some senders start only once they have a consumer."""


def watch(source: Source, settings: ChannelSettings, mains_hz: float, seconds: float) -> Iterator[dict[str, Any]]:
    """Yield a report twice a second, ready for JSON. While no EEG arrives it has a `problem`, and no channels.

    It ends `seconds` after the first sample, once a report has one or the other.
    """
    stream = source.description
    layout = layout_of(stream.labels, stream.types, stream.units, settings)
    buffer = SampleBuffer(stream, layout, WINDOW_S)
    impedances = dict(enumerate(stream.impedances_kohm))
    began_s = local_clock()
    heard_s = began_s + START_S
    problem, verdicts, late_s = None, [], 0.0
    while local_clock() - began_s < seconds or not (verdicts or problem):
        due_s = local_clock() + EVERY_S
        while local_clock() < due_s:
            try:
                chunk = source.pull(0.05)
            except SourceError as error:
                chunk, problem = None, str(error)
            if chunk is not None:
                began_s = began_s if buffer.count else local_clock()
                buffer.append(chunk)
                heard_s, problem = local_clock(), None
                late_s = heard_s - buffer.latest_s - source.clock_offset_s()
        if local_clock() - heard_s > SILENCE_S:
            problem = problem or f"No EEG is arriving from `{stream.name}`. Check the amplifier and its software."
        verdicts = [] if problem else channel_quality(buffer.recent(WINDOW_S), stream.rate_hz, layout.names, mains_hz)
        notes = [] if layout.named else [f"The channels have no names. {MONTAGE_CURE}"]
        if abs(late_s) > STRAY_CLOCK_S:
            notes.append(
                f"The stamps are {abs(late_s):.0f} s off the LSL clock, so headset events would miss their samples. "
                "The sender must stamp with LSL's local_clock, in real time."
            )
        yield {
            "name": stream.name,
            "source_id": stream.source_id,
            "simulated": stream.simulated,
            "sampling_rate": stream.rate_hz,
            "samples": buffer.count,
            "problem": problem,
            "notes": notes,
            "left_out": dict(layout.left_out),
            "channels": [
                asdict(verdict) | {"impedance_kohm": impedances.get(column)}
                for verdict, column in zip(verdicts, layout.columns, strict=False)
            ],
        }
