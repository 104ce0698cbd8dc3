"""Who took part in a study."""

from dataclasses import dataclass

from ...base.errors import InputError
from ...base.files import home
from ...configs.settings import Settings
from .participant import Participant
from .session import Session


@dataclass(frozen=True)
class Member:
    participant: Participant
    sessions: tuple[Session, ...]


def members_of(study: Settings) -> list[Member]:
    """Return everyone with a session of this study. Simulated sessions count only where there is no real one."""
    found = {
        participant: [
            session
            for session in map(Session, participant.session_folders())
            if session.manifest.settings.study.name == study.study.name
        ]
        for participant in Participant.everyone()
    }
    simulated = all(session.manifest.simulated for sessions in found.values() for session in sessions)
    members = [
        Member(participant, tuple(session for session in sessions if session.manifest.simulated == simulated))
        for participant, sessions in found.items()
    ]
    if members := [member for member in members if member.sessions]:
        return members
    raise InputError(
        f"No session in {home()} belongs to the study {study.study.name}. Give --study to `calibrate` and `live`."
    )
