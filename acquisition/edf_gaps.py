"""Pauses in a discontinuous EDF+ or BDF+ file. MNE joins its records up, but leaves the markers on the wall clock."""

import re
from pathlib import Path

import numpy as np

from .recording import IN_A_GAP, Event
from .signals import Signals

_ANNOTATION = re.compile(r"([+-][\d.]+)(?:\x15[\d.]*)?\x14([^\x00]*)\x00")


def close_gaps(path: Path, signals: Signals, bytes_a_sample: int) -> None:
    """If the file is discontinuous, put a break at each pause and each marker on its true sample."""
    with path.open("rb") as file:
        header = file.read(256)
        if header[195:197] != b"+D":
            return
        count, record_s = int(header[252:256]), float(header[244:252])
        fields = file.read(256 * count)
        sizes = [bytes_a_sample * int(fields[216 * count + 8 * i :][:8]) for i in range(count)]
        texts = [i for i in range(count) if fields[16 * i + 4 :].startswith(b"Annotations")]
        length = round(record_s * signals.rate_hz)
        starts_s, markers = [], []
        for _ in range(signals.raw.shape[1] // length):
            blocks = [file.read(size) for size in sizes]
            annotations = _ANNOTATION.findall(b"".join(blocks[i] for i in texts).decode("latin1") + "\x00")
            starts_s.append(float(annotations[0][0]))  # a record's first annotation gives its start
            markers += [(text, float(at)) for at, listed in annotations for text in listed.split("\x14") if text]
    pauses = np.flatnonzero(np.abs(np.diff(starts_s) - record_s) > 0.5 / signals.rate_hz) + 1
    if not len(pauses):
        return
    signals.breaks = (pauses * length).tolist()
    signals.events = []
    for text, time_s in markers:
        record = max(int(np.searchsorted(starts_s, time_s, side="right")) - 1, 0)
        into = round((time_s - starts_s[record]) * signals.rate_hz)
        lost = into >= length and record + 1 in pauses
        sample = record * length + (length - 1 if lost else into)
        signals.events.append(Event(text, sample / signals.rate_hz, sample, IN_A_GAP if lost else None))
