"""Who took part in a study."""

from dataclasses import dataclass

from ...acquisition.xdf.recovery import read_description
from ...base.errors import InputError
from ...base.files import home
from ...configs.settings import Settings
from .participant import Participant
from .session import Session


@dataclass(frozen=True)
class Member:
    participant: Participant
    sessions: tuple[Session, ...]


def members_of(study: Settings) -> tuple[list[Member], list[str]]:
    """Return everyone with a session of this study, and a sentence on each session that had to be left out.

    Simulated sessions count only where there is no real one.
    """
    found, problems = {participant: list[Session]() for participant in Participant.everyone()}, []
    for participant, sessions in found.items():
        for folder in participant.session_folders():
            try:
                if (session := Session(folder)).manifest.settings.study.name == study.study.name:
                    _check(session, participant)
                    sessions.append(session)
            except InputError as error:
                problems.append(f"A session of {participant.id} is left out: {error}")
    simulated = all(session.manifest.simulated for sessions in found.values() for session in sessions)
    members = [
        Member(participant, tuple(session for session in sessions if session.manifest.simulated == simulated))
        for participant, sessions in found.items()
    ]
    if members := [member for member in members if member.sessions]:
        return members, problems
    absence = f"No session in {home()} belongs to the study {study.study.name}."
    raise InputError(" ".join([absence, *(problems or ["Give --study to `calibrate` and `live`."])]))


def _check(session: Session, participant: Participant) -> None:
    if session.manifest.participant != participant.id:
        raise InputError(f"{session.folder} is a session of {session.manifest.participant}.")
    participant.profile()
    for part in {trial.began.onset.part for trial in session.ledger().trials if trial.measured}:
        read_description(session.eeg_path(part))
