"""Write a session or a study as a BIDS data set."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ...acquisition.channels.layout import layout_for
from ...acquisition.formats.bids import SUBJECT_KEY, Description, draft_for, subject_key, write_bids
from ...acquisition.recording import Recording
from ...acquisition.xdf.recovery import read_description
from ...base.errors import InputError
from ...configs.settings import Settings
from ..departures import departures_of
from ..recorded import MEANINGS, concept_in, session_runs
from ..store.owners import check_shareable, owners_of, subject_of
from ..store.participant import Participant
from ..store.session import Session
from ..store.studies import Member, members_of
from .derived import STUDY, Enrolled, ExportedStudy, keep_catalogue, keep_table, table_with
from .summary import SessionSummary, shareable, summary_path
from .table import COLUMNS, Place, places_in, rows_of

README = """EEG of people who imagined objects, recorded with DreamWalking.

Each events.json explains the events. derivatives/dreamwalking holds a table of all trials, which trials.json explains,
each session's settings, and the vectors of the concepts, without their pictures.

With DreamWalking installed, `dreamwalking evaluate FOLDER` analyses a study's export again, and
`dreamwalking evaluate FOLDER/sub-ID` one person's sessions. Neither needs anything else.
"""


def export_session(
    session: Session,
    root: Path,
    say: Callable[[str], None],
    catalogue_folder: Path | None = None,
    study: Settings | None = None,
) -> list[Path]:
    """It takes the person's consent to sharing, and never joins another person's subject."""
    check_shareable(session)
    manifest, owner, summary = session.manifest, next(iter(owners_of(session)), None), SessionSummary.of(session)
    key, planned = owner.identity().key if owner else manifest.key or "", study or manifest.settings
    _check_subject(root, manifest.participant, key)
    subject, number = subject_of(manifest.participant), f"{summary.number:02}"
    folders, places, lost = (f"sub-{subject}", f"ses-{number}"), dict[int, Place](), Counter[str]()
    about = {
        **dict(zip(("participant_id", "session_id"), folders, strict=True)),
        "vviq": owner and owner.profile().vviq,
        "departs": bool(departures_of(session, planned)) if planned.study.name else None,
        "simulated": manifest.simulated,
    }

    def recordings() -> Iterator[Recording]:
        """One at a time, since each holds its file's samples."""
        for run in session_runs(session, samples=False):
            places.update(places_in(run, 1 + len(facts)))
            lost.update(trial.epoch.fault for trial in run.trials if trial.task and trial.epoch.fault)
            facts.append(_equipment(run.path, manifest.settings) | _task(manifest.settings) | {SUBJECT_KEY: key})
            for note in run.notes:
                say(f"{session.id}: {note}")
            yield run.streamed()
            del run

    def keep_derived(draft: Path) -> None:
        table = table_with(root, [row | about for row in rows_of(session, places)], COLUMNS)
        (path := summary_path(draft, *folders)).parent.mkdir(parents=True, exist_ok=True)
        kept = {"rejected": dict(lost + Counter(summary.rejected)), "runs": len(facts)}
        try:
            catalogue = manifest.catalogue.open(catalogue_folder)
        except InputError as error:
            say(f"{session.id}: {error} Without it, the export cannot give zero-shot or retrieval scores.")
        else:
            keep_catalogue(catalogue, root, draft)
            kept["catalogue"] = summary.catalogue.model_copy(update={"identity": catalogue.identity})
        summary.model_copy(update=kept).save(path)
        keep_table(draft, table, COLUMNS)

    facts: list[dict[str, str]] = []
    concept_of = partial(concept_in, catalogue=manifest.catalogue)
    told = Description(
        planned.study.name or "DreamWalking sessions", planned.study.authors, README, MEANINGS, concept_of
    )
    options = {"bad": session.ledger().excluded, "facts": facts, "description": told, "derive": keep_derived}
    return write_bids(recordings(), root, subject, number, manifest.settings.amplifier.mains_hz, **options)


def export_study(
    study: Settings, root: Path, say: Callable[[str], None], catalogue_folder: Path | None = None
) -> tuple[list[str], list[str]]:
    """Write everyone who consented to sharing. Return who was written, and who was left out."""
    if root.exists() and (root.is_file() or any(root.glob("[!.]*"))):
        raise InputError(f"{root} is not an empty folder, and is never overwritten. Choose another.")
    (members, problems), people, unwilling = members_of(study), list[Enrolled](), dict[str, None]()
    with draft_for(root) as draft:
        for member in members:
            pseudonym, folders = member.participant.id, []
            for session in member.sessions:
                try:
                    check_shareable(session)
                except InputError:
                    unwilling[pseudonym] = None
                    continue
                if session.ledger().trials:
                    _check_subject(draft / "whole", pseudonym, member.participant.identity().key)
                    try:
                        header, *_ = export_session(session, draft / "whole", say, catalogue_folder, study)
                        folders.append(header.parents[1].relative_to(draft / "whole").as_posix())
                    except InputError as error:
                        if isinstance(error.__context__, OSError):  # a full disk would lose every later session too
                            raise
                        problems.append(f"A session of {pseudonym} is left out: {error}")
            people += [enrolled(member, study).model_copy(update={"sessions": tuple(folders)})] if folders else []
        for problem in problems:
            say(problem)
        if not people:
            raise InputError("Nobody has both trials and consent to sharing. Enter it with `participants set`.")
        ExportedStudy(settings=shareable(study), people=tuple(people), withheld=len(unwilling)).save(
            draft / "whole" / STUDY
        )
        for path in list((draft / "whole").iterdir()):
            path.rename(root / path.name)
    return [person.participant for person in people], list(unwilling)


def enrolled(member: Member, study: Settings) -> Enrolled:
    return Enrolled(
        participant=member.participant.id,
        vviq=member.participant.profile().vviq,
        departures=tuple(
            f"Session {number} ({session.manifest.plan.mode}): {departure}"
            for number, session in enumerate(member.sessions, start=1)
            for departure in departures_of(session, study)
        ),
        catalogues=tuple(session.manifest.catalogue.identity for session in member.sessions),
        sessions=tuple(str(session.folder) for session in member.sessions),
    )


def _task(settings: Settings) -> dict[str, str]:
    session, calibration, (start_s, stop_s) = settings.session, settings.calibration, settings.decoder.window_s
    return {
        "TaskDescription": f"In a trial with a cue, a word shows for {calibration.cue_s:g} s, and a blank of "
        f"{calibration.gap_s[0]:g} to {calibration.gap_s[1]:g} s follows. On a press, all goes dark for "
        f"{session.blackout_s:g} s while the person imagines the object with their eyes {session.eyes}. "
        f"{start_s:g} to {stop_s:g} s of that are decoded. In a live session "
        "they then see the guess, and name the object."
    }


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
