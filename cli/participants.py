"""`dreamwalking participants`: who is stored, what they consented to, and erasing them."""

import json
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from ..base.errors import InputError
from .options import Json

if TYPE_CHECKING:
    from ..session.store.participant import Participant

participants = typer.Typer(help="List, describe or erase participants.", no_args_is_help=True)
Pseudonym = Annotated[str, typer.Argument(metavar="ID")]


@participants.command("list")
def list_them(as_json: Json = False) -> None:
    """List the participants and their sessions."""
    from ..base.files import home
    from ..session.store.participant import Participant

    people = [_facts(participant) for participant in Participant.everyone()]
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
                f"{session['trials']} trials",
                session["study"],
                "simulated" * session["simulated"],
            ]
            print(f"  {session['id']}  {', '.join(filter(None, marks))}")


@participants.command("set")
def describe(
    pseudonym: Pseudonym,
    vviq: Annotated[int | None, typer.Option(min=16, max=160, help="Their imagery-vividness total.")] = None,
    consent: Annotated[
        str | None, typer.Option(metavar="LIST", help="All that they agree to, of recording,audio,sharing; or none.")
    ] = None,
) -> None:
    """Enter a participant's VVIQ score or consent. Without consent to sharing, they are left out of exports."""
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
    with participant.claimed():
        participant.keep_profile(participant.profile().model_copy(update=changes))


@participants.command()
def erase(pseudonym: Pseudonym, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete a participant's sessions, calibrations, words and audio. It cannot be undone."""
    from ..session.store.participant import Participant

    participant = Participant(pseudonym)
    if participant.folder.is_dir() and not yes:
        typer.confirm(
            f"Erase {pseudonym} and their {len(participant.session_folders())} sessions for good?", abort=True
        )
    participant.erase()
    print(f"{pseudonym} is erased. Exports, reports and backups made earlier are not.")


def _facts(participant: "Participant") -> dict[str, Any]:
    from ..session.store.session import Session

    sessions = [
        {
            "id": session.id,
            "mode": session.manifest.plan.mode,
            "trials": sum(t.accepted and not t.began.purpose.startswith("rest") for t in session.ledger().trials),
            "study": session.manifest.settings.study.name,
            "simulated": session.manifest.simulated,
        }
        for session in map(Session, participant.session_folders())
    ]
    profile = participant.profile().model_dump(exclude={"format"})
    return {
        "id": participant.id,
        **profile,
        "calibrations": len(participant.calibration_numbers()),
        "sessions": sessions,
    }
