"""Sessions as a BIDS data set, with a table of their trials."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..acquisition.formats.bids import write_bids
from ..base.errors import InputError
from ..base.files import atomic_write
from ..base.spreadsheet import table_text
from ..configs.settings import Settings
from ..retrieval.words import name_of
from .departures import departures_of
from .offline.replay import replay
from .recorded import session_runs
from .store.participant import Participant
from .store.session import Session
from .store.studies import members_of

TABLE = Path("derivatives", "dreamwalking", "trials.tsv")


def export_session(session: Session, root: Path, say: Callable[[str], None]) -> list[Path]:
    """Refused for someone whose consent is on record and does not cover sharing."""
    participant = Participant(session.manifest.participant)
    if not participant.profile().allows("sharing"):
        raise InputError(
            f"{participant.id} did not consent to sharing. If that has changed, enter it with `participants set`."
        )
    recordings = [run.recording for run in session_runs(session)]
    for note in (note for recording in recordings for note in recording.notes):
        say(f"{session.id}: {note}")
    mains_hz, bad = session.manifest.settings.amplifier.mains_hz, session.ledger().excluded
    return write_bids(recordings, root, _subject(participant.id), _number(session), mains_hz, bad=bad)


def export_study(study: Settings, root: Path, say: Callable[[str], None]) -> tuple[list[str], list[str]]:
    """Write everyone who consented to sharing. Return who was written, and who was left out."""
    if root.exists() and (root.is_file() or any(root.iterdir())):
        raise InputError(f"{root} is not an empty folder, and is never overwritten. Choose another.")
    members = members_of(study)
    willing = [member for member in members if "sharing" in (member.participant.profile().consents or ())]
    names = [member.participant.id for member in willing]
    if not willing:
        raise InputError("Nobody's consent to sharing is on record. Enter it with `participants set ID --consent`.")
    if len({_subject(name).lower() for name in names}) < len(names):
        raise InputError(f"Two of {', '.join(names)} differ only in case, - or _, which BIDS cannot tell apart.")
    rows = []
    for member in willing:
        for session in member.sessions:
            if session.ledger().trials:
                export_session(session, root, say)
                rows += _rows(session, member.participant, study)
    _write_table(root / TABLE, rows)
    return names, [member.participant.id for member in members if member not in willing]


def _subject(pseudonym: str) -> str:
    return re.sub(r"[-_]", "", pseudonym)


def _number(session: Session) -> str:
    """Sessions are numbered, since their names would give away the date."""
    folder = session.folder.resolve()
    return f"{1 + sum(path.parent.name < folder.name for path in folder.parent.glob('*/manifest.json')):02}"


def _rows(session: Session, participant: Participant, study: Settings) -> Iterator[dict[str, object]]:
    manifest = session.manifest
    # The log holds only the head of each ranking.
    replayed = replay(session, manifest.settings, ranking_length=None)
    rankings = {trial.now.trial: trial.now.ranking for trial in replayed}
    common: dict[str, object] = {
        "participant_id": f"sub-{_subject(participant.id)}",
        "session_id": f"ses-{_number(session)}",
    }
    about = {"vviq": participant.profile().vviq, "departs": bool(departures_of(session, study))}
    for trial in session.ledger().trials:
        if trial.began.purpose.startswith("rest"):
            continue
        ranking, decision = rankings.get(trial.number, ()), trial.decision
        yield {
            **common,
            "trial": trial.number,
            "condition": trial.began.purpose,
            "sham": trial.sham,
            "block": trial.began.block,
            "truth": trial.truth,
            "truth_name": trial.truth and name_of(trial.truth),
            "picture": trial.began.picture,
            "rank": ranking.index(trial.truth) + 1 if trial.truth in ranking else None,
            "candidates": len(ranking) or None,
            "guess": decision and decision.ranking[0],
            "confidence": decision and round(decision.confidence, 6),
            "shown": trial.guess and trial.guess.hypotheses[0].concept,
            "spoken": trial.word and trial.word.concept,
            "accepted": trial.word and trial.word.matches,
            "vividness": trial.vividness,
            "rejection": trial.rejected,
            "flags": " ".join(trial.measured.flags if trial.measured else ()) or None,
            **about,
            "simulated": manifest.simulated,
        }


def _write_table(path: Path, rows: Sequence[dict[str, object]]) -> None:
    cells = [rows[0].keys(), *(map(_cell, row.values()) for row in rows)] if rows else []
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        file.write(table_text(cells, "\t").encode())


def _cell(value: object) -> object:
    return "n/a" if value is None else str(value).lower() if isinstance(value, bool) else value
