"""Write recordings as BIDS-EEG, through MNE-BIDS."""

import glob
import json
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from ...base.errors import InputError
from ...base.files import home
from ..recording import Event, Recording
from .sidecars import BOUNDARY, SMALL_LOSS, TIMING_KEY, TRIAL_COLUMNS

SUBJECT_KEY = "DreamWalkingSubjectKey"


def write_bids(
    recordings: Sequence[Recording],
    root: Path,
    subject: str,
    session: str,
    line_hz: float,
    task: str = "imagery",
    bad: Collection[str] = (),
    facts: Sequence[Mapping[str, str]] = (),
) -> list[Path]:
    """Add one session to the data set at `root`, a run for each recording, and return the runs' .vhdr files.

    Only samples, channel names and markers are written: no date, host name, serial number or source path. Nothing
    that exists is replaced, and a failure leaves no part of the session behind. `facts` has each run's own entries
    for its eeg.json.
    """
    import mne
    import mne_bids

    for kind, label in (("subject", subject), ("session", session), ("task", task)):
        if not re.fullmatch(r"[A-Za-z0-9]+", label):
            raise InputError(f'"{label}" cannot be a BIDS {kind} label. Use only letters and digits.')
    if not recordings:
        raise InputError("There is no recording to export.")
    folder = Path(f"sub-{subject}", f"ses-{session}")
    if (root / folder).exists():
        raise InputError(f"{root / folder} already exists, and is never overwritten. Choose another folder or session.")
    with draft_for(root) as draft, mne.use_log_level("error"):
        for shared in root.glob("participants.*"):  # MNE-BIDS adds this subject to the others
            shutil.copyfile(shared, draft / shared.name)
        paths = []
        for run, (recording, known) in enumerate(
            zip(recordings, facts or [{}] * len(recordings), strict=True), start=1
        ):
            where = mne_bids.BIDSPath(subject, session, task, run=f"{run:02}", root=draft, datatype="eeg")
            paths.append(root / _write_run(recording, where, line_hz, bad, known).relative_to(draft))
        _publish(draft, root, folder)
    return paths


@contextmanager
def draft_for(root: Path) -> Iterator[Path]:
    """Yield a folder from which files can be moved into a data set, and delete what a killed export has left.

    It lies beside the data set, unless that is a whole drive or its parent is closed to us.
    """
    root = root.resolve()
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(home() / "export.lock", is_singleton=True):
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            place = root if root.is_mount() or not os.access(root.parent, os.W_OK) else root.parent
            prefix, of_format_1 = (
                f".{root.name}-draft-",
                {path.parent for path in root.glob(f".{'[a-z0-9_]' * 8}/sub-*/")},
            )
            for stale in {*place.glob(f"{glob.escape(prefix)}*/"), *of_format_1}:
                shutil.rmtree(stale)
            with tempfile.TemporaryDirectory(dir=place, prefix=prefix) as draft:
                yield Path(draft)
    except OSError as error:
        raise InputError(f"Cannot write to {root}: {error.strerror or error}. Choose another folder.") from None


def subject_key(file: Path) -> str | None:
    """Return whose recording an export's file is: "" if it is too old to say, and None if it is no export of ours."""
    with suppress(OSError, ValueError, TypeError):
        facts = {**json.loads(file.with_suffix(".json").read_bytes())}
        return facts.get(SUBJECT_KEY, "" if "Simulated" in facts else None)


def _write_run(
    recording: Recording, where: Any, line_hz: float, bad: Collection[str], known: Mapping[str, str]
) -> Path:
    import mne
    import mne_bids

    eyes = recording.eye_uv if recording.eye_uv is not None else recording.samples_uv[:0]
    eye_names = recording.eye_names or tuple(f"EOG{number + 1}" for number in range(len(eyes)))
    kinds: Any = ["eeg"] * len(recording.channels) + ["eog"] * len(eyes)
    info = mne.create_info([*recording.channels, *eye_names], recording.rate_hz, kinds)
    info["line_freq"] = line_hz
    volts = np.concatenate([recording.samples_uv, eyes], dtype=np.float64)
    volts *= 1e-6
    raw = mne.io.RawArray(volts, info)
    raw.info["bads"] = [name for name in recording.channels if name in bad]
    events = [event for event in recording.events if not event.fault and 0 <= event.sample < raw.n_times]
    events += [Event(BOUNDARY, index / recording.rate_hz, index) for index in recording.breaks]
    small = [index for index in recording.small_losses if index not in recording.breaks]
    events += [Event(SMALL_LOSS, index / recording.rate_hz, index) for index in small]
    # A tab, a line end or an opening quotation mark would break the table's row.
    names = [re.sub(r'[\t\r\n]|^"', " ", event.name) for event in events]
    extras = [{key: value for key in TRIAL_COLUMNS if (value := getattr(e, key)) is not None} for e in events]
    onsets_s = [event.sample / recording.rate_hz for event in events]
    raw.set_annotations(mne.Annotations(onsets_s, [event.duration_s for event in events], names, extras=extras))
    codes = {name: code for code, name in enumerate(sorted(set(names)), start=1)}
    written: Any = mne_bids.write_raw_bids(raw, where, event_id=codes or None, format="BrainVision", allow_preload=True)
    facts = {"Simulated": recording.simulated, "RecordingType": "discontinuous" if recording.breaks else "continuous"}
    facts |= {"Manufacturer": "n/a", **known}  # MNE-BIDS names the file format's maker
    timing = {TIMING_KEY: asdict(recording.timing)} if recording.timing else {}
    mne_bids.update_sidecar_json(written.copy().update(extension=".json"), facts | timing)
    return written.fpath


def _publish(draft: Path, root: Path, folder: Path) -> None:
    is_new_subject = not (root / folder.parent).exists()
    for file in list(draft.iterdir()):
        if file.is_file() and (not (root / file.name).exists() or (is_new_subject and file.name == "participants.tsv")):
            file.replace(root / file.name)
    moved = folder.parent if is_new_subject else folder
    (draft / moved).rename(root / moved)
