"""Channel names, in the order of an amplifier's inputs, from a preset or from a lab's montage file."""

import csv
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from .electrodes import normalise, scalp_xy

PRESETS = {
    "gtec64": "Fp1 Fpz Fp2 AF7 AF3 AF4 AF8 F7 F5 F3 F1 Fz F2 F4 F6 F8 FT7 FC5 FC3 FC1 FCz FC2 FC4 FC6 FT8 T7 C5 C3 C1 "
    "Cz C2 C4 C6 T8 TP7 CP5 CP3 CP1 CPz CP2 CP4 CP6 TP8 P7 P5 P3 P1 Pz P2 P4 P6 P8 PO7 PO3 POz PO4 PO8 O1 Oz O2 "
    "F9 F10 A1 A2",
    "biosemi64": "Fp1 AF7 AF3 F1 F3 F5 F7 FT7 FC5 FC3 FC1 C1 C3 C5 T7 TP7 CP5 CP3 CP1 P1 P3 P5 P7 P9 PO7 PO3 O1 Iz Oz "
    "POz Pz CPz Fpz Fp2 AF8 AF4 AFz Fz F2 F4 F6 F8 FT8 FC6 FC4 FC2 FCz Cz C2 C4 C6 T8 TP8 CP6 CP4 CP2 P2 P4 P6 P8 "
    "P10 PO8 PO4 O2",
    "acticap64": "Fp1 Fp2 F7 F3 Fz F4 F8 FC5 FC1 FC2 FC6 T7 C3 Cz C4 T8 TP9 CP5 CP1 CP2 CP6 TP10 P7 P3 Pz P4 P8 PO9 O1 "
    "Oz O2 PO10 AF7 AF3 AF4 AF8 F5 F1 F2 F6 FT9 FT7 FC3 FC4 FT8 FT10 C5 C1 C2 C6 TP7 CP3 CPz CP4 TP8 P5 P1 P2 P6 "
    "PO7 PO3 POz PO4 PO8",
}
_HEADING = re.compile(r"((ch|chan|channel|electrode)[ _]?)?(name|label)s?|electrodes?|channels?", re.IGNORECASE)
_LANDMARK = re.compile(r"fid.*|nas(ion)?|lpa|rpa|inion", re.IGNORECASE)
_MAX_BYTES = 1_000_000


def montage_names(montage: str, folder: Path) -> tuple[str, ...]:
    """Return the names of a preset or of a file, seen from `folder`. Raises ValueError, as a validator must."""
    if not montage or montage.lower() in PRESETS:
        return tuple(PRESETS.get(montage.lower(), "").split())
    path = Path(montage).expanduser()
    path = folder / path if (folder / path).exists() else path
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(f"{path} is over 1 MB, so it is no montage. Give a file with one name a line")
        names = _from_bvef(path) if path.suffix.lower() == ".bvef" else _from_text(path)
    except OSError as error:
        raise ValueError(
            f"cannot read {path.absolute()}: {error.strerror}. Give a montage file or one of {', '.join(PRESETS)}"
        ) from None
    except (UnicodeDecodeError, ElementTree.ParseError, csv.Error):
        raise ValueError(f"{path} is damaged or not UTF-8 text. Save it as UTF-8, with one name a line") from None
    names = [normalise(name) for name in names if not _LANDMARK.fullmatch(name)]
    if not names:
        raise ValueError(f"{path} holds no channel names. Give one a line, or a table with a column headed `name`")
    if twice := [name for name, count in Counter(names).items() if count > 1 and name != "-"]:
        raise ValueError(f"{path} names {twice[0]} twice. Give each input its own name, or - if it is not EEG")
    return tuple(names)


def _from_bvef(path: Path) -> list[str]:
    """Read a Brain Products electrode file, whose ground and reference have no input number."""
    root = ElementTree.parse(path).getroot()
    numbered = {int(item.findtext("Number") or 0): item.findtext("Name", "") for item in root.iter("Electrode")}
    return [name.strip() for number, name in sorted(numbered.items()) if number > 0]


def _from_text(path: Path) -> list[str]:
    lines = [line.rstrip() for line in path.read_text(encoding="utf-8-sig").splitlines()]
    if "Labels" in lines and path.suffix.lower() == ".elc":
        lines = " ".join(lines[lines.index("Labels") + 1 :]).split()
    lines = [line for line in lines if line and not line.lstrip().startswith(("//", "%", "# ", "sep="))]
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    if delimiter == "\t" and sum("\t" in line for line in lines) * 2 <= len(lines):
        lines, delimiter = [re.sub(r"(?i)\b(EEG) ", r"\1_", line.strip().expandtabs()) for line in lines], " "
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)]
    rows = [row for row in rows if any(row)]
    if len(rows) == 1:
        rows = [[cell] for cell in rows[0] if cell]
    return _name_column(rows, path)


def _name_column(rows: list[list[str]], path: Path) -> list[str]:
    """Return the column with the most scalp positions, less its title and heading, in the order of any numbering."""
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    scores = [len({row[column] for row in rows if scalp_xy(row[column])}) for column in range(width)]
    if not any(scores):
        return []
    column = scores.index(max(scores))
    if max(scores) * 2 <= sum(scores) * 1.2:
        raise ValueError(f"{path} has names in several columns, so their order is unclear. Put them in one column")
    first = next(index for index, row in enumerate(rows) if scalp_xy(row[column]))
    headings = [index for index in range(first) if _HEADING.fullmatch(rows[index][column])]
    rows = rows[headings[-1] + 1 :] if headings else [row for row in rows if row[column]]
    for other in range(width):
        numbers = [int(row[other]) for row in rows if row[other].isdecimal()]
        if sorted(numbers) in (list(range(len(rows))), list(range(1, len(rows) + 1))):
            return [row[column] or "-" for _, row in sorted(zip(numbers, rows, strict=True))]
        if other < column and len(set(numbers)) * 2 > len(rows):
            raise ValueError(f"the input numbers in {path} do not run from 1 to {len(rows)}. Give each input one row")
    return [row[column] or "-" for row in rows]
