"""A table of times and sentences, as a spreadsheet saves it."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from ...base.spreadsheet import Rows, readings_of
from ...retrieval.language.everyday import spelling

LONGEST_TEXT = 10_000
HEADINGS = {
    "time": r"(report |awakening )?(time|times|onset|timestamp|seconds|sec|tempo|secondi)( .*)?|t( s)?",
    "text": r"(free |dream |verbal )?(report|sentence|text|description|dream|content|transcript|frase|testo)s?( text)?",
    "recording": r"(recording|file|session|registrazione)( ?name)?",
    "nouns": r"nouns|synsets|wnids",
}
LAYOUT = "Give it a row of headings with `time` and `report`, and then a row for each report."


@dataclass(frozen=True)
class FreeReport:
    line: int
    time: str
    text: str
    recording: str = ""
    nouns: str = ""
    """Words or wnids that are taken instead of the text's."""


@dataclass(frozen=True)
class ReportTable:
    path: Path
    time_heading: str
    reports: tuple[FreeReport, ...]

    def fault(self, line: int, message: str) -> InputError:
        return InputError(f"Line {line} of {self.path}: {message}")


def read_table(path: Path) -> ReportTable:
    readings = readings_of(path, "Give the table first, then the recordings.")
    tables = [table for rows, joint in readings if (table := _with_headings(path, rows, joint))]
    if len(tables) > 1:
        raise InputError(f"{path} holds {len(tables)} tables of reports. Save the one that you want by itself.")
    table = next(iter(tables), None) or next(filter(None, (_bare(path, rows) for rows, _ in readings)), None)
    if table is None or not table.reports:
        raise InputError(f"No table of reports was found in {path}. {LAYOUT}")
    for report in table.reports:
        if len(report.text) > LONGEST_TEXT:
            raise table.fault(report.line, f"the report is over {LONGEST_TEXT} characters. Is a quote left open?")
    return table


def _with_headings(path: Path, rows: Rows, joint: str | None) -> ReportTable | None:
    """Whatever stands above the headings is a title."""
    for place, (line, headings) in enumerate(rows):
        found = {
            role: [column for column, cell in enumerate(headings) if re.fullmatch(pattern, spelling(cell))]
            for role, pattern in HEADINGS.items()
        }
        if not (found["time"] and found["text"]):
            continue
        for role, name in (("time", "time"), ("text", "report")):
            found[role] = [column for column in found[role] if spelling(headings[column]) == name] or found[role]
        table = ReportTable(path, headings[found["time"][0]], ())
        for role in (role for role in found if len(found[role]) > 1):
            twins = " and ".join(repr(headings[column]) for column in found[role])
            raise table.fault(line, f"{twins} could each be the {role}. Rename one.")
        columns = {role: matches[0] for role, matches in found.items() if matches}
        reports = (_report(table, *row, columns, headings, joint) for row in rows[place + 1 :] if row[1] != headings)
        return ReportTable(
            path, table.time_heading, tuple(each for each in reports if each.time or each.text or each.nouns)
        )
    return None


def _report(
    table: ReportTable, line: int, cells: list[str], columns: dict[str, int], headings: list[str], joint: str | None
) -> FreeReport:
    width = len(headings)
    if joint and "".join(cells[width:]).strip():  # typed by hand, with a comma in the sentence
        if columns["text"] != width - 1 or re.fullmatch(r"\d+", cells[width - 1].strip()):
            raise table.fault(line, f"it has more cells than headings. Quote a cell that holds {joint!r}.")
        cells = [*cells[: width - 1], f"{joint} ".join(cells[width - 1 :])]
    fields = {role: cells[column].strip() if column < len(cells) else "" for role, column in columns.items()}
    if re.search(rf"\n[\d.,:]*\d{re.escape(joint or '$')}\S", fields["text"]):
        raise table.fault(line, "the report runs on into the next rows. Close its quote.")
    return FreeReport(line, **fields)


def _bare(path: Path, rows: Rows) -> ReportTable | None:
    """Without headings, a table must be just times and then sentences."""
    filled = [(line, [cell.strip() for cell in cells]) for line, cells in rows if "".join(cells).strip()]
    if all(re.fullmatch(r"[\d.,:]+", cells[0]) and len(cells) > 1 and not any(cells[2:]) for _, cells in filled):
        return ReportTable(path, "", tuple(FreeReport(line, cells[0], cells[1]) for line, cells in filled))
    return None
