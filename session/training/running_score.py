"""A calibration's score while it is being recorded. `look` runs in a job process."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ...decoder.model import HeldOut
from ..store.calibration import Objection
from ..store.participant import Participant
from ..store.session import Session
from .calibrating import CalibrationData
from .stopping import StoppingRule

TOO_SOON = "The trials were stopped before there were enough to be sure of a signal. Record more blocks."


@dataclass(frozen=True)
class Look:
    scores: tuple[HeldOut, ...] = ()
    enough: bool = False

    @property
    def doubt(self) -> Objection | None:
        """What stands against `ready` if the trials stop here. An operator who watches the score can stop on luck."""
        return None if self.enough else Objection(reason=TOO_SOON)


def look(folder: Path, blocks: int | None = None) -> Look:
    """Read back the session, or its first `blocks`. They are enough if the rule is met and the controls agree."""
    session, rule = Session(folder), _rule(folder)
    participant = Participant(session.manifest.participant)
    data = CalibrationData.of_session(participant, session, session.manifest.catalogue.open(), blocks)
    rule.follow(*data.fitter(participant))
    return Look(tuple(rule.scores), bool(rule.met and rule.model and data.objection_to(rule.model) is None))


@lru_cache(maxsize=1)
def _rule(_folder: Path) -> StoppingRule:
    """It is kept from one look to the next, so that each costs one fit."""
    return StoppingRule()
