"""A file of concepts, one word or wnid a line, as an editor or a spreadsheet saves it."""

import csv
import re
from pathlib import Path

from ..base.errors import InputError
from .language.wordnet import WNID

HEADING = re.compile(r"(word|noun|concept|candidate|synset|wnid)s?", re.IGNORECASE)
LETTER = re.compile(r"[^\W\d]")
LAYOUT = "Give one word or wnid a line, with any remark after a #, or head the column `word` or `wnid`."


def read_word_list(path: Path) -> dict[int, str]:
    """Return each entry by its line. Without a heading, a second word on a line might be meant too, so is refused."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {LAYOUT}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    split = ([*map(str.strip, _cells(line.partition("#")[0]))] for line in lines)
    rows = {number: cells for number, cells in enumerate(split, start=1) if any(cells) and cells[0] != "sep="}
    headed = [column for column, cell in enumerate(next(iter(rows.values()), [])) if HEADING.fullmatch(cell)]
    entries = {}
    for number, cells in list(rows.items())[bool(headed) :]:
        entry, *others = (cells[headed[0] :][:1] or [""]) if headed else filter(None, cells)
        if others := [cell for cell in others if (WNID if WNID.match(entry) else LETTER).search(cell)]:
            raise InputError(f"Line {number} of {path} has both {entry!r} and {others[0]!r}. {LAYOUT}")
        if entry:
            entries[number] = entry
    if not entries:
        raise InputError(f"{path} names no concept. {LAYOUT}")
    return entries


def _cells(line: str) -> list[str]:
    return next(csv.reader([re.sub(r"[;\t]", ",", line[: csv.field_size_limit()])], skipinitialspace=True), [])
