"""Trials and calibrations, as text or JSON."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from ..retrieval.words import name_of
from ..session.results import Result, accuracy
from ..session.training.calibrating import Calibrated, summary


def say(text: str) -> None:
    """Talk to the operator on standard error, which leaves standard output to results."""
    print(text, file=sys.stderr, flush=True)


def print_result(result: Result, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.model_dump()), flush=True)
    elif result.rejected:
        print(f"{result.trial:4}  rejected. {result.rejected}", flush=True)
    else:
        truth = f"truth {name_of(result.truth)}" if result.truth else ""
        marks = [
            *result.flags,
            *["not a first attempt"] * (not result.first_attempt),
            *["sham"] * result.sham,
            *["simulated"] * result.simulated,
        ]
        remark = f"  ({', '.join(marks)})" if marks else ""
        print(
            f"{result.trial:4}  {name_of(result.ranking[0]):20} {result.confidence:4.0%}  {truth}{remark}", flush=True
        )


def print_results(results: Iterable[Result], as_json: bool) -> list[Result]:
    printed = []
    for result in results:
        print_result(result, as_json)
        printed.append(result)
    say_accuracy(printed)
    return printed


def say_accuracy(results: Sequence[Result]) -> None:
    scored = [result for result in results if result.ranking and result.truth and result.first_attempt]
    if not all(result.held_out for result in scored):
        say("The model was fitted to some of these trials. They prove nothing, and are left out of the score.")
        scored = [result for result in scored if result.held_out]
    answers = [(result.ranking[0], result.truth or "") for result in scored]
    if scored and (score := accuracy(answers, scored[0].chance or 0)):
        say(
            f"First attempts: {score.hits} of {score.trials} right (95% interval {score.low:.0%} to {score.high:.0%}; "
            f"chance {score.chance:.1%}){', on simulated EEG' * scored[0].simulated}."
        )


def print_calibration(done: Calibrated, as_json: bool) -> None:
    model, simulated = done.model, done.calibration.manifest.simulated
    for note in done.notes:
        say(note)
    if done.rejected:
        say(f"{len(done.rejected)} trials were rejected. {' '.join(dict.fromkeys(done.rejected))}")
    if model.excluded:
        say(f"These channels are left out: {', '.join(model.excluded)}.")
    if as_json:
        facts = {"calibration": done.calibration.number, "model": model.identity, "anchors": model.anchors}
        print(json.dumps(facts | asdict(model.score) | {"rejected": len(done.rejected), "simulated": simulated}))
    else:
        print(f"Anchors: {', '.join(map(name_of, model.anchors))}.")
        print(f"{'Simulated EEG. ' * simulated}{summary(model.score)}", flush=True)
