"""Tables as spreadsheets save them, and tables that are safe to open in one."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile

from .errors import InputError

LARGEST_BYTES = 10_000_000
Cell = TypeVar("Cell")
Rows = list[tuple[int, list[str]]]
"""Each row's line and cells."""


def as_cell(value: Cell) -> Cell | str:
    """A spreadsheet would run a user's text that starts like a formula, so that gets an apostrophe."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")) else value


def table_text(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(map(as_cell, row) for row in rows)
    return text.getvalue()


def readings_of(path: Path, if_too_large: str) -> list[tuple[Rows, str | None]]:
    """Return each sheet of a workbook, or a text file under each usual delimiter. The headings tell which is meant."""
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise InputError(f"{path} is over {LARGEST_BYTES // 10**6} MB. {if_too_large}")
        return list(_sheets(path) if path.suffix.lower() == ".xlsx" else _delimited(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (UnicodeDecodeError, BadZipFile, KeyError):
        raise InputError(f"{path} is neither UTF-8 text nor a workbook. Save it as CSV UTF-8, or as .xlsx.") from None


def _sheets(path: Path) -> Iterator[tuple[Rows, None]]:
    from openpyxl import load_workbook

    for sheet in load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True):
        cells = (["" if cell is None else str(cell) for cell in row] for row in sheet.values)
        yield list(enumerate(cells, start=1)), None


def _delimited(path: Path) -> Iterator[tuple[Rows, str]]:
    text = path.read_text(encoding="utf-8-sig")
    for delimiter in "\t;,":
        reader, rows, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), [], 1
        try:
            for cells in reader:
                rows.append((line, cells))
                line = reader.line_num + 1
        except csv.Error:
            continue
        yield rows, delimiter
