"""Open a calibrated participant as the options ask."""

from pathlib import Path

from ..configs.load import load_settings
from ..configs.settings import Settings
from ..session.runtime.models import Models, habits_of
from ..session.store.participant import Participant
from .options import settings_from


def open_models(
    participant: Participant, catalogue: Path | None, config: Path | None, events: list[str] | None
) -> tuple[Models, Settings]:
    calibration = participant.calibration()
    settings = settings_from(config, events, habits_of(calibration, load_settings()))
    return Models(calibration, calibration.manifest.catalogue.open(catalogue)), settings
