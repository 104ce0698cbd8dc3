"""Open XDF files that a crash has torn.

pyxdf cannot be left to it: depending on the byte where a file ends, it raises, or invents part of the last sample.
"""

import mmap
import os
import struct
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ...base.errors import InputError
from ...base.files import atomic_write
from ..description import StreamDescription
from ..live.source import Chunk
from .writer import EEG, FORMAT_VERSION, MAGIC, Tag, sample_record, samples_chunk

_HEADS = {1: struct.Struct("<BH"), 4: struct.Struct("<IH"), 8: struct.Struct("<QH")}
_EEG_ID = struct.pack("<I", EEG)
_EEG_START = struct.pack("<HIB", Tag.SAMPLES, EEG, 4)  # what follows the five bytes of a chunk's length
_HEADER_BYTES = 1_000_000
_OWN_HEAD = 7  # the length and the tag
_SAMPLES_HEAD = 9  # the stream id and the count


def whole_bytes(path: Path) -> tuple[int, int]:
    """Return how many bytes of any XDF file are whole chunks, and how many come after them."""
    with _mapped(path) as data:
        whole = max((stop for _, _, stop in _chunks(data)), default=len(MAGIC) if len(data) >= len(MAGIC) else 0)
        return whole, len(data) - whole


def repair(path: Path) -> int:
    """Cut one of the recorder's files back to its last whole chunk, and return the number of bytes cut."""
    with _mapped(path) as data:
        whole = max((stop for _, _, stop in _own_chunks(data)), default=len(MAGIC) if len(data) >= len(MAGIC) else 0)
        if lost := len(data) - whole:
            with atomic_write(path.with_name(f"{path.name}.torn-at-{whole}")) as rest:
                rest.write(data[whole:])
    if lost:
        os.truncate(path, whole)
    return lost


class OwnFile(NamedTuple):
    description: StreamDescription
    eeg: Chunk
    losses: list[int]
    """The first sample after each damaged stretch."""


def read_description(path: Path) -> StreamDescription:
    """Return the EEG stream's header in one of the recorder's own files."""
    with _mapped(path) as data:
        return _description(path, data)


def read_own(path: Path) -> OwnFile:
    """Return the EEG of one of the recorder's own files exactly as it was received, less what is torn or damaged."""
    with _mapped(path) as data:
        description = _description(path, data)
        record, spans, size, end, doubtful = sample_record(description), array("q"), 0, len(MAGIC), []
        for tag, start, stop in _own_chunks(data):
            is_eeg = tag == Tag.SAMPLES and data[start : start + 4] == _EEG_ID
            whole = not is_eeg or (stop - start - _SAMPLES_HEAD) % record.itemsize == 0
            if start - _OWN_HEAD != end or not whole:
                doubtful.append(size // record.itemsize - 1)
            if is_eeg and whole:
                spans.extend((start + _SAMPLES_HEAD, size, size := size + stop - start - _SAMPLES_HEAD))
            end = stop
    content = memoryview(bytearray(size))
    with path.open("rb") as file:  # from the map, the file would be in memory twice
        for start, first, last in zip(spans[::3], spans[1::3], spans[2::3], strict=True):
            file.seek(start)
            file.readinto(content[first:last])
    records = np.frombuffer(content, record)
    damaged = records["width"] != 8
    damaged[:-1] |= damaged[1:]  # damage begins inside the sample before
    damaged[[index for index in doubtful if index >= 0]] = True
    losses = np.unique(np.cumsum(~damaged)[damaged]).tolist() if damaged.any() else []
    records = records[~damaged] if losses else records
    return OwnFile(description, Chunk(records["values"], np.ascontiguousarray(records["stamp"])), losses)


def holds_eeg(path: Path) -> bool:
    """A program that is killed as it starts leaves a file with no samples."""
    try:
        return path.stat().st_size > _HEADER_BYTES or len(read_own(path).eeg.stamps_s) > 0
    except InputError:
        return False


def mended(path: Path) -> tuple[bytearray, list[int]] | None:
    """If one of the recorder's files is damaged in the middle, return what is sound of it as XDF, and its losses."""
    try:
        description, eeg, losses = read_own(path)
    except InputError:
        return None
    if not losses:
        return None
    content = bytearray(MAGIC + samples_chunk(description, eeg))
    with _mapped(path) as data:
        # Zeros that begin inside a chunk run on to its end, where no header, marker or footer has one.
        kept = [
            each for each in _own_chunks(data) if data[each[2] - 1] and data[each[1] - 2 : each[1] + 5] != _EEG_START
        ]
        headers, rest = (
            b"".join(data[start - _OWN_HEAD : stop] for _, start, stop in part) for part in (kept[:3], kept[3:])
        )
    content[len(MAGIC) : len(MAGIC)] = headers
    return content + rest, losses


def _own_chunks(data: mmap.mmap | bytes) -> Iterator[tuple[int, int, int]]:
    """Like `_chunks`, but after damage go on from the next chunk of EEG."""
    position = len(MAGIC)
    while position > 0:
        for tag, start, position in _chunks(data, position):  # noqa: B020
            yield tag, start, position
        position = data.find(_EEG_START, position + _OWN_HEAD) - 5


def _description(path: Path, data: mmap.mmap | bytes) -> StreamDescription:
    headers = [data[start:stop] for _, (_, start, stop) in zip(range(2), _chunks(data), strict=False)]
    if len(headers) < 2:
        raise InputError(f"{path} ends inside its header, or is damaged there. Restore it, or record again.")
    try:
        version = int(ElementTree.fromstring(headers[0]).findtext("dreamwalking_format", "0"))
        if version > FORMAT_VERSION:
            raise InputError(f"{path} has format {version}, and this version reads {FORMAT_VERSION}. Upgrade it.")
        if not version:
            raise InputError(f"{path} was not recorded by DreamWalking. Give it as a recording, not as a session.")
        return StreamDescription.from_xml(headers[1][4:].decode())
    except (ElementTree.ParseError, ValueError):
        raise InputError(f"The header of {path} is damaged. Restore the file from a copy.") from None


@contextmanager
def _mapped(path: Path) -> Iterator[mmap.mmap | bytes]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    with file:
        start = file.read(len(MAGIC))
        if not MAGIC.startswith(start):
            raise InputError(f"{path} is not an XDF file: it does not start with `XDF:`.")
        if start != MAGIC:
            yield start
            return
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            yield data


def _chunks(data: mmap.mmap | bytes, position: int = len(MAGIC)) -> Iterator[tuple[int, int, int]]:
    """Yield each whole chunk's tag, and the start and stop of its content."""
    size = len(data)
    while position < size and (head := _HEADS.get(data[position])) and position + 1 + head.size <= size:
        length, tag = head.unpack_from(data, position + 1)
        start = position + 1 + head.size
        position = start + length - 2
        if length < 2 or position > size:
            return
        yield tag, start, position
