"""A table's times, as seconds into their recordings. The whole column settles how each cell is to be read."""

import re
from collections.abc import Sequence
from itertools import product

from ...retrieval.language.everyday import spelling
from .table import ReportTable

UNITS_S = {
    **dict.fromkeys(("ms", "msec", "milliseconds"), 0.001),
    **dict.fromkeys(("s", "sec", "secs", "seconds", "secondi"), 1),
    **dict.fromkeys(("min", "mins", "minutes", "minuti"), 60),
    **dict.fromkeys(("h", "hours"), 3600),
}
NOT_TIME = {"clock", "day", "utc", "gmt", "local", "sample", "samples", "lsl", "unix", "epoch"}
FORMS = "Give the time since the recording began, in seconds or as h:mm:ss."


def seconds_of(table: ReportTable, lengths_s: Sequence[float]) -> list[float]:
    """`lengths_s` is the length of each report's recording. A reading that falls outside that is ruled out."""
    heading = spelling(table.time_heading)
    if NOT_TIME.intersection(heading.split()):
        raise table.fault(table.reports[0].line, f"the column {table.time_heading!r} holds no elapsed time. {FORMS}")
    unit_s = next((UNITS_S[word] for word in heading.split() if word in UNITS_S), 1)
    lasts_s = (1,) if re.search(r"m ss\b", heading) else (60,) if re.search(r"h mm\b", heading) else (1, 60)
    readings = [
        [_seconds(report.time, point, unit_s, last_s) for report in table.reports]
        for point, last_s in product(".,", lasts_s)
    ]

    def misfits(reading: list[float | None]) -> list[int]:
        return [row for row, time_s in enumerate(reading) if time_s is None or not 0 <= time_s <= lengths_s[row] + 1]

    if not (fitting := [[time_s or 0.0 for time_s in reading] for reading in readings if not misfits(reading)]):
        best = min(readings, key=lambda reading: len(misfits(reading)))
        row = misfits(best)[0]
        report, outside = table.reports[row], f"lies outside the recording's {lengths_s[row]:.0f} s"
        raise table.fault(report.line, f"{report.time!r} {'is no time' if best[row] is None else outside}. {FORMS}")
    for report, times_s in zip(table.reports, zip(*fitting, strict=True), strict=True):
        if len(set(times_s)) > 1:
            either = " or ".join(f"{time_s:g} s" for time_s in sorted(set(times_s)))
            cure = "Write the times as h:mm:ss, or as seconds with two decimals."
            raise table.fault(report.line, f"{report.time!r} could be {either}. {cure}")
    return fitting[0]


def _seconds(cell: str, point: str, unit_s: float, last_s: int) -> float | None:
    """`point` marks decimals, and `last_s` is the worth of the 30 in 12:30."""
    text = cell.lstrip("'+").strip().lower()
    if clock := re.fullmatch(r"(?:(\d+):)?(\d+):([0-5]\d)([.,]\d+)?", text):
        hours, minutes, seconds, fraction = clock.groups()
        whole = 3600 * int(hours or 0) + 60 * int(minutes) + int(seconds)
        if hours is None and last_s != 1:
            return None if fraction else whole * last_s
        return whole + float(f"0.{fraction[1:]}" if fraction else 0)
    groups = rf"[{',' if point == '.' else '.'}'\s]"
    number = re.fullmatch(
        rf"([1-9]\d{{0,2}}(?:{groups}\d{{3}})+|\d*)(?:[{point}](\d*))?(e[+-]?\d\d?)?\s*([a-z]*)", text
    )
    if not number or not (number[1] or number[2]) or (number[4] and number[4] not in UNITS_S):
        return None
    return float(f"{re.sub(groups, '', number[1])}.{number[2] or 0}{number[3] or ''}") * UNITS_S.get(number[4], unit_s)
