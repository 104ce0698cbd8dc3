"""A day is one wearing of the cap. It is named after the start of its first session or recording."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

RECORDINGS = "recordings"
"""The day of files that give no date. It also begins the name of any other file's day."""
LONGEST = timedelta(hours=8)
_PATTERN = "%Y%m%d-%H%M%S"


def day_at(moment: datetime) -> str:
    return f"{moment.year:04}{moment:%m%d-%H%M%S}"


def day_of_file(started: datetime | None) -> str:
    return f"{RECORDINGS}-{day_at(started)}" if started else RECORDINGS


def start_of(name: str) -> datetime | None:
    """Return when a session began, by its name or that of a copy of its folder."""
    with suppress(IndexError, ValueError):
        return _start(re.findall(r"\d{8}-\d{6}", name)[-1])
    return None


def same_day(day: str, known: Iterable[str]) -> str:
    """Return the known day that starts nearest to this one, if that is near enough to be it, and else this one."""
    if day == RECORDINGS:
        return day
    gaps = {other: abs(_start(other) - _start(day)) for other in known if other != RECORDINGS}
    return min((other for other, gap in gaps.items() if gap < LONGEST), key=gaps.__getitem__, default=day)


def is_today(day: str) -> bool:
    """A file's clock cannot be trusted to say so."""
    return not day.startswith(RECORDINGS) and datetime.now() - _start(day) < LONGEST


def _start(day: str) -> datetime:
    return datetime.strptime(day.removeprefix(f"{RECORDINGS}-"), _PATTERN)
