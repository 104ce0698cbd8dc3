"""What MNE leaves undone in EDF and BDF files: channel types, faster side channels, and pauses."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ..channels.layout import EEG, TRIGGER, kind_of
from ..recording import IN_A_GAP, Event
from .signals import Signals

_ANNOTATION = re.compile(r"([+-][\d.]+)(?:\x15([\d.]*))?\x14([^\x00]*)\x00")


@dataclass(frozen=True)
class EdfFile:
    path: Path
    is_bdf: bool
    discontinuous: bool
    record_s: float
    labels: list[str]
    samples_a_record: list[int]

    @classmethod
    def open(cls, path: Path) -> "EdfFile":
        with path.open("rb") as file:
            header = file.read(256)
            count = int(header[252:256].strip(b"\0"))
            fields = file.read(256 * count).decode("latin1").replace("\0", " ")
        labels = [fields[16 * index :][:16].strip() for index in range(count)]
        if all(label.endswith("DF Annotations") for label in labels):
            raise InputError("It holds markers only, and no EEG. Open the file that has the EEG.")
        samples = [int(fields[216 * count + 8 * index :][:8]) for index in range(count)]
        return cls(
            path, header[0] == 255, header[195:197] == b"+D", float(header[244:252].strip(b"\0")), labels, samples
        )

    def faster_than_eeg(self) -> list[str]:
        """Return the side channels to leave unread, because MNE would resample the EEG to their rate."""
        signals = [
            (label, kind_of(label, self._type_of(label)), count)
            for label, count in zip(self.labels, self.samples_a_record, strict=True)
            if not label.endswith("DF Annotations")
        ]
        fastest = max((count for _, kind, count in signals if kind == EEG), default=np.inf)
        return [label for label, kind, count in signals if count > fastest and kind != TRIGGER]

    def mend(self, signals: Signals) -> None:
        """Finish what MNE has read as Latin-1, which takes any byte."""
        if self.discontinuous:
            self._close_gaps(signals)
        signals.events = [replace(e, name=e.name.encode("latin1").decode("utf-8", "replace")) for e in signals.events]
        signals.unread = dict.fromkeys(self.faster_than_eeg(), "not EEG, and sampled faster")
        for column, label in enumerate(signals.labels):
            signals.types[column] = self._type_of(label) or signals.types[column]
            if self.is_bdf and label.lower() == "status":
                signals.raw[column] %= 2**16  # the bits above are BioSemi's own flags

    def _type_of(self, label: str) -> str:
        """EDF+ puts the type in front of the label. Nihon Kohden's POL says nothing."""
        typed = re.match(r"(?!POL)(\w+) ", label)
        return typed[1] if typed and any(other.startswith("EEG ") for other in self.labels) else ""

    def _close_gaps(self, signals: Signals) -> None:
        """MNE joins the records up, but leaves the markers on the wall clock."""
        length = round(self.record_s * signals.rate_hz)
        texts = [index for index, label in enumerate(self.labels) if label.endswith("DF Annotations")]
        starts_s, markers = [], []
        with self.path.open("rb") as file:
            file.seek(256 * (len(self.labels) + 1))
            for _ in range(signals.raw.shape[1] // length if texts else 0):
                blocks = [file.read(count * (3 if self.is_bdf else 2)) for count in self.samples_a_record]
                annotations = _ANNOTATION.findall(b"".join(blocks[index] for index in texts).decode("latin1") + "\0")
                starts_s.append(float(annotations[0][0]))  # a record's first annotation gives its start
                for at, lasts, listed in annotations:
                    markers += [(text, float(at), float(lasts or 0)) for text in listed.split("\x14") if text]
        pauses = np.flatnonzero(np.abs(np.diff(starts_s) - self.record_s) > 0.5 / signals.rate_hz) + 1
        if not len(pauses):
            return
        signals.breaks = (pauses * length).tolist()
        signals.events = []
        for text, time_s, duration_s in markers:
            record = max(int(np.searchsorted(starts_s, time_s, side="right")) - 1, 0)
            into = round((time_s - starts_s[record]) * signals.rate_hz)
            lost = into >= length and record + 1 in pauses
            sample = record * length + (length - 1 if lost else into)
            signals.events.append(Event(text, sample / signals.rate_hz, sample, IN_A_GAP if lost else None, duration_s))
