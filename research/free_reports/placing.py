"""Put each report on its recording, and cut the window before it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from ...base.errors import InputError
from ...controls.trials import TrialMarker, Window
from ...evaluation.loading import EvaluationData
from ...session.runs import Run
from ...session.trials import each_run
from .table import FreeReport, ReportTable
from .times import seconds_of

TASK = "report"
"""Among the loaded trials, a report has this task, and its place in the list as its concept."""


@dataclass(frozen=True)
class PlacedReport:
    """The rows of one moment, which are one report."""

    recording: str
    time_s: float
    rows: tuple[FreeReport, ...]


def place(
    data: EvaluationData, table: ReportTable, paths: Sequence[Path], training: Sequence[Path], window_s: Window
) -> list[PlacedReport]:
    """Add the reports, and the cued trials of `training` that share no EEG with any report."""
    found = [(path, each.path, each.recording.seconds) for path, each in _read(data, paths)]
    if len({file for _, file, _ in found}) < len(found):
        raise InputError("A recording is given twice. Give each once.")
    homes = [_home(table, report, found) for report in table.reports]
    times_s = seconds_of(table, [found[home][2] for home in homes])
    teachers = {each.path.resolve() for _, each in _read(data, training)}
    placed: list[PlacedReport] = []
    for number, (_, run) in enumerate(_read(data, paths)):
        recording = run.recording
        moments: dict[float, list[FreeReport]] = {}
        for time_s, report, home in sorted(zip(times_s, table.reports, homes, strict=True), key=lambda each: each[0]):
            if home == number:
                moments.setdefault(time_s, []).append(report)
        _check_apart(table, moments, window_s)
        markers = [
            TrialMarker(TASK, str(len(placed) + row), round(time_s * recording.rate_hz), window_s)
            for row, time_s in enumerate(moments)
        ]
        placed += (PlacedReport(recording.path.name, time_s, tuple(rows)) for time_s, rows in moments.items())
        if recording.breaks and markers:
            data.notes.append(f"{recording.path.name} has gaps. Its times count recorded EEG, as `inspect` does.")
        if recording.path.resolve() in teachers:
            teachers.remove(recording.path.resolve())
            cued = data.markers_of(run)
            markers += [each for each in cued if not any(_overlap(each, m, recording.rate_hz) for m in markers)]
        data.add(recording, markers)
    for _, run in _read(data, training if teachers else ()):
        if run.path.resolve() in teachers:
            data.add(run.recording, data.markers_of(run))
    return placed


def _read(data: EvaluationData, paths: Sequence[Path]) -> Iterator[tuple[Path, Run]]:
    """Reading a night twice is cheaper than holding every night at once."""
    return ((path, run) for path in paths for run in each_run([path], data.settings, data.config))


def _home(table: ReportTable, report: FreeReport, found: Sequence[tuple[Path, Path, float]]) -> int:
    if not report.recording and len(found) == 1:
        return 0
    wanted = PureWindowsPath(report.recording.casefold()).parts  # either kind of slash
    names = [{path.name, file.name, file.stem, re.sub(r"_(raw|eeg)$", "", file.stem)} for path, file, _ in found]
    homes = [row for row, each in enumerate(names) if wanted and wanted[-1] in map(str.casefold, each)]
    if len(homes) > 1:
        tails = [PureWindowsPath(str(found[row][1].resolve()).casefold()).parts[-len(wanted) :] for row in homes]
        homes = [row for row, tail in zip(homes, tails, strict=True) if tail == wanted]
    if len(homes) != 1:
        files = ", ".join(file.name for _, file, _ in found[:5])
        named = f"{report.recording!r} is not exactly one of the recordings" if wanted else "it names no recording"
        raise table.fault(report.line, f"{named}. A column `recording`, `file` or `session` must name one of {files}.")
    return homes[0]


def _check_apart(table: ReportTable, moments: dict[float, list[FreeReport]], window_s: Window) -> None:
    for (before_s, earlier), (time_s, later) in pairwise(moments.items()):
        if time_s - before_s < window_s[1] - window_s[0] - 1e-6:
            raise table.fault(
                later[0].line,
                f"it comes {time_s - before_s:g} s after line {earlier[0].line}, so their windows would share EEG. "
                "Check the times, or shorten --window.",
            )


def _overlap(one: TrialMarker, other: TrialMarker, rate_hz: float) -> bool:
    apart_s = (other.sample - one.sample) / rate_hz
    return one.window_s[0] < apart_s + other.window_s[1] and apart_s + other.window_s[0] < one.window_s[1]
