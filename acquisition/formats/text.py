"""The tables that the OpenBCI GUI and muse-lsl write: a row a sample, in microvolts, with commas between."""

import csv
import re
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError
from ..recording import Event
from ..timing.rate import rate_from_stamps
from ..timing.timeline import find_breaks
from .signals import Signals

_STAMPS, _MARKERS = re.compile(r"timestamps?", re.IGNORECASE), re.compile(r"marker( channel|\d*)", re.IGNORECASE)


def read_text(path: Path) -> Signals:
    """OpenBCI gives its rate and number of channels in lines that begin with %. muse-lsl gives a stamp a row."""
    lines = [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip('," \t')]
    said = " ".join(line for line in lines if line.startswith(("%", '"%')))
    lines = [line for line in lines if not line.startswith(("%", '"%'))]
    header = [cell.strip() for cell in next(csv.reader([lines[0].rstrip(", ")], skipinitialspace=True))]
    notes = []
    if lines[-1].rstrip(", ").count(",") < min(lines[-2].rstrip(", ").count(","), len(header) - 1):
        notes.append("The file is cut short: its last row is not whole, and is left out.")
        lines.pop()
    rate_hz, types = 0.0, [""] * len(header)
    if declared := re.search(r"Sample Rate = ([\d.]+)", said):
        # Before version 5 no row names the columns, and before version 4 no line counts the channels.
        counted = re.search(r"Number of channels = (\d+)", said)
        n_eeg = int(counted[1]) if counted else max(n for n in (4, 8, 16) if n < len(header))
        others = header[1 + n_eeg :] if header[0] == "Sample Index" else []
        header = ["Sample Index", *(f"Ch{n + 1}" for n in range(n_eeg)), *others]
        rate_hz, types = float(declared[1]), ["counter", *["EEG"] * n_eeg, *["misc"] * len(others)]
    elif not _STAMPS.fullmatch(header[0]):
        raise ValueError("it has neither a line `%Sample Rate =` nor a first column headed `timestamps`")
    columns = [column for column, label in enumerate(header) if "Formatted" not in label]
    labels, texts = [header[column] for column in columns], defaultdict(count().__next__)
    by_text: Any = {
        column: lambda cell: texts[cell.strip()] for column in columns if _MARKERS.fullmatch(header[column])
    }
    table = np.loadtxt(lines[1:], delimiter=",", quotechar='"', comments=None, usecols=columns, converters=by_text).T
    signals = Signals(labels, [types[column] for column in columns], ["uV"] * len(labels), table, rate_hz, notes=notes)
    for stamps in (row for label, row in zip(labels, table, strict=True) if _STAMPS.fullmatch(label)):
        stamps_s = stamps / 1000 if stamps[-1] > 1e11 else stamps
        came_hz = rate_from_stamps(stamps_s, rate_hz)
        if not (came_hz or rate_hz):
            raise InputError("Its timestamps give no rate. If a spreadsheet has rounded them, use the original file.")
        signals.rate_hz = rate_hz or float(round(came_hz))
        signals.breaks = find_breaks(stamps_s, came_hz) if came_hz else []
    names = [re.sub(r"\.0*$", "", text) for text in texts]
    for row in (row for row, column in enumerate(columns) if column in by_text):
        signals.marker_columns.add(row)
        for sample in np.flatnonzero(np.diff(table[row], prepend=-1)).tolist():
            if (name := names[int(table[row, sample])]) not in ("", "0"):
                signals.events.append(Event(name, sample / signals.rate_hz, sample, source=labels[row]))
    return signals
