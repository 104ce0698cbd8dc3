"""A calibration's score while it is being recorded. `look` runs in a job process."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ...decoder.model import HeldOut
from ..store.participant import Participant
from ..store.session import Session
from .calibrating import CalibrationData
from .stopping import StoppingRule


@dataclass(frozen=True)
class Look:
    scores: tuple[HeldOut, ...] = ()
    enough: bool = False


def look(folder: Path, blocks: int) -> Look:
    """Read back the session's first `blocks` blocks. It is enough if a fit of just those would be called ready."""
    session, rule = Session(folder), _rule(folder)
    participant = Participant(session.manifest.participant)
    data = CalibrationData.of_session(participant, session, session.manifest.catalogue.open(), blocks)
    rule.follow(*data.fitter(participant))
    return Look(tuple(rule.scores), bool(rule.met and rule.model and data.objection_to(rule.model) is None))


@lru_cache(maxsize=1)
def _rule(_folder: Path) -> StoppingRule:
    """It is kept from one look to the next, so that each costs one fit."""
    return StoppingRule()
