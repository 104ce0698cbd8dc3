"""Trials and calibrations, as text or JSON."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from ..base.languages import own_table
from ..base.plurals import counted
from ..protocol.wording import TABLES
from ..session.results import Result, accuracy, claim_accuracy
from ..session.runs import Run
from ..session.store.documents import CatalogueReference
from ..session.store.session import Session
from ..session.training.advice import summary
from ..session.training.calibrating import Calibrated

if TYPE_CHECKING:
    from ..server.server import Server
    from ..session.live.live_runner import LiveRunner


def say(text: str) -> None:
    """Talk to the operator on standard error, which leaves standard output to results."""
    print(text, file=sys.stderr, flush=True)


def noting(runs: Iterable[Run]) -> Iterator[Run]:
    """Pass runs on, and tell the user what any of them has lost."""
    for run in runs:
        for note in run.notes:
            say(f"{run.path}: {note}")
        yield run


def links_of(server: "Server") -> dict[str, str]:
    return {role: server.link(role) for role in ("scene", "operator", "audience")}


def introduce(session: Session, server: "Server", as_json: bool) -> None:
    links = links_of(server)
    for departure in session.manifest.plan.departures:
        say(f"This session departs from the study, and is flagged: {departure}")
    if (code := session.manifest.settings.speech.language) not in TABLES and not any(own_table(code).values()):
        say(f"Nothing is translated into {code}, so the scene is in English. See `dreamwalking language {code}`.")
    if as_json:
        facts = {"session": session.id, "folder": str(session.folder), "socket": server.socket_url, "links": links}
        print(json.dumps(facts), flush=True)
        return
    say(f"Session {session.id}{' (simulated EEG)' * session.manifest.simulated}, in {session.folder}")
    say(f"  Scene     {links['scene']}\n  Console   {links['operator']}\n  Audience  {links['audience']}")
    say(f"  Headset   open {server.origin} and enter {server.pairing_code()}\nCtrl-C ends the session.")


def sum_up(runner: "LiveRunner") -> None:
    session = runner.session
    if runner.engine.blind:
        say("Results are withheld, since trials remain. Go on with --resume.")
        return
    say_accuracy([Result.logged(session.id, trial, session.manifest.simulated) for trial in runner.ledger.trials])
    say(f"Check the session with `dreamwalking replay {session.id} --verify`.")


def print_result(result: Result, as_json: bool, catalogue: CatalogueReference) -> None:
    name_of = catalogue.name
    if as_json:
        print(json.dumps(result.model_dump()), flush=True)
    elif result.rejected:
        print(f"{result.trial:4}  rejected. {result.rejected}", flush=True)
    else:
        truth = f"truth {name_of(result.truth)}: {result.verdict}" if result.truth else ""
        marks = [
            *result.flags,
            *["not a first attempt"] * (not result.first_attempt),
            *["corrected"] * result.corrected,
            *["sham"] * result.sham,
            *["simulated"] * result.simulated,
        ]
        remark = f"  ({', '.join(marks)})" if marks else ""
        claim, best = result.claim, f"{name_of(result.ranking[0])} {result.confidence:.0%}"
        shown = f"fog; best guess {best}"
        if claim:
            listed = not claim.roots and catalogue.names.get(claim.example)
            shown = f"{listed or claim.name} {claim.probability:.0%}"
        shown += f", perhaps {name_of(claim.example)}" if claim and claim.roots else ""
        print(f"{result.trial:4}  {shown:48}  {truth}{remark}", flush=True)


def print_results(results: Iterable[Result], as_json: bool, catalogue: CatalogueReference) -> list[Result]:
    printed = []
    for result in results:
        print_result(result, as_json, catalogue)
        printed.append(result)
    say_accuracy(printed)
    return printed


def say_accuracy(results: Sequence[Result]) -> None:
    scored = [result for result in results if result.ranking and result.truth and result.first_attempt]
    if not all(result.held_out for result in scored):
        say("The model was fitted to some of these trials. They prove nothing, and are left out of the score.")
    for title, score in (("First attempts", accuracy(scored)), ("Claims, fog aside", claim_accuracy(scored))):
        if score:
            interval = f"95% interval {score.low:.0%} to {score.high:.0%}; chance {score.chance:.1%}"
            swayed = " Words said after the cloud was seen are no evidence of a signal." * (not score.fixed)
            nature = ", on simulated EEG" * scored[0].simulated
            say(f"{title}: {score.hits} of {score.trials} right ({interval}){nature}.{swayed}")


def print_calibration(done: Calibrated, as_json: bool) -> None:
    model, simulated = done.model, done.calibration.manifest.simulated
    for note in done.notes:
        say(note)
    if done.rejected:
        rejected = counted(len(done.rejected), "trial was", "trials were")
        say(f"{rejected} rejected. {' '.join(dict.fromkeys(done.rejected))}")
    if model.excluded:
        say(f"These channels are left out: {', '.join(model.excluded)}.")
    if as_json:
        facts = {"calibration": done.calibration.number, "model": model.identity, "anchors": model.anchors}
        print(json.dumps(facts | asdict(model.score) | {"rejected": len(done.rejected), "simulated": simulated}))
    else:
        print(f"Anchors: {', '.join(map(done.calibration.manifest.catalogue.name, model.anchors))}.")
        print(f"{'Simulated EEG. ' * simulated}{summary(model.score)}", flush=True)
