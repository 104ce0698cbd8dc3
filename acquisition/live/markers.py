"""Events over LSL, in from a stimulus program and out to other recorders."""

from dataclasses import dataclass
from typing import Any

import pylsl

from .discovery import is_eeg, search
from .source import SourceError
from .subscription import Subscription

OUTLET_NAME = "DreamWalking"
PATIENCE_S = 10.0


@dataclass(frozen=True)
class Marker:
    text: str
    host_time_s: float


class MarkerInlet:
    """Each marker keeps its own stamp, whatever rate the stream declares.

    A stream of numbers is a trigger line: zero is no event, and at a declared rate a code counts when it starts.
    """

    def __init__(self, link: Subscription) -> None:
        self._link = link
        self._held = ""
        self.description = link.description

    def pull(self, timeout_s: float) -> list[Marker]:
        try:
            pulled = self._link.pull(timeout_s)
        except SourceError:
            return []
        if pulled is None:
            return []
        offset_s = self._link.clock_offset_s()
        is_line = self.description.format != "string" and self.description.rate_hz > 0
        markers = []
        for value, stamp_s in zip(pulled[0][:, 0].tolist(), pulled[1].tolist(), strict=True):
            text = _text(value)
            if text and not (is_line and text == self._held):
                markers.append(Marker(text, stamp_s + offset_s))
            self._held = text
        return markers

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


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).removesuffix(".0") if value else ""
