"""Open a recording of any supported format, or every recording in a BIDS folder."""

import math
import re
from pathlib import Path

from ..base.errors import InputError
from .channels.layout import EEG, TRIGGER, kind_of, layout_of
from .file_settings import ChannelSettings
from .formats.sidecars import apply_sidecars, session_timing
from .formats.signals import Signals
from .formats.triggers import counts_upwards, trigger_events, without_repeats
from .recording import Event, Recording

# Each format's file name endings, and how its content begins.
_FORMATS = {
    "XDF": ((".xdf", ".xdfz", ".xdf.gz"), rb"XDF:|\x1f\x8b"),
    "FIF": ((".fif", ".fif.gz"), rb"\x00\x00\x00d\x00\x00\x00\x1f|\x1f\x8b"),
    "EDF": ((".edf",), rb"0[ \x00]{7}"),
    "BDF": ((".bdf",), rb".BIOSEMI"),
    "GDF": ((".gdf",), rb"GDF "),
    "BrainVision": ((".vhdr",), rb".{0,3}Brain ?Vision"),
    "EEGLAB": ((".set",), rb"MATLAB"),
    "g.Recorder HDF5": ((".hdf5", ".h5"), rb"\x89HDF"),
}
_HEADER_OF = {".eeg": ".vhdr", ".vmrk": ".vhdr", ".dat": ".vhdr", ".fdt": ".set"}
_SUPPORTED = ", ".join(f"{name} ({endings[0]})" for name, (endings, _) in _FORMATS.items())


def read_recordings(path: Path, settings: ChannelSettings) -> list[Recording]:
    """Read a file, or every EEG recording under a BIDS folder in the order of their names."""
    return [read_recording(file, settings) for file in recording_files(path)]


def recording_files(path: Path) -> list[Path]:
    """List the recordings at `path` without reading them, for callers that would hold one at a time."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path; a file fetched with git-annex may be a dead link.")
    if not path.is_dir():
        header = path.with_suffix(_HEADER_OF.get(path.suffix.lower(), path.suffix))
        return [header if header.exists() else path]
    found = [
        file
        for file in path.rglob("sub-*_eeg.*")
        if not any(re.match(r"derivatives|sourcedata|\.", part) for part in file.relative_to(path).parts)
    ]
    if strays := [file for file in sorted(path.glob("[!.]*")) if _format_by_name(file) and file not in found]:
        raise InputError(f"{path} is not a BIDS folder. Name the recordings in it themselves, such as {strays[0]}.")
    if files := [file for file in found if _format_by_name(file)]:
        return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(9), file.as_posix()))
    if found:
        raise InputError(
            f"{path} has the sidecar {found[0].name} but no signal file beside it, only metadata. "
            "Download the data set's EEG files (.edf, .bdf, .vhdr or .set) as well."
        )
    raise InputError(f"{path} is a folder with no BIDS recording (sub-*_eeg.*) in it. Name the recordings themselves.")


def read_recording(path: Path, settings: ChannelSettings) -> Recording:
    """Read one file, with its BIDS sidecars if it has any."""
    try:
        signals = _read_signals(path, settings)
        apply_sidecars(path, signals)
        return _recording(path, signals, settings)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror or error}.") from None


def _format_by_name(path: Path) -> str | None:
    return next((name for name, (endings, _) in _FORMATS.items() if path.name.lower().endswith(endings)), None)


def _format_of(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(64)
    named = _format_by_name(path)
    fitting = [name for name, (_, magic) in _FORMATS.items() if re.match(magic, start, re.DOTALL)]
    if named and named in fitting:
        return named
    if not start:
        raise InputError("The file is empty. Copy or export it again.")
    if start.startswith((b"version https://git-lfs", b"/annex/", b"../")):
        raise InputError("This is a git-lfs or git-annex pointer, not the recording. Fetch the file's content.")
    if header := _HEADER_OF.get(path.suffix.lower()):
        raise InputError(f"It cannot be read without its header, {path.stem}{header}. Put that beside it.")
    if len(fitting) == 1:
        ending = _FORMATS[fitting[0]][0][0]
        raise InputError(f"Its content is {fitting[0]}, which its name does not say. Rename it to end in {ending}.")
    if named:
        raise InputError(f"It does not begin as {named} files do, so it is damaged or misnamed. Export it again.")
    raise InputError(f"This is not a recording that can be read. Give a BIDS folder, or one of {_SUPPORTED}.")


def _read_signals(path: Path, settings: ChannelSettings) -> Signals:
    kind = _format_of(path)
    try:
        if kind == "XDF":
            from .xdf.reader import read_xdf

            return read_xdf(path, settings.stream)
        if kind == "g.Recorder HDF5":
            from .formats.grecorder import read_grecorder

            return read_grecorder(path)
        from .formats.mne_reader import read_with_mne

        return read_with_mne(path, kind)
    except (InputError, ImportError):
        raise
    except FileNotFoundError as error:
        detail = f"{error.filename} is missing." if error.filename else error
        raise InputError(
            f"Its signal or marker file is not there. {detail} Keep a recording's files together and unrenamed."
        ) from None
    except Exception as error:  # on a damaged file, the libraries raise whatever they happen to run into
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"This {kind} file is damaged or cut short ({detail}). Copy or export it again.") from None


def _recording(path: Path, signals: Signals, settings: ChannelSettings) -> Recording:
    raw, rate_hz = signals.raw, signals.rate_hz
    if raw.ndim != 2 or not raw.size:
        raise InputError("It has a header but no samples. Copy or export it again.")
    if len(raw) != len(signals.labels) or not 0 < rate_hz < math.inf:
        raise InputError(f"Its header is damaged: {len(signals.labels)} names for {len(raw)} channels at {rate_hz} Hz.")
    kinds = [kind_of(label, declared) for label, declared in zip(signals.labels, signals.types, strict=True)]
    counters = {i: "a counter or clock" for i, kind in enumerate(kinds) if kind == EEG and counts_upwards(raw[i])}
    layout = layout_of(signals.labels, signals.types, signals.units, settings, counters | signals.unusable)
    events: list[Event] = list(signals.events)
    for column, kind in enumerate(kinds):
        # FIF files keep each line of the trigger port as STI 001, STI 002, ... beside their sum.
        one_line = re.fullmatch(r"STI ?0(0\d|1[0-3])", signals.labels[column]) and kinds.count(TRIGGER) > 1
        if kind == TRIGGER and not signals.events_complete and not one_line:
            events += without_repeats(trigger_events(raw[column], rate_hz), events)
    if outside := sum(not 0 <= event.sample <= raw.shape[1] or bool(event.fault) for event in events):
        signals.notes.append(f"{outside} of the {len(events)} markers fall where there is no EEG.")
    return Recording(
        path=path,
        channels=layout.names,
        rate_hz=rate_hz,
        samples_uv=layout.microvolts(raw),
        events=tuple(sorted(events, key=lambda event: event.sample)),
        breaks=tuple(sorted({index for index in signals.breaks if 0 < index < raw.shape[1]})),
        left_out={**layout.left_out, **signals.unread},
        simulated=signals.simulated,
        eye_uv=layout.scaled(raw, list(layout.eyes.values())) if layout.eyes else None,
        eye_names=tuple(layout.eyes),
        notes=tuple(signals.notes),
        small_losses=tuple(signals.small_losses),
        timing=session_timing(path),
        started=signals.started and signals.started.replace(tzinfo=None),
    )
