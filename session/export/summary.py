"""What an evaluation reads of a session beside its EEG. An export keeps it, so it has no date, path or spoken text."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Literal, Self

from ...acquisition.formats.sidecars import is_export
from ...acquisition.readers import recording_files
from ...configs.settings import Settings
from ..engine.events import Decision
from ..engine.ledger import Trial
from ..engine.record import Record
from ..recorded import recorded_parts
from ..store.days import start_of
from ..store.documents import CatalogueReference, Document
from ..store.owners import owners_of
from ..store.session import Session

DERIVED = Path("derivatives", "dreamwalking")
"""Where an export keeps what BIDS has no place for."""
SHARED = {
    "session": {"blackout_s", "eyes", "retries", "hypotheses", "kind_probability"},
    "speech": {"language"},
    **dict.fromkeys(("study", "calibration", "decoder", "adaptation"), True),
}
FIRST_DAY = datetime(1900, 1, 1)


class DecodedTrial(Record):
    truth: str | None
    cued: bool
    first_attempt: bool
    sham: bool
    accepted: bool | None
    """Whether the word made the cloud solid. None without a word."""
    decision: Decision

    @classmethod
    def of(cls, trial: Trial, decision: Decision) -> Self:
        return cls(
            truth=trial.truth,
            cued=bool(trial.began.cue),
            first_attempt=trial.first_attempt,
            sham=trial.sham,
            accepted=trial.word and trial.word.matches,
            decision=decision,
        )


class SessionSummary(Document):
    mode: Literal["calibration", "live"]
    number: int
    """Its place among the person's sessions, from 1."""
    started: datetime
    """A made-up time, which keeps only the gaps of under a day between the person's sessions."""
    runs: int
    catalogue: CatalogueReference
    settings: Settings
    """Those that concern what the participant met and how it was decoded. The rest are the defaults."""
    rejected: dict[str, int]
    """How many trials with a cue were rejected, by reason."""
    decoded: tuple[DecodedTrial, ...]

    @classmethod
    def of(cls, session: Session) -> Self:
        manifest, trials, starts = session.manifest, session.ledger().trials, _starts_up_to(session)
        cued = (trial for trial in trials if trial.began.cue and trial.began.purpose != "practice")
        gaps = (min(later - earlier, timedelta(days=1)) for earlier, later in pairwise(starts))
        return cls(
            mode=manifest.plan.mode,
            number=len(starts),
            started=sum(gaps, start=FIRST_DAY),  # pyright: ignore[reportArgumentType, reportCallIssue]
            runs=len(recorded_parts(session)),
            catalogue=manifest.catalogue.model_copy(update={"folder": None}),
            settings=shareable(manifest.settings),
            rejected=Counter(trial.rejected for trial in cued if trial.rejected),
            decoded=tuple(DecodedTrial.of(trial, trial.decision) for trial in trials if trial.decision),
        )


def shareable(settings: Settings) -> Settings:
    """Leave out whatever can name a computer, a device, a folder or another participant."""
    return Settings.model_validate(settings.model_dump(include=SHARED, exclude={"calibration": {"start_from"}}))


def summary_path(root: Path, subject: str, session: str) -> Path:
    """Take the names of an export's folders, such as `sub-P01` and `ses-01`."""
    return root / DERIVED / subject / f"{subject}_{session}_summary.json"


def summary_beside(file: Path) -> Path | None:
    """Return where an export keeps the summary of this recording's session, if it does."""
    folders = file.absolute().parents
    if len(folders) > 3 and (path := summary_path(folders[3], folders[2].name, folders[1].name)).is_file():
        return path if is_export(file) else None
    return None


def summaries_of(paths: Sequence[Path]) -> list[SessionSummary]:
    """Return those of the sessions, and of the exported sessions whose runs are all there."""
    sessions = {path: Session.find(path) for path in paths}
    files = (file for path, session in sessions.items() if not session for file in recording_files(path))
    runs = Counter(filter(None, map(summary_beside, files)))
    exported = (summary for path, count in runs.items() if (summary := SessionSummary.load(path)).runs <= count)
    return [*(SessionSummary.of(session) for session in sessions.values() if session), *exported]


def _starts_up_to(session: Session) -> list[datetime]:
    owner = next(iter(owners_of(session)), None)
    folders = owner.session_folders() if owner else [path.parent for path in session.folder.glob("../*/manifest.json")]
    earlier = sorted(
        folder.name for folder in folders if folder.name < session.id and folder.name != session.folder.name
    )
    return [start_of(name) or FIRST_DAY for name in (*earlier, session.id)]
