"""Open a calibrated participant, and recordings, as the options ask."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from ..acquisition.recording import Recording
from ..base.errors import InputError
from ..configs.load import load_settings
from ..configs.settings import Settings
from ..retrieval.catalogue import Catalogue
from ..session.planning import session_to_resume
from ..session.recordings import recordings_at
from ..session.store.participant import Participant
from ..session.store.session import Session
from ..session.training.models import ModelBuilder, habits_of
from .options import settings_from
from .printing import say

CONNECTIONS = ("amplifier", "server")


def open_models(
    participant: Participant,
    catalogue: Path | None,
    config: Path | None,
    events: list[str] | None,
    study: Path | None = None,
) -> tuple[ModelBuilder, Settings]:
    calibration = participant.calibration()
    settings = settings_from(config, events, habits_of(calibration, load_settings()), study)
    return ModelBuilder(calibration, calibration.manifest.catalogue.open(catalogue)), settings


def resumed(
    participant: Participant, mode: Literal["calibration", "live"], folder: Path | None, config: Path | None
) -> tuple[Session, Settings, Catalogue]:
    """A session goes on as it began. Only the way to the amplifier and the server's address may change."""
    session = session_to_resume(participant, mode)
    catalogue, before = session.manifest.catalogue.open(folder), session.manifest.settings
    if catalogue.identity != session.manifest.catalogue.identity:
        raise InputError(f"{catalogue.path} is not the catalogue that {session.id} began with. Start a new session.")
    settings = load_settings(config, before)
    if changed := [name for name, value in settings if value != getattr(before, name) and name not in CONNECTIONS]:
        raise InputError(f"{config} changes [{changed[0]}] from what {session.id} began with. Start a new session.")
    return session, settings, catalogue


def read_aloud(paths: Sequence[Path], settings: Settings) -> Iterator[Recording]:
    """Read recordings, and tell the user what any of them has lost."""
    for recording in recordings_at(paths, settings):
        for note in recording.notes:
            say(f"{recording.path}: {note}")
        yield recording
