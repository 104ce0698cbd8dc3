"""One verdict, with its reasons in plain words."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal

from ..base.plurals import counted
from .checks import SIGNAL_P, TITLES, ControlResult, is_found
from .closed_set import ClosedSet
from .design import FEWEST_A_CONCEPT, FEWEST_TRIALS, Design, has_enough_trials

Verdict = Literal["signal", "no-signal", "confounded", "inconclusive", "too-few-trials"]

INTERLEAVE = "Record again with all the concepts shuffled within every run."
STEADY = "Ask the participant to keep a steady gaze, and to blink only between trials."
RELAXED = "Ask the participant to relax the jaw, brow and neck, and not to say the word silently."
CAUSES = {
    "time": "the concepts come at predictable times, so drift or tiredness could explain the score. " + INTERLEAVE,
    "carry_over": "the order is predictable, so a carry-over from the previous trial could explain the score. "
    "Record again in a random order.",
    "before_cue": "the concept shows before the cue, so something other than imagery carries it. Check the markers' "
    "timing (a marker counts as the cue), and that the order cannot be foreseen.",
    "length": "a trial's length depends on its concept, so what follows a short trial could explain the score. Give "
    "every trial the same duration, or end `decoder.window_s` with the shortest.",
    "cue_response": "the response to the cue could explain the score. Leave a gap between cue and imagery, and ask "
    "the participant to hold the image until the trial ends.",
    "eyes": "movements of the eyes could explain the score. " + STEADY,
    "muscle": "muscle activity could explain the score. " + RELAXED,
    "remainder": f"the eyes, muscle and the cue together could explain the score. {STEADY} {RELAXED}",
}
REMOVED = {
    "length": "what follows the shortest trial",
    "cue_response": "the first second after the cue",
    "eyes": "the eye channels and slow activity",
    "muscle": "fast activity at the rim of the cap and above 35 Hz",
    "remainder": "all the suspect parts",
}
NOT_RUN = "Record longer trials of equal length, on more channels, and let `decoder.window_s` reach 2 s past the cue."


def too_few(concepts: tuple[str, ...]) -> str:
    counts = Counter(concepts)
    found = (
        f"{counted(len(concepts), 'trial')} of {counted(len(counts), 'concept')}"
        if counts
        else "no usable trials whose concept was fixed beforehand"
    )
    return (
        f"The data hold {found}. The test needs {FEWEST_TRIALS} trials, of two or more concepts that are mixed in time "
        f"and have at least {FEWEST_A_CONCEPT} each. Record more trials of each concept."
    )


def without_test(concepts: tuple[str, ...], design: Design) -> tuple[Verdict, list[str]]:
    if not (design.ties and has_enough_trials(concepts)):
        return "too-few-trials", [too_few(concepts), *design.ties]
    return "confounded", [*design.ties, f"Too few comparisons are free of this for any to be tested. {INTERLEAVE}"]


def from_test(
    closed: ClosedSet,
    controls: Mapping[str, ControlResult],
    design: Design,
    names: Mapping[str, str],
    decoder: str = "the quick classifier",
) -> tuple[Verdict, list[str]]:
    found = is_found(closed)
    score = f"On held-out {design.held_out}, {decoder}'s accuracy among {len(closed.concepts)} concepts is "
    score += f"{closed}, which is {'' if found else 'not '}beyond what shuffled labels give at p <= {SIGNAL_P}."
    caveats = [*design.ties, _valid_comparisons(design, names)] if design.ties else []
    against = objections(controls) if found else {}
    reasons = [*against.values(), score, *caveats] if found else [*caveats, score]
    for name, control in controls.items():
        if control.outcome in ("warns", "vetoes") and name not in (*against, "remainder"):
            reasons.append(f"Warning: {TITLES[name].lower()} can score {control.score}.")
        if control.stand_in and found:
            reasons.append(f"{TITLES[name]}: {control.remark[0].lower()}{control.remark[1:]}")
    if any(controls[name].outcome == "vetoes" for name in against):
        return "confounded", reasons
    if against:
        return "inconclusive", reasons
    if found:
        return "signal", [*reasons, f"Without {REMOVED['remainder']}, it is {controls['remainder'].score}."]
    if design.ties:
        return "confounded", [*reasons, f"The other comparisons cannot count, however well they score. {INTERLEAVE}"]
    return "no-signal", [*reasons, "A weak signal can hide in this many trials: the interval shows how large."]


def objections(controls: Mapping[str, ControlResult]) -> dict[str, str]:
    """Return why each control stands in the way of `signal`, vetoes first. The remainder yields to a named cause."""
    weights = "vetoes", "undecided", "not-run"
    names = [name for weight in weights for name, control in controls.items() if control.outcome == weight]
    if any(controls[name].without for name in names):
        names = [name for name in names if name != "remainder"]
    return {name: _objection(name, controls[name]) for name in names}


def _objection(name: str, control: ControlResult) -> str:
    if control.outcome == "not-run":
        return f"Not checked: too little of each trial is left without {REMOVED[name]}. {NOT_RUN}"
    without = control.score if name == "remainder" else control.without
    seen = (
        f"Without {REMOVED[name]}, accuracy is only {without}"
        if without
        else f"{TITLES[name]} can score {control.score}"
    )
    if control.outcome == "vetoes":
        return f"{seen}: {CAUSES[name]}"
    return f"{seen}. More trials would settle whether {CAUSES[name].replace('could explain', 'can explain')}"


def _valid_comparisons(design: Design, names: Mapping[str, str]) -> str:
    groups = [
        [names[c] for c, g in zip(design.concepts, design.groups, strict=True) if g == n] for n in set(design.groups)
    ]
    unit = "whole streaks" if design.in_streaks else "trials"
    sentence = f"Labels were shuffled only between {unit} of one recording and stretch of time."
    if len(groups) == 1:
        return f"{sentence} Only comparisons within those remain valid."
    return f"{sentence} The comparisons that remain valid are within {'; within '.join(map(', '.join, groups))}."
