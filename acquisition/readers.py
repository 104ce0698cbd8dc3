"""Open a recording of any supported format, or every recording in a BIDS folder."""

import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from .channels.layout import EEG, TRIGGER, kind_of, layout_of
from .events import code_in
from .file_settings import ChannelSettings, EventSettings
from .formats.sidecars import apply_sidecars, is_export, session_timing
from .formats.signals import Signals
from .formats.triggers import trigger_events
from .recording import Event, Recording
from .xdf.recovery import holds_eeg

_XDF, _GRECORDER, _TEXT = (".xdf", ".xdfz", ".xdf.gz"), (".hdf5", ".h5"), (".txt", ".csv")
_FOLDERS = (".mff", ".mefd", ".ds")
_IN_BIDS = (*_XDF, *_GRECORDER, *_FOLDERS, ".edf", ".bdf", ".gdf", ".vhdr", ".set", ".fif", ".fif.gz", ".cnt", ".cdt")
_PARTS = (".eeg", ".dat", ".vmrk", ".amrk", ".fdt")
"""Files that are opened through a header of the same name, where there is one."""
_CONVERT = (
    "If the file is whole and under its own name, export it as EDF or BrainVision with the program that wrote it, "
    "or load it into MNE and save it as FIF."
)


def read_recordings(path: Path, settings: ChannelSettings, events: EventSettings | None = None) -> list[Recording]:
    """Read a file, a session's folder, or every EEG recording under a BIDS folder in the order of their names."""
    return [read_recording(file, settings, events) for file in recording_files(path)]


