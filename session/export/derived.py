"""What an export holds beyond BIDS: the table of trials, the catalogue's vectors, and who is in the study."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from ...base.errors import InputError
from ...base.files import atomic_write
from ...base.spreadsheet import table_text
from ...configs.settings import Settings
from ...retrieval.build.pack import without_pictures
from ...retrieval.catalogue import STARTER, Catalogue
from ..engine.record import Record
from ..store.documents import Document
from .summary import DERIVED, SessionSummary

TABLE, STUDY = DERIVED / "trials.tsv", DERIVED / "study.json"
AROUND = {
    "participant_id": "The subject's folder.",
    "session_id": "The session's folder.",
    "vviq": "The person's total on the Vividness of Visual Imagery Questionnaire.",
    "departs": "Whether the session departs from its study file.",
    "simulated": "Whether the EEG is simulated.",
}


class Enrolled(Record):
    """A person, as a study's evaluation takes them."""

    participant: str
    vviq: int | None
    departures: tuple[str, ...]
    catalogues: tuple[str, ...]
    sessions: tuple[str, ...]
    """Their folders. In an export's file these start from its root."""


class ExportedStudy(Document):
    settings: Settings
    people: tuple[Enrolled, ...]
    withheld: int
    """How many more took part, whose consent to sharing is not on record."""


def exported_study(root: Path) -> ExportedStudy | None:
    """Return the study that was exported to this folder, if it has several people."""
    study = ExportedStudy.load(root / STUDY) if (root / STUDY).is_file() else None
    return study if study and len(study.people) > 1 else None


def exported_catalogue(summary_file: Path) -> Catalogue:
    """Return the catalogue of an exported session. Unless it is the starter, it has no pictures."""
    identity, starter = SessionSummary.load(summary_file).catalogue.identity, Catalogue.open(STARTER)
    folder = summary_file.parents[1] / f"catalogue-{identity}"
    return Catalogue.open(folder) if identity != starter.identity and folder.is_dir() else starter


def keep_catalogue(catalogue: Catalogue, root: Path, draft: Path) -> None:
    if not (root / (folder := DERIVED / f"catalogue-{catalogue.identity}")).exists():
        (draft / folder).mkdir()
        without_pictures(catalogue, draft / folder)


def table_with(root: Path, rows: Sequence[dict[str, object]], columns: Iterable[str]) -> str:
    """Return the data set's table of trials, with one session's rows in place of any that it had."""
    try:
        lines = (root / TABLE).read_text(encoding="utf-8-sig").splitlines() if (root / TABLE).exists() else []
    except UnicodeDecodeError:
        raise InputError(f"{root / TABLE} is no longer UTF-8 text. Save it as that, or export elsewhere.") from None
    replaced = {(row["participant_id"], row["session_id"]) for row in rows}
    earlier = csv.DictReader(lines, delimiter="\t")
    kept = [row for row in earlier if (row.get("participant_id"), row.get("session_id")) not in replaced]
    headings = dict.fromkeys([*list(AROUND)[:2], *columns, *AROUND, *(earlier.fieldnames or ())])
    return table_text([headings, *([_cell(row.get(key)) for key in headings] for row in (*kept, *rows))], "\t")


def keep_table(root: Path, text: str, columns: dict[str, str]) -> None:
    described = {column: {"Description": meaning} for column, meaning in (columns | AROUND).items()}
    maker = {"Name": "DreamWalking", "Version": version("dreamwalking")}
    about = {"Name": "Trials", "BIDSVersion": "1.9.0", "DatasetType": "derivative", "GeneratedBy": [maker]}
    files = {TABLE: text, TABLE.with_suffix(".json"): json.dumps(described, indent=1)}
    for name, content in (files | {DERIVED / "dataset_description.json": json.dumps(about, indent=1)}).items():
        with atomic_write(root / name) as file:
            file.write(content.encode())


def _cell(value: object) -> object:
    """A number that was read back as text is a number again, so that its minus sign is not taken for a formula."""
    if isinstance(value, str) and re.fullmatch(r"-\d+\.\d+(e-\d+)?", value) and str(float(value)) == value:
        return float(value)
    return "n/a" if value is None else str(value).lower() if isinstance(value, bool) else value
