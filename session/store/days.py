"""A day is one wearing of the cap. It is named after the start of the session that aligned it."""

from datetime import datetime, timedelta

RECORDINGS = "recordings"
"""The day of a calibration from files."""
LONGEST = timedelta(hours=8)
_PATTERN = "%Y%m%d-%H%M%S"


def day_at(moment: datetime) -> str:
    return moment.strftime(_PATTERN)


def is_today(day: str) -> bool:
    return day != RECORDINGS and datetime.now() - datetime.strptime(day, _PATTERN) < LONGEST
