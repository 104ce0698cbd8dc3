"""What the console is told of stored participants. A damaged file costs only its own row."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ..base.errors import InputError
from ..decoder.model import Model
from ..protocol.day import CalibrationResult, CheckRow, PersonRow, SessionRow
from ..protocol.status import NoteRow
from ..retrieval.catalogue import Catalogue
from ..session.engine.engine import Engine
from ..session.engine.events import Fitted, Opened
from ..session.live.calibration_runner import alpha_finding
from ..session.results import held_out_accuracy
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
    fitted = {source for calibration in _calibrations(participant) for source in calibration.manifest.sources}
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


def result_of(calibration: Calibration, model: Model, catalogue: Catalogue) -> CalibrationResult:
    score, sessions = model.score, sessions_of(calibration)
    trials = [trial for session in sessions for trial in session.ledger().trials]
    ratios = [trial.measured.alpha_ratio for trial in trials if trial.measured and trial.measured.alpha_ratio]
    sees, finding = alpha_finding(ratios[-1]) if ratios else (False, "")
    rejected = [trial.rejected for trial in trials if trial.rejected]
    remarks = [f"Trials not used: {len(rejected)}. {' '.join(dict.fromkeys(rejected))}"] * bool(rejected)
    remarks += [f"Channels left out: {', '.join(model.excluded)}."] * bool(model.excluded)
    return CalibrationResult(
        advice=score.advice,
        reason=score.reason,
        score=held_out_accuracy(score),
        anchors=tuple(catalogue.name(anchor) for anchor in model.anchors if anchor in catalogue.ids),
        alpha=CheckRow(name="alpha", status="ok" if sees else "note", detail=finding) if ratios else None,
        remarks=tuple(remarks),
        simulated=calibration.manifest.simulated,
        aligned=is_today(model.day),
    )


def sessions_of(calibration: Calibration) -> list[Session]:
    """Return the sessions that it was fitted from, oldest first."""
    folders = (calibration.folder.parents[1] / "sessions" / Path(name).name for name in calibration.manifest.sources)
    return [session for folder in sorted(folders) if folder.is_dir() and (session := Session.find(folder))]


def _calibrations(participant: Participant) -> list[Calibration]:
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
