"""What the console is told of stored participants. A damaged file costs only its own row."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ..base.errors import InputError
from ..protocol.day import PersonRow, SessionRow
from ..protocol.status import NoteRow
from ..session.engine.engine import Engine
from ..session.engine.events import Fitted, Opened
from ..session.store.calibration import Calibration
from ..session.store.days import is_today
from ..session.store.participant import Participant
from ..session.store.session import Session


def person_row(participant: Participant) -> PersonRow:
    consents, problem = (), None
    try:
        consents = participant.profile().consents or ()
    except InputError as error:
        problem = str(error)
    sessions, calibrated = len(participant.session_folders()), bool(participant.calibration_numbers())
    return PersonRow(id=participant.id, consents=consents, sessions=sessions, calibrated=calibrated, problem=problem)


def session_rows(participant: Participant) -> tuple[SessionRow, ...]:
    rows, folders = [], participant.session_folders()
    fitted = {source for calibration in calibrations_of(participant) for source in calibration.manifest.sources}
    for folder in reversed(folders):
        with suppress(InputError):
            session = Session(folder)
            rows.append(_row(session, latest=folder == folders[-1], fitted=session.id in fitted))
    return tuple(rows)


def interrupted() -> tuple[SessionRow, ...]:
    """Return today's sessions that neither their agenda nor the operator ended."""
    rows = []
    for participant in Participant.everyone():
        for folder in participant.session_folders()[-1:]:
            with suppress(InputError):
                if is_today((session := Session(folder)).manifest.day) and engine_of(session).phase != "finished":
                    with participant.locked():  # or it is still running, in another program
                        rows.append(_row(session, latest=True, fitted=False))
    return tuple(row for row in rows if row.resumable)


def engine_of(session: Session) -> Engine:
    engine = Engine(session.manifest.plan, session.manifest.settings)
    engine.restore(session.events())
    return engine


def sessions_of(calibration: Calibration) -> list[Session]:
    """Return the sessions that it was fitted from, oldest first."""
    folders = (calibration.folder.parents[1] / "sessions" / Path(name).name for name in calibration.manifest.sources)
    return [session for folder in sorted(folders) if folder.is_dir() and (session := Session.find(folder))]


def calibrations_of(participant: Participant) -> list[Calibration]:
    """Return those that can be read, oldest first."""
    found = []
    for number in participant.calibration_numbers():
        with suppress(InputError):
            found.append(participant.calibration(number))
    return found


def _row(session: Session, latest: bool, fitted: bool) -> SessionRow:
    manifest, events, engine = session.manifest, session.events(), engine_of(session)
    plan, ledger = manifest.plan, engine.ledger
    trials = sum(trial.accepted and not trial.began.purpose.startswith(("rest", "practice")) for trial in ledger.trials)
    if plan.mode == "calibration":
        over = fitted or any(isinstance(event, Fitted) for event in events)
    else:
        over = bool(plan.trials) and not engine.agenda
    opened = next((event.at for event in events if isinstance(event, Opened)), None)
    return SessionRow(
        id=session.id,
        participant=manifest.participant,
        mode=plan.mode,
        began=f"{datetime.fromisoformat(opened):%Y-%m-%d %H:%M}" if opened else "",
        trials=trials,
        study=manifest.settings.study.name,
        simulated=manifest.simulated,
        resumable=latest and is_today(manifest.day) and not over,
        unfitted=plan.mode == "calibration" and bool(trials) and not fitted,
        notes=tuple(NoteRow(at=note.at, text=note.text) for note in ledger.notes),
    )
