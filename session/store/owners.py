"""Whose EEG a session, a file or an export is. An id alone does not say: two data folders can each have a P01."""

import re
from collections.abc import Iterable
from pathlib import Path

from ...acquisition.formats.bids import subject_key
from ...acquisition.readers import recording_files
from ...base.errors import InputError
from .participant import Participant
from .session import Session

HEAD_BYTES = 32_768
"""Enough of an XDF file to tell it from any other: its date, its stream, and the first samples."""


def owners_of(session: Session) -> list[Participant]:
    """Return the person's folder around the session and the one in the data folder, each if it is really theirs."""
    pseudonym = session.manifest.participant
    around = Participant(pseudonym, (session.folder / "../../..").resolve())
    return [each for each in (around, Participant(pseudonym)) if owns(each, session)]


def owns(participant: Participant, session: Session) -> bool:
    manifest, identity = session.manifest, participant.identity()
    if manifest.participant != participant.id:
        return False
    return manifest.key == identity.key if manifest.key else manifest.day in identity.unkeyed


def check_shareable(session: Session) -> None:
    """Consent is looked up now, never copied with a session, so that it can be withdrawn."""
    owners, simulated = owners_of(session), session.manifest.simulated
    if not owners and not simulated:
        raise InputError(
            f"{session.id} is apart from the folder of the person who sat for it, so their consent to sharing cannot "
            "be seen. Export it where it was recorded, or copy the participant's whole folder."
            + " If it is theirs, put it in their folder and enter their consent again."
            * (not session.manifest.key)
        )
    for owner in owners:
        if not simulated or owner.profile().consents is not None:
            owner.require("sharing")


def subject_of(pseudonym: str) -> str:
    """Return the BIDS label."""
    return re.sub(r"[-_]", "", pseudonym)


def check_own(participant: Participant, paths: Iterable[Path]) -> None:
    """Refuse another person's EEG, which their consent and `erase` would not reach in this participant's folder."""
    for path in paths:
        session = Session.find(path)
        for source in [session] if session else (_original(file) or file for file in recording_files(path)):
            if (
                whose := _recorded(source, participant)
                if isinstance(source, Session)
                else _exported(source, participant)
            ):
                raise InputError(
                    f"{path} holds the EEG of {whose}, and is not stored under {participant.id}. Give it with that "
                    "person's own --participant, or try this model on it with `replay --participant`."
                )


def _original(file: Path) -> Session | None:
    """Return the session that this file lies in, or was copied from."""
    if file.suffix.lower() != ".xdf":
        return None
    head, stored = (
        _head(file),
        (path for each in Participant.everyone() for path in each.folder.glob("sessions/*/*.xdf")),
    )
    return next(filter(None, map(Session.holding, [file, *(path for path in stored if _head(path) == head)])), None)


def _head(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(HEAD_BYTES)


def _recorded(session: Session, participant: Participant) -> str | None:
    """Under an id that has no session here yet, one from another computer is taken to be of that person."""
    if session.manifest.participant != participant.id:
        return session.manifest.participant
    for owner in owners_of(session):
        owner.require("recording")
    is_namesake = session.manifest.key and participant.session_folders() and not owns(participant, session)
    return f"another {participant.id}" if is_namesake else None


def _exported(file: Path, participant: Participant) -> str | None:
    """An export of someone who is not in this data folder was shared with their consent, and anyone may use it."""
    if (key := subject_key(file)) is None:
        return None
    named = [each for each in Participant.everyone() if file.name.startswith(f"sub-{subject_of(each.id)}_")]
    if key:
        owners = [each.id for each in Participant.everyone() if each.identity().key == key]
    else:
        owners = [each.id for each in named if each.session_folders()]
    return None if participant.id in owners else next(iter(owners), None)