def recording_files(path: Path) -> list[Path]:
    """List the recordings at `path` without reading them, for callers that would hold one at a time."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path; a file fetched with git-annex may be a dead link.")
    if (path / "manifest.json").is_file() and (
        parts := sorted(path.glob("eeg-[0-9].xdf")) + sorted(path.glob("eeg-[0-9][0-9].xdf"))
    ):
        return list(filter(holds_eeg, parts)) or parts  # a session's folder
    if not path.is_dir() or path.suffix.lower() in _FOLDERS:
        endings = (".set",) if path.suffix.lower() == ".fdt" else (".vhdr", ".ahdr") * (path.suffix.lower() in _PARTS)
        return [next(filter(Path.exists, map(path.with_suffix, endings)), path)]
    found = [
        file
        for file in path.rglob("sub-*_eeg.*")
        if not any(re.match(r"derivatives|sourcedata|\.", part) for part in file.relative_to(path).parts)
    ]
    if strays := [file for file in sorted(path.glob("[!.]*")) if _ends(file, _IN_BIDS) and file not in found]:
        raise InputError(f"{path} is not a BIDS folder. Name the recordings in it themselves, such as {strays[0]}.")
    if files := [file for file in found if _ends(file, _IN_BIDS)]:
        return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(9), file.as_posix()))
    if found:
        raise InputError(
            f"{path} has the sidecar {found[0].name} but no signal file beside it, only metadata. "
            "Download the data set's EEG files (.edf, .bdf, .vhdr or .set) as well."
        )
    raise InputError(f"{path} is a folder with no BIDS recording (sub-*_eeg.*) in it. Name the recordings themselves.")


def read_recording(path: Path, settings: ChannelSettings, events: EventSettings | None = None) -> Recording:
    """Read one file, with its BIDS sidecars if it has any."""
    try:
        signals = _read_signals(path, settings)
        if is_export(path):  # its channels are sorted already, and its unit and its table are true
            settings, events = settings.model_copy(update={"rules": 1, "trigger": ""}), None
        apply_sidecars(path, signals, events.sample_column if events else "")
        return _recording(path, signals, settings)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror or error}.") from None


def _ends(path: Path, endings: tuple[str, ...]) -> bool:
    return path.name.lower().endswith(endings)


def _read_signals(path: Path, settings: ChannelSettings) -> Signals:
    """The name alone chooses the reader."""
    if path.is_file() and not path.stat().st_size:
        raise InputError("The file is empty. Copy or export it again.")
    tried = "XDF"
    try:
        if _ends(path, _XDF):
            from .xdf.reader import read_xdf

            return read_xdf(path, settings.stream)
        if _ends(path, _GRECORDER):
            from .formats.grecorder import read_grecorder

            tried = "g.Recorder's HDF5"
            return read_grecorder(path)
        if _ends(path, _TEXT):
            from .formats.text import read_text

            tried = "the text of the OpenBCI GUI or muse-lsl, in UTF-8 with commas between columns and decimal points"
            return read_text(path)
        from .formats.mne_reader import formats_tried, read_with_mne

        tried = formats_tried(path)
        return read_with_mne(path)
    except (InputError, PermissionError, MemoryError):
        raise
    except Exception as error:  # on a damaged file, the libraries raise whatever they happen to run into
        detail = f"{error.filename} is missing" if isinstance(error, FileNotFoundError) and error.filename else error
        detail = " ".join(str(detail).split()).partition(" Consider ")[0][:300].rstrip(".") or type(error).__name__
        raise InputError(f"It cannot be read as {tried}. The reader says: {detail}. {_CONVERT}") from None


def _recording(path: Path, signals: Signals, settings: ChannelSettings) -> Recording:
    raw, rate_hz = signals.raw, signals.rate_hz
    if raw.ndim != 2 or not raw.size:
        raise InputError("It has a header but no samples. Copy or export it again.")
    if len(raw) != len(signals.labels) or not 0 < rate_hz < math.inf:
        raise InputError(f"Its header is damaged: {len(signals.labels)} names for {len(raw)} channels at {rate_hz} Hz.")
    kinds = [kind_of(label, declared) for label, declared in zip(signals.labels, signals.types, strict=True)]
    counters = {i: "a counter or clock" for i, kind in enumerate(kinds) if kind == EEG and _counts_upwards(raw[i])}
    layout = layout_of(signals.labels, signals.types, signals.units, settings, counters | signals.unusable)
    events = signals.events + ([] if signals.events_complete else _triggers(signals, kinds, settings.trigger))
    if layout.unit_is_set and signals.gains is not None:
        raw /= signals.gains[:, None]
    samples_uv = layout.microvolts(raw)
    if fault := layout.size_fault(samples_uv, rate_hz):
        raise InputError(fault)
    if outside := sum(not 0 <= event.sample <= raw.shape[1] or bool(event.fault) for event in events):
        signals.notes.append(f"{outside} of the {len(events)} markers fall where there is no EEG.")
    return Recording(
        path=path,
        channels=layout.names,
        rate_hz=rate_hz,
        samples_uv=samples_uv,
        events=tuple(sorted(events, key=lambda event: event.sample)),
        breaks=tuple(sorted({index for index in signals.breaks if 0 < index < raw.shape[1]})),
        left_out={**layout.left_out, **signals.unread},
        simulated=signals.simulated,
        eye_uv=layout.scaled(raw, list(layout.eyes.values())) if layout.eyes else None,
        eye_names=tuple(layout.eyes),
        notes=tuple(signals.notes),
        small_losses=tuple(signals.small_losses),
        bad_spans=tuple(signals.bad_spans),
        timing=session_timing(path),
        started=signals.started and signals.started.replace(tzinfo=None),
    )


def _triggers(signals: Signals, kinds: list[str], named: str) -> list[Event]:
    """Return the events of the trigger lines, but for any line that only repeats the file's markers."""
    labels = [label.strip() or f"Ch{column + 1}" for column, label in enumerate(signals.labels)]
    lines = [column for column, kind in enumerate(kinds) if kind == TRIGGER]
    if named:
        if not (lines := [column for column, label in enumerate(labels) if label.lower() == named.strip().lower()]):
            raise InputError(
                f'It has no channel "{named}". Set `trigger` under [channels] to one of {", ".join(labels)}.'
            )
    else:  # FIF files keep each line of the trigger port as STI 001, STI 002, ... beside their sum
        has_sum = any(re.fullmatch(r"STI ?(014|101)", labels[column]) for column in lines)
        lines = [column for column in lines if not (has_sum and re.fullmatch(r"STI ?0(0\d|1[0-3])", labels[column]))]
    marked = {
        (code_in(event.name.rpartition("/")[2]) or event.name, event.sample + slack)
        for event in signals.events
        for slack in (-1, 0, 1)
    }
    events = []
    for column in (column for column in lines if column not in signals.marker_columns):
        gain = 1 if signals.gains is None else signals.gains[column]
        found = trigger_events(signals.raw[column] / gain, signals.rate_hz, labels[column])
        if not all({(event.name, event.sample), (event.source, event.sample)} & marked for event in found):
            events += found
    return events


def _counts_upwards(values: NDArray) -> bool:
    """Say whether a column (n_times,) is a clock, which never falls, or a counter, which rises evenly and wraps."""
    with np.errstate(invalid="ignore"):
        steps = np.diff(values[:4096].astype(np.float64))
    rises = steps[steps > 0]
    if len(rises) < 100 or not np.isfinite(steps).all():
        return False
    even = np.isclose(rises, np.median(rises), rtol=1e-3, atol=0).mean() > 0.95
    return bool(even and len(rises) > 10 * (steps < 0).sum()) or (len(steps) > 1000 and bool((steps > 0).all()))
