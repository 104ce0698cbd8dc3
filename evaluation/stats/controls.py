"""The closed-set test again, on things that are not imagery."""

from typing import Literal

import numpy as np

from ..data.design import Design
from ..data.features import SourceFilters, centred, features_by_fold, sources_by_fold
from ..data.trials import EvaluationTrials
from .closed_set import Classification
from .scores import Finding, Floats, Ints, Score

CONTROL_P = 0.01
LATER_P = 0.05
TIME_WAVES = 6

TITLES = {
    "time": "Time alone",
    "before_cue": "The second before the cue",
    "eyes": "The eye channels alone",
    "muscle": "The muscle band alone (above 35 Hz)",
    "cue_response": "The first second after the cue",
}


class ControlResult(Finding):
    outcome: Literal["clear", "warns", "vetoes", "not-run"]
    score: Score | None = None
    remark: str = ""


def run_controls(
    trials: EvaluationTrials, design: Design, sources: dict[int, SourceFilters], full: Score
) -> dict[str, ControlResult]:
    """Other windows are read through the sources of the trial itself, which finds them far better in a short one."""

    def score(features: dict[int, Floats]) -> Score:
        return Classification(features, design).closed_set()

    def window(covariances: Floats, by: dict[int, SourceFilters] = sources) -> Score:
        return score(features_by_fold(covariances, design, by))

    controls = {"time": _judged(score(dict.fromkeys(sources, clock_waves(trials, design))), full)}
    if trials.before is None:
        controls["before_cue"] = _not_run("The recordings do not hold that second.")
    elif trials.before_overlaps and design.order_is_predictable():
        controls["before_cue"] = _not_run("It lies in the previous trial, whose concept gives this one's away.")
    else:
        controls["before_cue"] = _judged(window(trials.before), full)
    if trials.eyes is None:
        controls["eyes"] = _not_run("No channel is known to lie by the eyes. Name them with channels.montage.")
    else:
        as_recorded = np.eye(len(trials.eye_names))
        controls["eyes"] = _judged(window(trials.eyes, sources_by_fold(trials.eyes, design, as_recorded)), full)
    if all("muscle" in each.filters for each in sources.values()):
        muscle = {fold: SourceFilters({"muscle": each.filters["muscle"]}) for fold, each in sources.items()}
        controls["muscle"] = _judged(window(trials.whole, muscle), full)
    else:
        controls["muscle"] = _not_run("The sampling rate is too low to hold it.")
    if trials.onset is not None and trials.later is not None:
        early, later = window(trials.onset), window(trials.later)
        # Imagery starts early too. What gives a response to the cue away is that it does not last.
        lasts = later.p <= LATER_P and _reaches_half(later, full)
        remark = f"The rest of the trial scores {later.accuracy:.1%} (p = {later.p:.2g})."
        outcome = "clear" if lasts else _judged(early, full).outcome
        controls["cue_response"] = ControlResult(outcome=outcome, score=early, remark=remark)
    return controls


def _judged(control: Score, full: Score) -> ControlResult:
    if control.p >= CONTROL_P or control.accuracy <= control.chance:
        return ControlResult(outcome="clear", score=control)
    return ControlResult(outcome="vetoes" if _reaches_half(control, full) else "warns", score=control)


def _reaches_half(part: Score, full: Score) -> bool:
    return part.accuracy - part.chance >= (full.accuracy - full.chance) / 2


def _not_run(reason: str) -> ControlResult:
    return ControlResult(outcome="not-run", remark=reason)


def clock_waves(trials: EvaluationTrials, design: Design) -> Floats:
    """Return slow waves over each recording and over each stretch, as two bands (n_trials, 2, n_waves)."""
    onsets_s = trials.onsets_s[design.rows]
    progress = np.column_stack(
        [_progress(onsets_s, part) for part in (trials.recordings[design.rows], design.stretches)]
    )
    return centred(np.cos(np.pi * progress[..., None] * np.arange(1, TIME_WAVES + 1)), design.stretches)


def _progress(onsets_s: Floats, parts: Ints) -> Floats:
    first, last = onsets_s[np.searchsorted(parts, parts)], onsets_s[np.searchsorted(parts, parts, "right") - 1]
    return (onsets_s - first) / (last - first + 1e-9)
