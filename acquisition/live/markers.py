"""Events over LSL, in from a stimulus program and out to other recorders."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pylsl

from ..formats.triggers import is_line, marker_sources, marker_texts, settling, trigger_events
from .discovery import is_eeg, search
from .source import SourceError
from .subscription import Subscription

OUTLET_NAME = "DreamWalking"
PATIENCE_S = 10.0
LINE_HISTORY_S = 120.0
"""How much of a trigger line is kept, to tell its idle level and the bits that are no part of its codes."""


@dataclass(frozen=True)
class Marker:
    text: str
    host_time_s: float
    source: str = field(default="markers", compare=False)
    """The stream's name, or its column's."""
    beside: tuple["Marker", ...] = ()
    """The markers in the other columns of the same sample."""


class MarkerInlet:
    """Reads a marker stream as it would be read from an XDF file. Each marker keeps its own stamp."""

    def __init__(self, link: Subscription) -> None:
        self._link = link
        stream = link.description
        self._sources = marker_sources(stream.name, stream.labels)
        self._rate_hz = 0 if stream.format == "string" else stream.rate_hz
        self._values, self._stamps_s = np.empty((0, len(stream.labels))), np.empty(0)
        if self._rate_hz:
            trigger_events(np.arange(2), self._rate_hz, "")  # loads MNE now, and not during the first trial

    def pull(self, timeout_s: float) -> list[Marker]:
        try:
            pulled = self._link.pull(timeout_s)
        except SourceError:
            return []
        if pulled is None:
            return []
        values, stamps_s = pulled[0], pulled[1] + self._link.clock_offset_s()
        if self._rate_hz:
            kept = round(LINE_HISTORY_S * self._rate_hz)
            self._values = np.concatenate([self._values[-kept:], values])
            self._stamps_s = np.concatenate([self._stamps_s[-kept:], stamps_s])
            if is_line(self._stamps_s[-101:], self._rate_hz):
                return self._steps(len(values))
        rows = [marker_texts(row, self._rate_hz) for row in values.tolist()]
        return _joined(
            [Marker(text, at_s, source) for source, text in zip(self._sources, texts, strict=True) if text]
            for texts, at_s in zip(rows, stamps_s.tolist(), strict=True)
        )

    def _steps(self, new: int) -> list[Marker]:
        """Return the codes that have had time to settle in the last `new` samples of a trigger line."""
        stop = len(self._values) - settling(self._rate_hz)
        found = defaultdict(list)
        for source, line in zip(self._sources, self._values.T, strict=True):
            if np.ptp(line[max(stop - new - 1, 0) :]):
                for event in trigger_events(line, self._rate_hz, source):
                    if stop - new <= event.sample < stop:
                        found[event.sample].append(Marker(event.name, float(self._stamps_s[event.sample]), source))
        return _joined(found[sample] for sample in sorted(found))

    def close(self) -> None:
        self._link.close()


class MarkerOutlet:
    def __init__(self, source_id: str) -> None:
        info = pylsl.StreamInfo(OUTLET_NAME, "Markers", 1, pylsl.IRREGULAR_RATE, pylsl.cf_string, source_id)
        self._outlet: pylsl.StreamOutlet | None = pylsl.StreamOutlet(info)

    def push(self, text: str, host_time_s: float) -> None:
        if (outlet := self._outlet) is not None:
            outlet.push_sample([text.encode(errors="replace")], host_time_s)

    def close(self) -> None:
        self._outlet = None


def open_markers(name_or_source_id: str, wait_s: float) -> MarkerInlet | None:
    """Subscribe to a marker stream of any type string. Return None if it does not come in time."""
    info, others = search(lambda info: not is_eeg(info), name_or_source_id, wait_s)
    return None if info is None else MarkerInlet(Subscription(info, others, PATIENCE_S))


def _joined(samples: Iterable[list[Marker]]) -> list[Marker]:
    return [replace(sample[0], beside=tuple(sample[1:])) for sample in samples if sample]
