"""`dreamwalking participants`: who is stored, what they consented to, and erasing them."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from ..base.errors import InputError
from ..base.plurals import counted
from .options import Json

if TYPE_CHECKING:
    from ..session.store.participant import Participant
    from ..session.store.session import Session

participants = typer.Typer(help="List, describe or erase participants.", no_args_is_help=True)
Pseudonym = Annotated[str, typer.Argument(metavar="ID")]


@participants.command("list")
def list_them(as_json: Json = False) -> None:
    """List the participants and their sessions."""
    from ..base.files import home
    from ..session.store.participant import Participant

    people = [_facts(participant) for participant in Participant.everyone()]
    for folder in Participant.strays():
        print(f"{folder} is no participant's folder, and is ignored. Move or delete it.", file=sys.stderr)
    if as_json:
        print(json.dumps(people, indent=2))
        return
    print(f"{len(people)} participants in {home()}")
    for person in people:
        consents = "not entered" if person["consents"] is None else ", ".join(person["consents"]) or "none"
        vviq = f"; VVIQ {person['vviq']}" if person["vviq"] else ""
        print(f"\n{person['id']}: {person['calibrations']} calibrations; consent: {consents}{vviq}")
        for session in person["sessions"]:
            marks = [
                session["mode"],
                counted(session["trials"], "trial"),
                session["study"],
                "simulated" * session["simulated"],
            ]
            print(f"  {session['id']}  {', '.join(filter(None, marks))}")
        for problem in person["problems"]:
            print(f"  {problem}")


@participants.command("set")
def describe(
    pseudonym: Pseudonym,
    vviq: Annotated[int | None, typer.Option(min=16, max=160, help="Their imagery-vividness total.")] = None,
    consent: Annotated[
        str | None, typer.Option(metavar="LIST", help="All that they agree to, of recording,audio,sharing; or none.")
    ] = None,
) -> None:
    """Enter a participant's VVIQ score or consent. Export takes consent to sharing."""
    from ..session.store.participant import Consent, Participant

    changes: dict[str, object] = {"vviq": vviq} if vviq else {}
    if consent is not None:
        given = {word.strip().lower() for word in consent.split(",")}
        if given != {"none"} and not given <= set(get_args(Consent)):
            raise InputError(f"--consent takes some of {','.join(get_args(Consent))}, or none; not {consent}.")
        changes["consents"] = tuple(sorted(given - {"none"}))
    if not changes:
        raise InputError("Give --vviq, --consent, or both.")
    participant = Participant(pseudonym)
    with participant.claimed(to_record=False):
        participant.keep_profile(participant.profile().model_copy(update=changes))


@participants.command()
def erase(pseudonym: Pseudonym, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete a participant's sessions, calibrations, words and audio. It cannot be undone."""
    from ..session.store.participant import Participant

    participant = Participant(pseudonym)
    if participant.folder.is_dir():
        for other, folder in participant.borrowers():
            print(f"Calibration {folder.name} of {other.id} holds EEG of {pseudonym}, and goes too.")
        if not yes:
            sessions = len(participant.session_folders())
            typer.confirm(f"Erase {pseudonym} and their {sessions} sessions for good?", abort=True)
    participant.erase()
    print(f"{pseudonym} is erased. Exports, reports and backups made earlier are not.")
    for folder in Participant.strays():
        print(f"Nor is {folder}. If it is a copy of theirs, delete it.")


def _facts(participant: "Participant") -> dict[str, Any]:
    """What cannot be read is named among the problems, and hides nothing else."""
    from ..session.store.session import Session

    profile, sessions, problems = {"vviq": None, "consents": ()}, [], []
    try:
        profile = participant.profile().model_dump(exclude={"format"})
    except InputError as error:
        problems.append(str(error))
    for folder in participant.session_folders():
        try:
            sessions.append(_session_facts(Session(folder)))
        except InputError as error:
            problems.append(str(error))
    counts = {"calibrations": len(participant.calibration_numbers()), "sessions": sessions}
    return {"id": participant.id, **profile, **counts, "problems": list(dict.fromkeys(problems))}


def _session_facts(session: "Session") -> dict[str, Any]:
    return {
        "id": session.id,
        "mode": session.manifest.plan.mode,
        "trials": sum(t.accepted and not t.began.purpose.startswith("rest") for t in session.ledger().trials),
        "study": session.manifest.settings.study.name,
        "simulated": session.manifest.simulated,
    }
