"""A collection's own categories, from an optional file beside its folders."""

import csv
from collections.abc import Collection
from pathlib import Path

from ...base.errors import InputError
from ..words import concept_for_folder

FILE = "categories.csv"
LAYOUT = "Give each line a folder's name, a comma, and its category as it is to be shown: `vase_12,Roman pottery`."


def read_categories(root: Path, concepts: Collection[str]) -> dict[str, str]:
    """Return the category of each of the `concepts` that the file names."""
    if not (path := root / FILE).is_file():
        return {}
    try:
        lines = list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"Cannot read {path} as UTF-8 text: {error}. {LAYOUT}") from None
    categories = {}
    for number, line in enumerate(lines, start=1):
        if cells := [cell.strip() for cell in line if cell.strip()]:
            if len(cells) != 2:
                raise InputError(f"Line {number} of {path} does not have two parts. {LAYOUT}")
            categories[concept_for_folder(cells[0]) or cells[0]] = cells[1]
    if categories.keys().isdisjoint(concepts):
        raise InputError(f"{path} names none of the concepts. {LAYOUT}")
    return categories
