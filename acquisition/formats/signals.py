"""What a file holds before its channels are sorted: the form that every format's reader returns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from numpy.typing import NDArray

from ..recording import Event


@dataclass
class Signals:
    labels: list[str]
    types: list[str]
    units: list[str]
    raw: NDArray
    """(n_columns, n_times), in `units`"""
    rate_hz: float
    events: list[Event] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    small_losses: list[int] = field(default_factory=list)
    unusable: dict[int, str] = field(default_factory=dict)
    """Columns that the file itself rules out, and why."""
    unread: dict[str, str] = field(default_factory=dict)
    """Streams and channels that are not among the columns, and why."""
    notes: list[str] = field(default_factory=list)
    simulated: bool = False
    started: datetime | None = None
    events_complete: bool = False
    """True where trigger channels would only repeat `events`."""
    marker_columns: set[int] = field(default_factory=set)
    """Columns whose markers are among `events` already."""
    gains: NDArray | None = None
    """(n_columns,) What the reader has multiplied the stored numbers by."""
    bad_spans: list[tuple[int, int]] = field(default_factory=list)

    def mark_bad(self, events: Iterable[Event]) -> None:
        """Note the spans among `events` that are called bad, as MNE and BrainVision do, but not a badger."""
        self.bad_spans += [
            (event.sample, event.sample + max(1, round(event.duration_s * self.rate_hz)))
            for event in events
            if re.match(r"(comment/)?(bad(?![a-z])|(?-i:[Bb]ad[A-Z]))", event.name, re.IGNORECASE)
        ]


def date_in(text: str | None) -> datetime | None:
    """Return an ISO 8601 date and time, or None for anything else."""
    try:
        return datetime.fromisoformat(text or "")
    except ValueError:
        return None


def event_at(name: str, onset_s: float, rate_hz: float, duration_s: float = 0.0) -> Event:
    return Event(name, float(onset_s), round(onset_s * rate_hz), duration_s=max(0.0, float(duration_s)))
