"""Evaluate a study, for `evaluate` and `rehearse`."""

from collections.abc import Sequence
from pathlib import Path

from ..configs.settings import Settings
from ..evaluation.study import Accepted, evaluate_study
from .printing import say


def report_study(
    study: Settings | Path,
    report: Path | None,
    as_json: bool,
    catalogue_folder: Path | None = None,
    concepts: Sequence[str] = (),
    decoders: Sequence[str] = (),
) -> None:
    result = evaluate_study(study, lambda person: say(f"Evaluating {person}"), catalogue_folder, concepts, decoders)
    if as_json:
        print(result.model_dump_json(), flush=True)
    else:
        print(f"Verdict for the group: {result.verdict}", *(f"- {reason}" for reason in result.reasons), sep="\n")
        for person in result.people:
            print(f"\n{person.participant}: {person.evaluation.verdict}. {person.evaluation.closed_set or ''}")
            print(f"  Accepted {_count(person.real)} real clouds and {_count(person.sham)} sham ones.")
            print(*(f"  Flagged. {departure}\n" for departure in person.departures), sep="", end="", flush=True)
    if report:
        from ..evaluation.report.page import render, write_files

        write_files({report: render("study.html", {}, result=result)})
        say(f"Written: {report}")


def _count(clouds: Accepted | None) -> str:
    return f"{clouds.accepted} of {clouds.answered}" if clouds else "0 of 0"
