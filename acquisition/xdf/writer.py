"""Write XDF so that the file always ends at a whole chunk, or can be cut back to one."""

import os
import struct
import threading
from collections import deque
from contextlib import suppress
from datetime import datetime
from enum import IntEnum
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ...base.errors import InputError
from ..description import StreamDescription, element
from ..live.source import Chunk

MAGIC = b"XDF:"
BOUNDARY = bytes.fromhex("43A546DCCBF5410FB30ED5467383CBE4")
FORMAT_VERSION = 1
EEG, MARKERS = 1, 2
"""Stream ids."""


class Tag(IntEnum):
    FILE_HEADER = 1
    STREAM_HEADER = 2
    SAMPLES = 3
    CLOCK_OFFSET = 4
    BOUNDARY = 5
    STREAM_FOOTER = 6


def sample_record(description: StreamDescription) -> np.dtype:
    """One sample as it lies in the file. Each has its own stamp, so that nothing is regularised."""
    return np.dtype([("width", "u1"), ("stamp", "<f8"), ("values", description.dtype, (len(description.labels),))])


def samples_chunk(description: StreamDescription, eeg: Chunk) -> bytes:
    return _samples(EEG, len(eeg.stamps_s), _records(sample_record(description), eeg))


class XdfWriter:
    """A new file with an EEG and a marker stream, readable by its owner alone. Thread-safe.

    What the disk refuses is held back in order, with the reason in `error`, until `flush` gets it written.
    """

    def __init__(self, path: Path, description: StreamDescription) -> None:
        self.error: OSError | None = None
        self.held_bytes = 0
        self._record = sample_record(description)
        self._held: deque[bytes] = deque()
        self._whole_bytes = 0
        self._lock = threading.RLock()
        self._spans: dict[int, tuple[float, float, int]] = {}
        binary = getattr(os, "O_BINARY", 0)
        try:
            self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | binary, 0o600)
            # Windows serialises the calls on one handle, so a sync there would hold up the writes.
            self._sync_file = os.open(path, os.O_WRONLY | binary)
        except FileExistsError:
            raise InputError(f"{path} exists, and a recording is never overwritten. Choose another name.") from None
        except OSError as error:
            raise InputError(f"Cannot create {path}: {error.strerror}. Choose a folder with free space.") from None
        self._add(MAGIC + _headers(description))
        if self.error is not None:
            self._close_files()
            path.unlink()
            raise InputError(f"Cannot write {path}: {self.error.strerror}. Free some space and start again.")

    def write_samples(self, chunk: Chunk) -> None:
        stamps_s = chunk.stamps_s
        self._add_samples(EEG, _records(self._record, chunk), float(stamps_s[0]), float(stamps_s[-1]), len(stamps_s))

    def write_marker(self, text: str, time_s: float) -> None:
        encoded = text.encode(errors="replace")
        self._add_samples(MARKERS, struct.pack("<Bd", 8, time_s) + _count(len(encoded)) + encoded, time_s, time_s, 1)

    def write_clock_offset(self, time_s: float, offset_s: float) -> None:
        """Both streams are on the amplifier's clock. The boundary is where a reader picks up after damage."""
        offsets = (_chunk(Tag.CLOCK_OFFSET, struct.pack("<Idd", stream, time_s, offset_s)) for stream in (EEG, MARKERS))
        self._add(b"".join(offsets) + _chunk(Tag.BOUNDARY, BOUNDARY))

    def flush(self) -> None:
        with self._lock:
            try:
                if self.error is not None:
                    self._cut_back()
                while self._held:
                    rest = memoryview(self._held[0])
                    while rest:
                        rest = rest[os.write(self._file, rest) :]
                    written = len(self._held.popleft())
                    self._whole_bytes += written
                    self.held_bytes -= written
                self.error = None
            except OSError as error:
                self.error = error
                with suppress(OSError):
                    self._cut_back()

    def sync(self) -> None:
        """Wait until what was written is on the disk itself. Writing goes on meanwhile."""
        os.fsync(self._sync_file)

    def close(self) -> None:
        """Write the footers. `held_bytes` is then what was lost."""
        with self._lock:
            for stream in (EEG, MARKERS):
                first_s, last_s, count = self._spans.get(stream, (0.0, 0.0, 0))
                footer = element("info", first_timestamp=first_s, last_timestamp=last_s, sample_count=count)
                self._add(_chunk(Tag.STREAM_FOOTER, struct.pack("<I", stream) + ElementTree.tostring(footer)))
            self.flush()
            try:
                self.sync()
            except OSError as error:
                self.error = error
            self._close_files()

    def _add_samples(self, stream: int, content: bytes, first_s: float, last_s: float, count: int) -> None:
        with self._lock:
            first_s, _, before = self._spans.get(stream, (first_s, last_s, 0))
            self._spans[stream] = first_s, last_s, before + count
            self._add(_samples(stream, count, content))

    def _add(self, chunks: bytes) -> None:
        with self._lock:
            if self._file < 0:
                raise ValueError("The recording is closed.")
            self._held.append(chunks)
            self.held_bytes += len(chunks)
            if self.error is None:
                self.flush()

    def _cut_back(self) -> None:
        os.ftruncate(self._file, self._whole_bytes)
        os.lseek(self._file, self._whole_bytes, os.SEEK_SET)

    def _close_files(self) -> None:
        for descriptor in (self._file, self._sync_file):
            with suppress(OSError):
                os.close(descriptor)
        self._file = -1


def _headers(eeg: StreamDescription) -> bytes:
    now = datetime.now().astimezone().strftime("%Y-%m-%dT%H:%M:%S%z")
    file = element("info", version="1.0", datetime=now, dreamwalking_format=FORMAT_VERSION)
    markers = StreamDescription(
        "DreamWalking", f"{eeg.source_id}-events", eeg.host, 0, ("Event",), ("Marker",), ("",), format="string"
    )
    return (
        _chunk(Tag.FILE_HEADER, ElementTree.tostring(file))
        + _chunk(Tag.STREAM_HEADER, struct.pack("<I", EEG) + eeg.to_xml().encode())
        + _chunk(Tag.STREAM_HEADER, struct.pack("<I", MARKERS) + markers.to_xml("Markers").encode())
    )


def _records(record: np.dtype, chunk: Chunk) -> bytes:
    records = np.empty(len(chunk.stamps_s), record)
    records["width"], records["stamp"], records["values"] = 8, chunk.stamps_s, chunk.samples
    return records.tobytes()


def _samples(stream: int, count: int, content: bytes) -> bytes:
    return _chunk(Tag.SAMPLES, struct.pack("<I", stream) + _count(count) + content)


def _count(number: int) -> bytes:
    return struct.pack("<BI", 4, number)


def _chunk(tag: Tag, content: bytes) -> bytes:
    return _count(len(content) + 2) + struct.pack("<H", tag) + content
