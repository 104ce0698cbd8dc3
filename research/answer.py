"""What every research tool needs of its trials, and says of them."""

from collections.abc import Callable, Iterable
from typing import Any

from ..base.errors import InputError
from ..controls import verdict
from ..controls.design import Design, design_of
from ..controls.scores import Finding
from ..controls.trials import LabelledTrials
from ..evaluation.loading import EvaluationData

OnProgress = Callable[[str, int, int], None]
"""Takes the stage, and how much of it is done out of how much."""
WINDOW_CURE = "For short epochs, give --features samples or another --window."
STATES = {"see": "viewing", "imagine": "imagery"}


class Answer(Finding):
    format: int = 1
    simulated: bool
    sources: tuple[str, ...]
    notes: tuple[str, ...]
    rejected: dict[str, int]


def provenance(data: EvaluationData, notes: Iterable[str] = ()) -> dict[str, Any]:
    return {
        "simulated": data.simulated,
        "sources": tuple(data.sources),
        "notes": tuple(dict.fromkeys([*data.notes, *notes])),
        "rejected": data.rejected,
    }


def trials_of(
    data: EvaluationData, task: str | None, beside: str | None = None, window_cure: str = WINDOW_CURE
) -> LabelledTrials:
    """Without a task, take imagery where there is any."""
    task = task or data.tasks()[0]
    if trials := data.trials(task, beside):
        return trials
    cure = f"A trial is a marker {task}/<word or wnid>; map others with --event MARKER={task}/CONCEPT."
    if data.rejected:
        cure = f"Some trials were rejected: {data.rejected.most_common(1)[0][0]} {window_cure}"
    elif task == "see":
        cure += " To record some in a calibration, set `calibration.viewing_blocks`."
    raise InputError(f"There are no usable {STATES[task]} trials. {cure}")


def design_for(trials: LabelledTrials) -> Design:
    return design_of(trials.concepts, trials.recordings, trials.blocks)


def testable(trials: LabelledTrials, design: Design) -> Design:
    if tested := design.testable():
        return tested
    reasons = verdict.without_test(trials.concepts, design)[1]
    raise InputError(f"The {STATES[trials.task]} trials cannot be tested. {' '.join(reasons)}")
