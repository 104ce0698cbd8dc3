"""Write recordings as BIDS-EEG, through MNE-BIDS."""

import glob
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from ...base.errors import InputError
from ...base.files import home
from ...base.spreadsheet import as_cell
from ..recording import Recording
from .sidecars import BOUNDARY, SMALL_LOSS, TIMING_KEY

SUBJECT_KEY = "DreamWalkingSubjectKey"
MEANINGS = {BOUNDARY: "Samples are missing here, or the clock jumped.", SMALL_LOSS: "15 to 100 ms were lost here."}
COLUMNS = {
    "concept": "The name of the concept that was cued or, without a cue, named afterwards.",
    "cue_s": "When the cue appeared, in seconds from the onset.",
    "block": "The block that the trial was planned in, from 0.",
    "vividness": "The participant's rating, from 1 (no image) to 5 (like seeing).",
}


@dataclass(frozen=True)
class Description:
    """What a data set says of itself. The name, the authors and the README count only in a new one."""

    name: str = "EEG"
    authors: Sequence[str] = ()
    readme: str = ""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """Of the markers, each by what it has up to any `/`, with or without that."""
    concept_of: Callable[[str], str | None] = lambda marker: None


def write_bids(
    recordings: Iterable[Recording],
    root: Path,
    subject: str,
    session: str,
    line_hz: float,
    task: str = "imagery",
    bad: Collection[str] = (),
    facts: Sequence[Mapping[str, str]] = (),
    description: Description = Description(),
    derive: Callable[[Path], None] = lambda draft: None,
) -> list[Path]:
    """Add one session to the data set at `root`, a run for each recording, and return the runs' .vhdr files.

    Only samples, channel names and markers are written: no date, host name, serial number or source path. Nothing
    that exists is replaced, and a failure leaves no part of the session behind. `facts` has each run's own entries
    for its eeg.json, by the time that the run is read. `derive` may then add to `derivatives` in the folder that it is
    given, and those files do replace the data set's.
    """
    import mne
    import mne_bids

    for kind, label in (("subject", subject), ("session", session), ("task", task)):
        if not re.fullmatch(r"[A-Za-z0-9]+", label):
            raise InputError(f'"{label}" cannot be a BIDS {kind} label. Use only letters and digits.')
    folder = Path(f"sub-{subject}", f"ses-{session}")
    if (root / folder).exists():
        raise InputError(f"{root / folder} already exists, and is never overwritten. Choose another folder or session.")
    with draft_for(root) as draft, mne.use_log_level("error"):
        for shared in root.glob("participants.*"):  # MNE-BIDS adds this subject to the others
            shutil.copyfile(shared, draft / shared.name)
        authors: Any = list(description.authors) or None
        mne_bids.make_dataset_description(path=draft, name=description.name, authors=authors)
        (draft / "README").write_text(description.readme, encoding="utf-8-sig")
        paths: list[Path] = []
        for recording in recordings:
            where = mne_bids.BIDSPath(subject, session, task, run=f"{len(paths) + 1:02}", root=draft, datatype="eeg")
            written = _write_run(recording, where, line_hz, bad, facts[len(paths)] if facts else {}, description)
            paths.append(root / written.relative_to(draft))
            del recording  # before the next is read
        if not paths:
            raise InputError("There is no recording to export.")
        derive(draft)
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
    recording: Recording,
    where: Any,
    line_hz: float,
    bad: Collection[str],
    known: Mapping[str, str],
    description: Description,
) -> Path:
    import mne
    import mne_bids

    from .to_mne import annotations_of, info_of

    info = info_of(recording, line_hz, bad)
    annotations = annotations_of(recording, lambda marker: as_cell(description.concept_of(marker)))
    codes = {str(name): code for code, name in enumerate(sorted(set(annotations.description)), start=1)}
    with tempfile.TemporaryDirectory(dir=where.root) as folder:
        markers = [(codes[each["description"]], round(each["onset"] * recording.rate_hz)) for each in annotations]
        header = _write_brainvision(Path(folder), recording, info.ch_names, markers)
        raw: Any = mne.io.read_raw_brainvision(header, eog=info.ch_names[len(recording.channels) :])
        raw.info["line_freq"], raw.info["bads"] = line_hz, info["bads"]
        written: Any = mne_bids.write_raw_bids(raw.set_annotations(annotations), where, event_id=codes or None)
    if codes:
        _explain_events(written.copy().update(suffix="events", extension=".json").fpath, codes, description)
    facts = {"Simulated": recording.simulated, "RecordingType": "discontinuous" if recording.breaks else "continuous"}
    facts |= {"Manufacturer": "n/a", **known}  # MNE-BIDS names the file format's maker
    timing = {TIMING_KEY: asdict(recording.timing)} if recording.timing else {}
    mne_bids.update_sidecar_json(written.copy().update(extension=".json"), facts | timing)
    return written.fpath


