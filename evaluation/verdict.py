"""One verdict, with its reasons in plain words."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal

from .data.design import FEWEST_A_CONCEPT, FEWEST_TRIALS, Design, has_enough_trials
from .stats.closed_set import ClosedSet
from .stats.controls import TITLES, ControlResult
from .stats.zero_shot import ZeroShot

Verdict = Literal["signal", "no-signal", "confounded", "too-few-trials"]
SIGNAL_P = 0.01

INTERLEAVE = "Record again with all the concepts shuffled within every run."
CAUSES = {
    "time": "the concepts come at predictable times, so drift or tiredness could explain the score. " + INTERLEAVE,
    "before_cue": "the concept shows before the cue, so something other than imagery carries it. Check the markers' "
    "timing (a marker counts as the cue), and that the order cannot be foreseen.",
    "eyes": "the eyes could explain the score. Ask for a steady gaze, and record EOG.",
    "muscle": "muscle activity could explain the score. Ask for a relaxed jaw, brow and neck, with no silent speech.",
    "cue_response": "the effect does not outlast the response to the cue. Leave a gap between cue and imagery.",
}


def too_few(concepts: tuple[str, ...]) -> str:
    counts = Counter(concepts)
    found = (
        f"{len(concepts)} trials of {len(counts)} concepts"
        if counts
        else "no usable trials whose concept was fixed beforehand"
    )
    return (
        f"There are {found}. The test needs {FEWEST_TRIALS} trials, of two or more concepts that are mixed in time and "
        f"have at least {FEWEST_A_CONCEPT} each. Record more trials of each concept."
    )


def without_test(concepts: tuple[str, ...], design: Design) -> tuple[Verdict, list[str]]:
    if not (design.ties and has_enough_trials(concepts)):
        return "too-few-trials", [too_few(concepts), *design.ties]
    return "confounded", [*design.ties, f"Too few comparisons are free of this for any to be tested. {INTERLEAVE}"]


def from_test(
    closed: ClosedSet, controls: Mapping[str, ControlResult], design: Design, names: Mapping[str, str]
) -> tuple[Verdict, list[str]]:
    found = closed.p <= SIGNAL_P and closed.accuracy > closed.chance
    score = f"On held-out {design.held_out}, accuracy among {len(closed.concepts)} concepts is {closed}"
    score += f", which is {'' if found else 'not '}beyond what shuffled labels give at p <= {SIGNAL_P}."
    caveats = [*design.ties, _valid_comparisons(design, names)] if design.ties else []
    reasons = [score, *caveats] if found else [*caveats, score]
    vetoes = [name for name, control in controls.items() if found and control.outcome == "vetoes"]
    reasons[:0] = (f"{TITLES[name]} can score {controls[name].score}: {CAUSES[name]}" for name in vetoes)
    for name, control in controls.items():
        if control.outcome in ("warns", "vetoes") and name not in vetoes:
            share = ", though under half of the full score above chance" * (control.outcome == "warns")
            reasons.append(f"Warning: {TITLES[name].lower()} can score {control.score}{share}.")
        elif control.outcome == "not-run" and found:
            reasons.append(f"Not checked: {TITLES[name].lower()}. {control.remark}")
    if found:
        return "confounded" if vetoes else "signal", reasons
    if design.ties:
        return "confounded", [*reasons, f"The other comparisons cannot count, however well they score. {INTERLEAVE}"]
    return "no-signal", [*reasons, "A weak signal can hide in this many trials: the interval shows how large."]


def zero_shot_sentence(result: ZeroShot, verdict: Verdict) -> str:
    meaning = "which is no evidence that the map extends to concepts that it was not fitted to"
    if result.p <= SIGNAL_P and result.accuracy > result.chance:
        meaning = "so the map extends to concepts that it was not fitted to"
        if verdict != "signal":
            meaning = "which is above chance but does not change the verdict"
    return f"Zero-shot: two held-out concepts are told apart in {result}, {meaning}."


def _valid_comparisons(design: Design, names: Mapping[str, str]) -> str:
    groups = [
        [names[c] for c, g in zip(design.concepts, design.groups, strict=True) if g == n] for n in set(design.groups)
    ]
    unit = "whole streaks" if design.in_streaks else "trials"
    sentence = f"Labels were shuffled only between {unit} of one recording and stretch of time."
    if len(groups) == 1:
        return f"{sentence} Only comparisons within those remain valid."
    return f"{sentence} The comparisons that remain valid are within {'; within '.join(map(', '.join, groups))}."
