"""Items S1 to S10 of the reporting checklist that docs/evaluation.md cites, filled in from a result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ...base.plurals import counted
from ..results import SessionProtocol, TaskResult
from ..stats.retrieval import Dependence

Status = Literal["met", "not met", "reported", "not supported"]
Entry = tuple[Status, str]
ITEM_P = 0.05  # the checklist's own level, which is looser than the verdict's


@dataclass(frozen=True)
class Item:
    key: str
    title: str
    status: Status
    text: str


def checklist(result: TaskResult, protocol: SessionProtocol | None) -> list[Item]:
    entries: dict[str, Callable[[], Entry]] = {
        "Null-signal baseline": lambda: _dependence(result),
        "Zero-shot categories": lambda: _zero_shot(result),
        "Dual-stream metrics": lambda: _metrics(result),
        "Vividness covariate": lambda: _vividness(result),
        "Generator recovery": lambda: _recovery(result),
        "Train and test structure": lambda: _collapse(result),
        "No best-of-N selection": _selection,
        "Episode-level validation": lambda: _validation(result),
        "Admissibility": lambda: _admissibility(protocol),
        "Eye state": lambda: _eyes(result, protocol),
    }
    return [Item(f"S{number}", title, *entry()) for number, (title, entry) in enumerate(entries.items(), 1)]


def _without(result: TaskResult, name: str) -> Entry:
    return "not supported", result.missing.get(name, "It needs concepts that recur and are mixed in time.")


def _dependence(result: TaskResult) -> Entry:
    if not (result.retrieval and (between := result.retrieval.between_categories)):
        return _without(result, "retrieval")

    def told(each: Dependence) -> str:
        normalised = "undefined" if each.normalised is None else f"{each.normalised:.2f}"
        return f"Λ = {each.dependence:.3f} (normalised {normalised}; p = {each.p:.2g})"

    text = f"A prediction's cosine with its concept is {between.score:.3f}. "
    text += f"Against other concepts' trials, {told(between)}."
    if not (within := result.retrieval.within_categories):
        status = "reported" if between.p < ITEM_P else "not met"
        return status, f"{text} No two concepts share a category, so dependence within one cannot be measured."
    met = all(each.dependence > 0 and each.p < ITEM_P for each in (between, within))
    return "met" if met else "not met", f"{text} Against those of the same category, {told(within)} (Eq. 17, 18)."


def _zero_shot(result: TaskResult) -> Entry:
    if not (zero := result.zero_shot):
        return _without(result, "zero_shot")
    status = "met" if zero.p < ITEM_P and zero.accuracy > zero.chance else "not met"
    return status, f"Pairs of held-out concepts: {zero}. Other concepts of their categories may be in training."


def _metrics(result: TaskResult) -> Entry:
    if not (split := result.categories):
        return _without(result, "closed_set")
    text = (
        "Only semantic scores are given: an imagined concept has no target picture to compare pixels with. Against one "
        f"rival, drawn from all that can be compared, accuracy is {split.pairwise:.1%}; "
        f"{split.same_category_share:.0%} of rivals share the category."
    )
    alone = "" if split.category_alone is None else f" Category alone would score {split.category_alone:.1%} (Eq. 21)."
    return "reported", text + alone


def _vividness(result: TaskResult) -> Entry:
    if not (vivid := result.vividness):
        return "not supported", "No tested trial has a rating. Set calibration.vividness to ask for them."
    counts = ", ".join(f"{rating}: {count}" for rating, count in vivid.ratings.items())
    relation = "They do not vary enough to relate to the score."
    if vivid.correlation is not None:
        relation = f"Spearman's correlation with the held-out score is {vivid.correlation:.2f} (p = {vivid.p:.2g})."
    return "reported", f"Trials by rating: {counts}. {relation} No VVIQ score is recorded."


def _recovery(result: TaskResult) -> Entry:
    if not ((found := result.retrieval) and found.seen and found.recovery is not None):
        return _without(result, "retrieval")
    decoded = found.seen.top[1].accuracy
    ratio = f", which is {decoded / found.recovery:.2f} of this ceiling" if found.recovery else ""
    return "met" if found.recovery > decoded else "reported", (
        f"A concept's true vector finds a photo of that concept {found.recovery:.0%} of the time. Decoded vectors rank "
        f"the concept first {decoded:.0%} of the time{ratio}. The step from photo to mesh is not scored."
    )


def _collapse(result: TaskResult) -> Entry:
    if not (result.retrieval and (collapse := result.retrieval.collapse)):
        return _without(result, "retrieval")
    return "reported", (
        f"{counted(round(collapse.r95), 'axis holds', 'axes hold')} 95% of the training targets, "
        f"and κ = {collapse.kappa:.2f} of the predictions. "
        f"The effective-rank ratio is {collapse.effective_rank_ratio:.2f} (Eq. 20). Every tested concept is also "
        f"trained on, and {collapse.shows_a_trained_concept:.0%} of searches end at a trained concept."
    )


def _selection() -> Entry:
    return "met", "Each trial has one prediction, and no seed enters a fit. Examples are drawn with a fixed seed."


def _validation(result: TaskResult) -> Entry:
    if not (result.closed_set and (design := result.design)):
        return _without(result, "closed_set")
    return "met", (
        f"Whole {design.held_out} are held out, and nothing is augmented. Labels are shuffled among {design.episodes} "
        f"episodes, within {counted(design.stretches, 'stretch', 'stretches')} of time."
    )


def _admissibility(protocol: SessionProtocol | None) -> Entry:
    if not protocol:
        return "not supported", "The data do not say what was shown during a trial. State the timeline yourself."
    return "met", (
        f"Separable, L2: pictures are previewed before the trials and none is shown within one. A word is shown for "
        f"{protocol.cue_s:g} s, a blank of {protocol.gap_s[0]:g} to {protocol.gap_s[1]:g} s follows, and "
        f"{protocol.window_s[0]:g} to {protocol.window_s[1]:g} s after the press are decoded."
    )


def _eyes(result: TaskResult, protocol: SessionProtocol | None) -> Entry:
    state = f"The instruction was eyes {protocol.eyes}." if protocol else "The data do not say if the eyes were open."
    if not ((control := result.controls.get("eyes")) and control.score and not control.stand_in):
        return "reported" if protocol else "not supported", f"{state} No channel is known to lie by the eyes."
    status = "not met" if control.outcome == "vetoes" else "met" if protocol else "reported"
    return status, f"{state} {', '.join(result.eye_channels)} alone score {control.score}."
