"""A collection's own categories, from an optional file beside its folders."""

from collections.abc import Collection
from pathlib import Path

from ...base.errors import InputError
from ...base.spreadsheet import Rows, readings_of
from ..words import concept_for_folder

FILE = "categories.csv"
LAYOUT = "Give each line a folder's name, a comma, and its category as it is to be shown: `vase_12,Roman pottery`."


def read_categories(root: Path, concepts: Collection[str]) -> dict[str, str]:
    """Return the category of each of the `concepts` that the file names. Other lines, such as headings, are skipped."""
    if not (path := root / FILE).is_file():
        return {}
    readings = [_named(rows, concepts) for rows, _ in readings_of(path, LAYOUT)]
    # A folder's name may have words after its wnid, so a line that is not split at all can name a concept too.
    named = max(readings, key=lambda rows: sum(len(cells) > 1 for _, cells in rows), default=[])
    categories, spellings = dict[str, str](), dict[str, str]()
    for line, (concept, *cells) in named:
        if len(cells) > 1 or "\n" in "".join(cells):
            raise InputError(f"Line {line} of {path} has more than two parts, or a quote left open. {LAYOUT}")
        for cell in cells:
            category = spellings.setdefault(cell.casefold(), cell)  # "Faces" and "faces" are one category
            if categories.setdefault(concept, category) != category:
                raise InputError(
                    f"Line {line} of {path} gives a second category after {categories[concept]}. Keep one."
                )
    if not categories:
        raise InputError(f"{path} gives a category to none of the concepts. {LAYOUT}")
    return categories


def _named(rows: Rows, concepts: Collection[str]) -> Rows:
    """Return the rows that start with a concept, under its id and without their empty cells."""
    filled = ((line, [cell.strip() for cell in cells if cell.strip()]) for line, cells in rows)
    found = ((line, [concept_for_folder(cells[0]) or cells[0], *cells[1:]]) for line, cells in filled if cells)
    return [(line, cells) for line, cells in found if cells[0] in concepts]