def _write_brainvision(
    folder: Path, recording: Recording, names: Sequence[str], markers: Sequence[tuple[int, int]]
) -> Path:
    """Write the microvolts as they are, a block at a time. pybv would hold several copies of all, and round them."""
    with (folder / "run.eeg").open("wb") as file:
        file.writelines(np.ascontiguousarray(block.T, "<f4").data for block in recording.blocks())
    common = "\n\n[Common Infos]\nCodepage=UTF-8\nDataFile=run.eeg\n"
    channels = (name.replace(",", r"\1") for name in names)
    (folder / "run.vhdr").write_text(
        f"Brain Vision Data Exchange Header File Version 1.0{common}MarkerFile=run.vmrk\nDataFormat=BINARY\n"
        f"DataOrientation=MULTIPLEXED\nNumberOfChannels={len(names)}\nSamplingInterval={1e6 / recording.rate_hz}\n\n"
        "[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32\n\n[Channel Infos]\n"
        + "".join(f"Ch{number}={name},,1,µV\n" for number, name in enumerate(channels, start=1)),
        encoding="utf-8",
    )
    (folder / "run.vmrk").write_text(
        f"Brain Vision Data Exchange Marker File, Version 1.0{common}\n[Marker Infos]\n"
        + "".join(
            f"Mk{number}=Stimulus,S{code:3},{at + 1},1,0\n" for number, (code, at) in enumerate(markers, start=1)
        ),
        encoding="utf-8",
    )
    return folder / "run.vhdr"


def _explain_events(path: Path, markers: Iterable[str], description: Description) -> None:
    columns, meanings = json.loads(path.read_text(encoding="utf-8-sig")), {**MEANINGS, **description.meanings}
    levels = {}
    for marker in markers:
        (kind, slash, _), concept = marker.partition("/"), description.concept_of(marker)
        meaning = meanings.get(kind + slash) or meanings.get(kind, "A marker.")
        levels[marker] = f"{meaning} The concept is {concept}." if concept else meaning
    columns["trial_type"] = {"Description": "What happened, and after a / the id of its concept.", "Levels": levels}
    heading = path.with_suffix(".tsv").read_text(encoding="utf-8-sig").partition("\n")[0].split()
    columns |= {name: {"Description": text} for name, text in COLUMNS.items() if name in heading}
    path.write_text(json.dumps(columns, indent=1), encoding="utf-8")


def _publish(draft: Path, root: Path, folder: Path) -> None:
    is_new_subject = not (root / folder.parent).exists()
    for file in list(draft.iterdir()):
        if file.is_file() and (not (root / file.name).exists() or (is_new_subject and file.name == "participants.tsv")):
            file.replace(root / file.name)
    moved = folder.parent if is_new_subject else folder
    (draft / moved).rename(root / moved)
    _move_in(draft / "derivatives", root / "derivatives")


def _move_in(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for path in list(source.iterdir()):
            _move_in(path, target / path.name)
    elif source.exists():
        source.replace(target)
