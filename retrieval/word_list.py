"""A file of concepts, one word or wnid a line, as an editor or a spreadsheet saves it."""

import re
from pathlib import Path

from ..base.errors import InputError
from ..base.spreadsheet import Rows, readings_of
from .language.wordnet import WNID

HEADINGS = tuple(re.compile(rf"({names})s?", re.IGNORECASE) for names in ("synset|wnid", "word|noun|concept|candidate"))
"""A wnid comes first, since a word may have several senses."""
LETTER = re.compile(r"[^\W\d]")
LAYOUT = "Give one word or wnid a line, with any remark after a #, or head the column `word` or `wnid`."


def read_word_list(path: Path) -> dict[int, str]:
    """Return each entry by its line. Whatever stands above a heading is a title."""
    readings = readings_of(path, LAYOUT)
    if len(sheets := [rows for rows, delimiter in readings if not delimiter and any(any(c) for _, c in rows)]) > 1:
        sheets = [rows for rows in sheets if _from_heading(rows)]
        if len(sheets) != 1:
            raise InputError(f"{path} has several sheets. Save the one with the list by itself.")
    tables = sheets or [rows for rows, _ in readings]
    if headed := list(filter(None, map(_from_heading, tables))):
        entries = _in_columns(path, max(headed, key=lambda rows: len(rows[0][1])))  # the delimiter splits the headings
    else:
        entries = {line: _alone(path, line, cells) for rows in tables[:1] for line, cells in rows}
    if runaway := next((line for line, entry in entries.items() if "\n" in entry), None):
        raise InputError(f"Line {runaway} of {path} runs on into the next. Is a quote left open?")
    if not any(entries.values()):
        raise InputError(f"{path} names no concept. {LAYOUT}")
    return {line: entry for line, entry in entries.items() if entry}


def _columns(cells: list[str]) -> list[int]:
    return [column for heading in HEADINGS for column, cell in enumerate(cells) if heading.fullmatch(_bare(cell))]


def _from_heading(rows: Rows) -> Rows:
    return next((rows[place:] for place, (_, cells) in enumerate(rows) if _columns(cells) and not _remark(cells)), [])


def _in_columns(path: Path, rows: Rows) -> dict[int, str]:
    headings, entries = rows[0][1], {}
    for line, cells in rows:
        if not (_columns(cells) == _columns(headings) or _remark(cells)):
            if _bare("".join(cells[len(headings) :])):
                raise InputError(f"Line {line} of {path} has more cells than headings. {LAYOUT}")
            given = [_bare(cells[column]) for column in _columns(headings) if column < len(cells)]
            entries[line] = _alone(path, line, given) if len(headings) == 1 else next(filter(None, given), "")
    return entries


def _alone(path: Path, line: int, cells: list[str]) -> str:
    """Without a heading, a second word on a line might be meant too, so is refused."""
    parts = (part.strip('" ') for part in re.split(r"[,;]", _bare(",".join(cells))))
    entry, *others = [part for part in parts if part and part != "sep="] or [""]
    if others := [part for part in others if (WNID if WNID.match(entry) else LETTER).search(part)]:
        raise InputError(f"Line {line} of {path} has both {entry!r} and {others[0]!r}. {LAYOUT}")
    return entry


def _remark(cells: list[str]) -> bool:
    """A cell of just # heads a column of row numbers."""
    return bool(cells) and cells[0].strip().startswith("#") and cells[0].strip() != "#"


def _bare(cell: str) -> str:
    return cell.partition("#")[0].strip()
