"""Open a calibrated participant, and recordings, as the options ask."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..acquisition.recording import Recording
from ..base.errors import InputError
from ..configs.load import load_settings
from ..configs.settings import Settings
from ..session.runtime.models import Models, habits_of
from ..session.runtime.recordings import recordings_at
from ..session.store.participant import Participant
from ..session.store.session import Session
from .options import settings_from
from .printing import say


def open_models(
    participant: Participant,
    catalogue: Path | None,
    config: Path | None,
    events: list[str] | None,
    study: Path | None = None,
) -> tuple[Models, Settings]:
    calibration = participant.calibration()
    settings = settings_from(config, events, habits_of(calibration, load_settings()), study)
    return Models(calibration, calibration.manifest.catalogue.open(catalogue)), settings


def resumed_models(participant: Participant, session: Session, folder: Path | None) -> Models:
    """A session goes on with the calibration and the catalogue that it began with."""
    catalogue, used = session.manifest.catalogue.open(folder), session.ledger().models
    if catalogue.identity != session.manifest.catalogue.identity:
        raise InputError(f"{catalogue.path} is not the catalogue that {session.id} began with. Start a new session.")
    return Models(participant.calibration(used[0].lineage.calibration if used else None), catalogue)


def read_aloud(paths: Sequence[Path], settings: Settings) -> Iterator[Recording]:
    """Read recordings, and tell the user what any of them has lost."""
    for recording in recordings_at(paths, settings):
        for note in recording.notes:
            say(f"{recording.path}: {note}")
        yield recording
