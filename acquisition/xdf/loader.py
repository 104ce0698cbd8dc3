"""Load every whole chunk of an XDF file with pyxdf, and say what was lost."""

import gzip
import itertools
import logging
import re
import tempfile
from collections import defaultdict
from contextlib import suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import numpy as np
import pyxdf

from ...base.errors import InputError
from .recovery import mended, whole_bytes
from .writer import BOUNDARY, FORMAT_VERSION

Stream = dict[str, Any]
"""A stream as pyxdf gives it, plus `chunks`: for each sample, the position of its chunk among all in the file.

The recorder's EEG may have `losses` too: the first sample after each damaged stretch.
"""


def load_streams(path: Path) -> tuple[list[Stream], list[str]]:
    """Return the streams and sentences on any damage. The file itself is left as it is."""
    if path.suffix.lower() in (".xdfz", ".gz"):
        content = bytearray()
        with gzip.open(path) as packed, suppress(EOFError):
            while block := packed.read1():
                content += block
        return _load_content(content)
    if own := mended(path):
        streams, notes = _load_content(own[0])
        streams[0]["losses"] = own[1]
        return streams, ["The file is damaged in the middle. The rest is read.", *notes]
    whole, lost = whole_bytes(path)
    if not lost:
        return _load_whole(path)
    # Given a torn chunk, pyxdf may fail, or make up the end of the last sample.
    content = bytearray(path.read_bytes())
    if (boundary := content.find(BOUNDARY, whole)) < 0:
        del content[whole:]
        note = f"The file is torn: its last {lost:,} bytes are no whole chunk and are lost. The rest is read."
    else:
        del content[whole : boundary + len(BOUNDARY)]
        note = f"The file is damaged: {boundary - whole:,} bytes in the middle are lost. The rest is read."
    streams, notes = _load_content(content)
    return streams, [note, *notes]


def header_field(path: Path, name: str) -> str | None:
    """Return a field of the file's own header, if it has that one."""
    with (gzip.open if path.suffix.lower() in (".xdfz", ".gz") else open)(path, "rb") as file, suppress(EOFError):
        found = re.search(rb"<%b>([ -;=-~]+)<" % name.encode(), file.read(512))
        return found[1].decode() if found else None


def _load_content(content: bytearray) -> tuple[list[Stream], list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "whole.xdf")
        path.write_bytes(content)
        content.clear()
        return load_streams(path)


def _load_whole(path: Path) -> tuple[list[Stream], list[str]]:
    own = header_field(path, "dreamwalking_format")
    if own and int(own) > FORMAT_VERSION:
        raise InputError(f"It has format {own}, and this version reads {FORMAT_VERSION}. Upgrade DreamWalking.")
    positions, chunks = itertools.count(), defaultdict(list)

    def note_position(values: Any, stamps: Any, header: Any, stream_id: int) -> tuple[Any, Any, Any]:
        chunks[stream_id] += [next(positions)] * len(stamps)
        return values, stamps, header

    logger, log = logging.getLogger("pyxdf"), BufferingHandler(capacity=10**9)
    logger.addHandler(log)
    try:
        streams, _ = pyxdf.load_xdf(
            path,
            on_chunk=note_position,
            synchronize_clocks=not own,  # the recorder puts its markers on the amplifier's clock
            dejitter_timestamps=False,  # it would regularise the markers of a stream that declares a rate
        )
    finally:
        logger.removeHandler(log)
    for stream in streams:
        stream["chunks"] = np.array(chunks[stream["info"]["stream_id"]])
    notes = []
    if any(record.levelno >= logging.ERROR for record in log.buffer):
        notes.append("Part of the file is damaged and was skipped.")
    if not any("footer" in stream for stream in streams):
        notes.append("It was never closed, so the recording may have gone on after its last sample.")
    return streams, notes
