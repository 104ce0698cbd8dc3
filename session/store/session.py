"""A session's folder: the manifest, the log, one XDF file for each time that it was opened, and its models."""

import glob
import re
import wave
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.errors import InputError
from ...base.files import atomic_write, home
from ...configs.settings import Settings
from ...decoder.model import Model
from ..engine.events import Event
from ..engine.ledger import Ledger
from ..engine.plan import Plan
from .days import day_at
from .documents import CatalogueReference, Document
from .log import LogWriter, read_log
from .participant import Participant, refuse_erased

if TYPE_CHECKING:
    import mne
    import pandas

MANIFEST, LOG = "manifest.json", "log.jsonl"


class SessionManifest(Document):
    version: str
    participant: str
    simulated: bool
    channels: tuple[str, ...]
    """Those that the model reads, in its order."""
    catalogue: CatalogueReference
    model: str | None
    """The identity of the starting model. A calibration has none."""
    settings: Settings
    plan: Plan
    day: str = ""
    key: str | None = None
    """That of the participant's identity. None in format 1."""


class Session:
    def __init__(self, folder: Path) -> None:
        refuse_erased(folder)
        self.folder = folder
        self.manifest = SessionManifest.load(folder / MANIFEST)
        self.id = f"{self.manifest.participant}-{self.manifest.day}"

    @staticmethod
    def create(participant: Participant, manifest: SessionManifest) -> "Session":
        """Make a new folder, named after the participant and the first free second from now."""
        participant.require("recording")
        parent = participant.folder / "sessions"
        parent.mkdir(mode=0o700, exist_ok=True)
        days = (day_at(datetime.now() + timedelta(seconds=seconds)) for seconds in count())
        day = next(day for day in days if not (parent / f"{participant.id}-{day}").exists())
        folder = parent / f"{participant.id}-{day}"
        folder.mkdir(mode=0o700)
        (folder / LOG).touch(mode=0o600)
        manifest.model_copy(update={"day": day, "key": participant.kept_identity().key}).save(folder / MANIFEST)
        return Session(folder)

    @staticmethod
    def find(name: Path) -> "Session | None":
        """Return the session with this folder or id, or None if `name` is something else."""
        refuse_erased(name)
        if (name / MANIFEST).is_file() and (name / LOG).is_file():
            return Session(name)
        pattern, owner = f"sessions/{glob.escape(name.name)}/{MANIFEST}", name.name.rsplit("-", 2)[0]
        people = [] if name.exists() else sorted(Participant.everyone(), key=lambda each: each.id != owner)
        return next((Session(path.parent) for each in people for path in each.folder.glob(pattern)), None)

    @staticmethod
    def holding(file: Path) -> "Session | None":
        """Return the session whose folder this XDF file lies in."""
        return Session.find(file.resolve().parent) if file.match("eeg-*.xdf") and file.is_file() else None

    @staticmethod
    def open(name: Path | str) -> "Session":
        if session := Session.find(Path(name)):
            return session
        raise InputError(f"{name} is neither a session's folder nor the id of a session in {home()}.")

    def events(self) -> list[Event]:
        return read_log(self.folder / LOG)

    def ledger(self) -> Ledger:
        return Ledger(self.events())

    def raw(self) -> "mne.io.BaseRaw":
        """Return all the EEG and EOG in volts, with every trial as an annotation. Its reference and lags apply."""
        from ..export.analysis import raw_of

        return raw_of(self)

    def epochs(self, window_s: tuple[float, float] | None = None) -> "mne.Epochs":
        """Return each usable trial in the session's window, or in this one, with its row of `table` as metadata."""
        from ..export.analysis import epochs_of

        return epochs_of(self, window_s)

    def table(self) -> "pandas.DataFrame":
        """Return a row for each trial, rejected ones too."""
        from ..export.analysis import table_of

        return table_of(self)

    def log_writer(self) -> LogWriter:
        return LogWriter(self.folder / LOG)

    def eeg_path(self, part: int) -> Path:
        return self.folder / f"eeg-{part}.xdf"

    def parts(self) -> list[int]:
        matches = (re.fullmatch(r"eeg-([1-9][0-9]*)\.xdf", path.name) for path in self.folder.iterdir())
        return sorted(int(match[1]) for match in matches if match)

    def model(self, identity: str) -> Model:
        return Model.load(self.folder / f"model-{identity}.npz")

    def keep_model(self, model: Model) -> None:
        if not (path := self.folder / f"model-{model.identity}.npz").exists():
            model.save(path)

    def keep_audio(self, trial: int, pcm: bytes, rate_hz: int) -> None:
        paths = (self.folder / f"audio-{trial}-{attempt}.wav" for attempt in count(1))
        with atomic_write(next(path for path in paths if not path.exists())) as file, wave.open(file, "wb") as sound:
            sound.setparams((1, 2, rate_hz, 0, "NONE", ""))
            sound.writeframes(pcm)
