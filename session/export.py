"""Sessions as a BIDS data set, with a table of their trials."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..acquisition.channels.layout import layout_for
from ..acquisition.formats.bids import SUBJECT_KEY, draft_for, subject_key, write_bids
from ..acquisition.xdf.recovery import read_description
from ..base.errors import InputError
from ..base.files import atomic_write
from ..base.spreadsheet import table_text
from ..configs.settings import Settings
from ..retrieval.words import name_of
from .departures import departures_of
from .offline.replay import replay
from .recorded import session_runs
from .store.owners import check_shareable, owners_of, subject_of
from .store.participant import Participant
from .store.session import Session
from .store.studies import members_of

TABLE = Path("derivatives", "dreamwalking", "trials.tsv")


def export_session(session: Session, root: Path, say: Callable[[str], None]) -> list[Path]:
    """It takes the person's consent to sharing, and never joins another person's subject."""
    check_shareable(session)
    manifest, owner = session.manifest, next(iter(owners_of(session)), None)
    key = owner.identity().key if owner else manifest.key or ""
    _check_subject(root, manifest.participant, key)
    recordings = [run.recording for run in session_runs(session)]
    for note in (note for recording in recordings for note in recording.notes):
        say(f"{session.id}: {note}")
    facts = [_equipment(recording.path, manifest.settings) | {SUBJECT_KEY: key} for recording in recordings]
    labels, mains_hz = (subject_of(manifest.participant), _number(session)), manifest.settings.amplifier.mains_hz
    return write_bids(recordings, root, *labels, mains_hz, bad=session.ledger().excluded, facts=facts)


def export_study(study: Settings, root: Path, say: Callable[[str], None]) -> tuple[list[str], list[str]]:
    """Write everyone who consented to sharing. Return who was written, and who was left out."""
    if root.exists() and (root.is_file() or any(root.glob("[!.]*"))):
        raise InputError(f"{root} is not an empty folder, and is never overwritten. Choose another.")
    (members, problems), rows, names, unwilling = members_of(study), [], dict[str, None](), dict[str, None]()
    with draft_for(root) as draft:
        for participant, session in ((member.participant, each) for member in members for each in member.sessions):
            try:
                check_shareable(session)
            except InputError:
                unwilling[participant.id] = None
                continue
            try:
                found = list(_rows(session, participant, study))
            except InputError as error:
                problems.append(f"A session of {participant.id} is left out: {error}")
                continue
            if session.ledger().trials:
                export_session(session, draft / "whole", say)
                rows, names[participant.id] = rows + found, None
        for problem in problems:
            say(problem)
        if not names:
            raise InputError("Nobody has both trials and consent to sharing. Enter it with `participants set`.")
        _write_table(draft / "whole" / TABLE, rows)
        for path in list((draft / "whole").iterdir()):
            path.rename(root / path.name)
    return list(names), list(unwilling)


def _check_subject(root: Path, pseudonym: str, key: str) -> None:
    """BIDS tells neither P01 from P-01 nor, on most disks, from p01. Without a key, only a lone id is trusted."""
    label = subject_of(pseudonym)
    alike = [each for each in Participant.everyone() if subject_of(each.id).lower() == label.lower()]
    for folder in (path for path in root.glob("sub-*/") if path.name.lower() == f"sub-{label}".lower()):
        keys = set(filter(None, map(subject_key, folder.rglob("*_eeg.json"))))
        is_theirs = keys == {key} if keys and key else all(each.id == pseudonym for each in alike)
        if folder.name != f"sub-{label}" or not is_theirs:
            raise InputError(
                f"{folder.name} of this data set may be another person than {pseudonym}: BIDS cannot tell apart ids "
                "that are the same but for case, - or _. Export one of them to another folder."
            )


def _equipment(path: Path, settings: Settings) -> dict[str, str]:
    """The samples are exported as the session used them, so a re-reference overrules the amplifier's own."""
    stream, amplifier, wanted = read_description(path), settings.amplifier, ", ".join(settings.channels.reference)
    applied = wanted if layout_for(stream, settings.channels).reference else ""
    maker = amplifier.manufacturer or stream.manufacturer or "g.tec" * (amplifier.backend == "gtec")
    reference = applied or amplifier.wired_reference or wanted or stream.reference
    return {"Manufacturer": maker or "n/a", "EEGReference": reference or "n/a"}


def _number(session: Session) -> str:
    """Sessions are numbered, since their names would give away the date."""
    owner = next(iter(owners_of(session)), None)
    folders = owner.session_folders() if owner else [path.parent for path in session.folder.glob("../*/manifest.json")]
    return f"{1 + sum(folder.name < session.id and folder.name != session.folder.name for folder in folders):02}"


def _rows(session: Session, participant: Participant, study: Settings) -> Iterator[dict[str, object]]:
    manifest = session.manifest
    # The log holds only the head of each ranking.
    replayed = replay(session, manifest.settings, ranking_length=None)
    rankings = {trial.now.trial: trial.now.ranking for trial in replayed}
    common: dict[str, object] = {
        "participant_id": f"sub-{subject_of(participant.id)}",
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
