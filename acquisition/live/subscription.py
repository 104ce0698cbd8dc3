"""A subscription to an LSL stream that outlives the sender.

liblsl's own recovery stays off. It misses a sender with a new source id, and it does not compare channels or hosts.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pylsl
from numpy.typing import NDArray
from pylsl import StreamInfo
from pylsl.util import LostError
from pylsl.util import TimeoutError as LslTimeoutError

from ...base.errors import InputError
from ..description import StreamDescription
from .discovery import WAVE_S, listed
from .source import SourceError

CONNECT_S = 5.0
FIRST_CONNECT_S = 20.0
"""Later tries are repeated, but a failure of the first ends the command."""
BACKLOG_S = 360
BACKLOG_SAMPLES = 1_000_000
"""A player sends BACKLOG_S in a second, and liblsl drops what does not fit without a word."""
PULL_SAMPLES = 4096


class Subscription:
    """After `patience_s` of silence, or a closed connection, it looks for the stream's successor.

    That has the same channels, was started after the last sample, and has the same source id or else the same name and
    host. `others` are the streams that were there beside it, which are never taken for it.
    """

    def __init__(self, info: StreamInfo, others: Sequence[StreamInfo], patience_s: float) -> None:
        self._patience_s = patience_s
        self._strangers = {other.uid() for other in others}
        self._name_is_shared = any(other.name() == info.name() for other in others)
        self._id_is_shared = any(other.source_id() == info.source_id() for other in others)
        self._resolver: pylsl.ContinuousResolver | None = None
        self._sighted_s: float | None = None
        self._refusal: str | None = None
        self._info = info
        self._inlet: pylsl.StreamInlet | None
        try:
            self._inlet, self.description, self._offset_s = _inspect(info, FIRST_CONNECT_S)
            self._inlet.open_stream(FIRST_CONNECT_S)
        except (LostError, LslTimeoutError):
            raise _unanswered(info) from None
        self._heard_s = pylsl.local_clock()

    def pull(self, timeout_s: float) -> tuple[NDArray[Any], NDArray[np.float64]] | None:
        """Return samples (n_times, n_columns) as sent, and stamps. SourceError says why a successor is refused."""
        if self._inlet is None:
            time.sleep(min(timeout_s, 0.05))
        else:
            try:
                samples, stamps_s = self._inlet.pull_chunk(timeout_s, PULL_SAMPLES, min_samples=1, as_numpy=True)
            except LostError:
                self._inlet = self._resolver = None
            else:
                if len(stamps_s):
                    self._heard_s = pylsl.local_clock()
                    self._resolver = self._refusal = None
                    return np.asarray(samples), np.asarray(stamps_s)
        if self._inlet is None or pylsl.local_clock() - self._heard_s > self._patience_s:
            self._look_for_successor()
        return None

    def clock_offset_s(self) -> float:
        if (inlet := self._inlet) is not None:
            with suppress(LostError, LslTimeoutError):
                self._offset_s = inlet.time_correction(0.0)
        return self._offset_s

    def close(self) -> None:
        self._inlet = self._resolver = None

    def _look_for_successor(self) -> None:
        now_s = pylsl.local_clock()
        if self._resolver is None:
            self._resolver, self._sighted_s = pylsl.ContinuousResolver(forget_after=4 * WAVE_S), None
        found = [info for info in self._resolver.results() if self._could_succeed(info)]
        itself = [info for info in found if _same(info, self._info)]
        if itself and self._inlet is not None:
            return
        found = itself or [info for info in found if self._has_its_id(info)] or found
        self._sighted_s = (self._sighted_s or now_s) if found else None
        if len(found) > 1:
            raise SourceError(f"More than one stream could be the one that stopped: {listed(found)}. Stop the others.")
        # The wait lets a second candidate show itself, and the old stream prove that it is alive.
        if found and (itself or now_s - (self._sighted_s or now_s) > WAVE_S):
            with suppress(LostError, LslTimeoutError):
                self._take(found[0])
        if self._refusal:
            raise SourceError(self._refusal)

    def _has_its_id(self, info: StreamInfo) -> bool:
        return info.source_id() == self._info.source_id() != ""

    def _could_succeed(self, info: StreamInfo) -> bool:
        if info.uid() in self._strangers or info.type() != self._info.type():
            return False
        same_host = info.hostname() == self._info.hostname()
        if self._has_its_id(info):
            return same_host or not self._id_is_shared
        return _same(info, self._info) or (same_host and info.name() == self._info.name() and not self._name_is_shared)

    def _take(self, info: StreamInfo) -> None:
        inlet, description, offset_s = _inspect(info, CONNECT_S)
        if not _same(info, self._info) and info.created_at() + offset_s < self._heard_s - WAVE_S:
            self._strangers.add(info.uid())
        elif _layout(description) != _layout(self.description):
            self._strangers.add(info.uid())
            self._refusal = (
                f"The stream `{info.name()}` came back with other channels, units or rate. Start it again as it was, "
                "or start a new session."
            )
        else:
            inlet.open_stream(CONNECT_S)
            self._inlet, self._info, self._offset_s = inlet, info, offset_s
            self._heard_s = pylsl.local_clock()
            self._resolver = self._refusal = None


def describe(info: StreamInfo) -> StreamDescription:
    """Ask a stream for its channels, which a search does not return."""
    try:
        return StreamDescription.from_xml(pylsl.StreamInlet(info, 1, recover=False).info(CONNECT_S).as_xml())
    except (LostError, LslTimeoutError):
        raise _unanswered(info) from None


def _unanswered(info: StreamInfo) -> InputError:
    return InputError(
        f"The LSL stream {listed([info])} was found but does not answer. Check that it is still running, and that no "
        "firewall blocks TCP and UDP ports 16571 to 16604."
    )


def _inspect(info: StreamInfo, timeout_s: float) -> tuple[pylsl.StreamInlet, StreamDescription, float]:
    """Return an inlet that has not subscribed yet, the stream's description and its clock offset."""
    backlog_s = max(BACKLOG_S, round(BACKLOG_SAMPLES / max(info.nominal_srate(), 100)))
    inlet = pylsl.StreamInlet(info, max_buflen=backlog_s, recover=False)
    return inlet, StreamDescription.from_xml(inlet.info(timeout_s).as_xml()), inlet.time_correction(timeout_s)


def _same(one: StreamInfo, other: StreamInfo) -> bool:
    return one.uid() == other.uid()


def _layout(stream: StreamDescription) -> tuple[object, ...]:
    return stream.rate_hz, stream.format, stream.labels, stream.types, stream.units, stream.simulated
