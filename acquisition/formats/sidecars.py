"""The tables beside a recording in BIDS: its events, and its channels' types and status."""

import csv
import json
import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ...base.errors import InputError
from ..channels.electrodes import normalise
from ..events import code_in
from ..recording import MARKED_BAD, Event, SessionTiming
from .signals import Signals, event_at

BOUNDARY = "EDGE boundary"
SMALL_LOSS = "samples lost"
TIMING_KEY = "DreamWalkingTiming"
TRIAL_COLUMNS = {"cue_s": float, "block": int, "vividness": int}
"""The fields of an `Event` that an export's events.tsv adds."""
_KINDS, _VALUES = ("trial_type", "event_type", "type"), ("value", "event_value")
Row = dict[str, str]


def apply_sidecars(path: Path, signals: Signals, sample_column: str) -> None:
    """Let events.tsv and channels.tsv, where there are any, overrule the file, as BIDS says they do."""
    if table := _sidecar(path, "channels.tsv"):
        _apply_channels(table, signals)
    if table := _sidecar(path, "events.tsv"):
        _apply_events(table, signals, sample_column.lower(), is_export(path))
    signals.simulated |= _description(path).get("Simulated") is True


def is_export(path: Path) -> bool:
    return "Simulated" in _description(path)


def session_timing(path: Path) -> SessionTiming | None:
    """Return how the session was run, if this recording is an export of one."""
    try:
        return TypeAdapter(SessionTiming | None).validate_python(_description(path).get(TIMING_KEY))
    except ValidationError:
        raise InputError(f"`{TIMING_KEY}` in the sidecar of {path.name} is damaged. Export it again.") from None


def _description(path: Path) -> dict[str, object]:
    if (sidecar := _sidecar(path, "eeg.json")) is None:
        return {}
    try:
        return {**json.loads(sidecar.read_text(encoding="utf-8-sig"))}
    except (ValueError, TypeError):
        raise InputError(f"{sidecar.name} is not a JSON object in UTF-8. Mend or remove it.") from None


def _sidecar(path: Path, suffix: str) -> Path | None:
    """Return the nearest file whose entities are all among the recording's, looking up to the data set's root."""
    *entities, kind = path.name.split("_")
    if not kind.lower().startswith("eeg."):
        return None
    parents = path.absolute().parents[:4]
    depth = next((i for i, folder in enumerate(parents) if (folder / "dataset_description.json").exists()), 0)
    for folder in parents[: depth + 1]:
        found = [file for file in folder.glob(f"*_{suffix}") if set(file.name.split("_")[:-1]) <= set(entities)]
        if found:
            return max(found, key=lambda file: file.name.count("_"))
    return None


def _rows(table: Path, one_of: set[str]) -> dict[int, Row]:
    """Return the rows by line number, without empty and n/a cells. The header is the first line with a known column."""
    try:
        with table.open(encoding="utf-8-sig", newline="") as file:
            # Line by line, so that a stray quotation mark cannot swallow the rows after it.
            reader = enumerate((next(csv.reader([line], delimiter="\t")) for line in file), start=1)
            lines = {number: [cell.strip() for cell in cells] for number, cells in reader if "".join(cells).strip()}
    except UnicodeDecodeError:
        raise InputError(f"{table.name} is not UTF-8 text, as BIDS requires. Save it again as UTF-8.") from None
    except csv.Error as error:
        raise InputError(f"{table.name} is not a sound table ({error}). Check its quotation marks.") from None
    top = next((number for number, cells in lines.items() if one_of & {cell.lower() for cell in cells}), None)
    if top is None:
        raise InputError(
            f"{table.name} has no column headed {' or '.join(sorted(one_of))}. "
            "It needs a header line, and tabs between its columns."
        )
    header = [cell.lower().replace(" ", "_") for cell in lines[top]]
    rows = {}
    for number, cells in lines.items():
        if number > top and cells != lines[top]:
            if any(cells[len(header) :]):
                raise InputError(f"Line {number} of {table.name} has more cells than its header. Remove the extra tab.")
            rows[number] = {key: cell for key, cell in zip(header, cells, strict=False) if cell not in ("", "n/a")}
    return rows


def _apply_channels(table: Path, signals: Signals) -> None:
    rows = {normalise(row.get("name", "")).lower(): row for row in _rows(table, {"name"}).values()}
    for column, label in enumerate(signals.labels):
        row = rows.get(normalise(label).lower(), {})
        signals.types[column] = row.get("type", signals.types[column])
        if row.get("status", "").lower() == "bad":
            signals.unusable[column] = f"{MARKED_BAD} in channels.tsv"


def _apply_events(table: Path, signals: Signals, sample_column: str, exported: bool) -> None:
    columns = [sample_column] if sample_column else ["onset", "sample", "event_sample"]
    try:
        rows = _rows(table, set(columns[:2]))
    except InputError as error:
        cure = " If another column gives the samples, name it in `sample_column` under [events] in the settings."
        raise InputError(f"{error}{cure * ('no column' in str(error))}") from None
    pairs = {number: (_first(row, _KINDS), _first(row, _VALUES)) for number, row in rows.items()}
    values = Counter(kind for kind, _ in set(pairs.values()))
    # MNE-BIDS numbers the names as it likes, so a value is no code where the names are codes, or are ours.
    has_codes = not exported and not any(code_in(kind.rpartition("/")[2]) for kind in values)
    events = []
    for number, row in rows.items():
        if (column := next((key for key in columns if key in row), None)) is None:
            signals.notes.append(f"Line {number} of {table.name} has no onset and is left out.")
            continue
        kind, value = pairs[number]
        name, code = kind or value or "n/a", value * (has_codes and bool(kind))
        if value and sample_column:
            name, code = value, ""
        elif kind and value and values[kind] > 1 and "/" not in kind:
            name, code = f"{kind}/{value}", ""  # as MNE-BIDS names them
        numbers = {
            key: _number(row[key], f"Line {number} of {table.name} has {row[key]!r} as its {key}.")
            for key in (column, *(TRIAL_COLUMNS if exported else ()))
            if key in row
        }
        position = numbers.pop(column)
        in_samples = column != "onset" or sample_column
        event = event_at(name, position / signals.rate_hz if in_samples else position, signals.rate_hz)
        if re.fullmatch(r"\d+,\d+", duration := row.get("duration", "")):
            _number(duration, f"Line {number} of {table.name} has {duration!r} as its duration.")
        with suppress(ValueError):  # in a table of samples, durations need not be seconds
            event = event if sample_column else replace(event, duration_s=max(0.0, float(duration)))
        events.append(replace(event, code=code, **{key: TRIAL_COLUMNS[key](cell) for key, cell in numbers.items()}))
    signals.small_losses = [*signals.small_losses, *(event.sample for event in events if event.name == SMALL_LOSS)]
    events = [event for event in events if event.name != SMALL_LOSS]
    joins: list[Event] = [event for event in events if event.name in (BOUNDARY, "BAD boundary", "boundary")]
    if not signals.breaks:
        signals.breaks = [event.sample for event in joins]
    if events:
        signals.events = [event for event in events if event not in joins]
        signals.events_complete = True
        signals.mark_bad(signals.events)


def _first(row: Row, keys: tuple[str, ...]) -> str:
    return next((row[key] for key in keys if key in row), "")


def _number(text: str, where: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise InputError(f"{where} Write a plain number with a decimal point, such as 12.5.")
