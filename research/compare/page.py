"""What `compare` shows."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...controls.checks import SIGNAL_P
from ...evaluation.report.figures import BLUE, GREY, Rows
from ..answer import STATES
from ..page import READ, Page, Table
from .compare import Comparison
from .measures import Measure

COLUMNS = {
    "two_way": ("Two-way", ".3f"),
    "top_1": ("Acc@1", ".3f"),
    "top_3": ("Acc@3", ".3f"),
    "top_5": ("Acc@5", ".3f"),
    "wu_palmer": ("Wu-Palmer", ".3f"),
    "correlation": ("Feature correlation", ".3f"),
    "mse": ("MSE", ".3g"),
    "normalised_mse": ("Normalised MSE", ".3f"),
}


def comparison_page(result: Comparison) -> Page:
    titles = {target.name: target.title for target in result.targets}
    names = [name for name in COLUMNS if name in result.targets[0].measures]
    headings = [COLUMNS[name][0] for name in names]
    scores = [
        [target.title, *(_beside_shuffled(target.measures[name], COLUMNS[name][1]) for name in names)]
        for target in result.targets
    ]
    caption = (
        f"Concepts that the decoder never saw, each ranked among {result.candidates:.0f}. In brackets is the mean of "
        f"{result.shuffles} shuffles; * marks p <= {SIGNAL_P}. Raw MSE rewards features that are merely small. "
        "Normalised, 1 is what guessing the mean gives."
    )
    tables = [Table("Each target", caption, [["Target", *headings], *scores])]
    paired = [name for name in names if name != "mse"]
    differences = [
        [
            f"{titles[each.target]}\nminus {titles[each.minus]}",
            *(_cell(each.measures[name]) for name in paired),
        ]
        for each in result.differences
    ]
    caption = "On the same concepts, with 95% intervals, each for one comparison alone. Shuffles are in brackets."
    heading = ["Difference", *(COLUMNS[name][0] for name in paired)]
    appendix = [Table("Paired differences", caption, [heading, *differences])] if differences else []
    figure = "Two-way identification, with 95% intervals.", ((9, 0.9 + 0.35 * len(titles)), lambda f: _draw(f, result))
    data = f"{result.trials} {STATES[result.task]} trials of {result.concepts} concepts, as {READ[result.features]}"
    return Page("Which target is most decodable?", data, _findings(result), tables, {"compare": figure}, appendix)


def _findings(result: Comparison) -> list[str]:
    best = max(result.targets, key=lambda target: target.measures["two_way"].value)
    top, findings = best.measures["two_way"], []
    beyond = "" if top.p * len(result.targets) <= 0.05 else "not "
    findings.append(
        f"{best.title} scores highest: two unseen concepts are told apart in {top.value:.1%} (95% interval "
        f"{top.low:.0%} to {top.high:.0%}; chance 50%; p = {top.p:.2g}). Allowing for the number of targets, that is "
        f"{beyond}beyond chance at 0.05."
    )
    titles = {target.name: target.title for target in result.targets}
    for each in result.differences:
        if best.name in (each.target, each.minus):
            sign, other = (1, each.minus) if each.target == best.name else (-1, each.target)
            lead = each.measures["two_way"]
            low, high = sorted((100 * sign * lead.low, 100 * sign * lead.high))
            findings.append(
                f"Its lead over {titles[other]} is {100 * abs(lead.value):.1f} points ({low:.1f} to {high:.1f})"
                f"{', which may be noise' * (low <= 0)}."
            )
    for target in result.targets:
        if target.confounded:
            findings.insert(
                0,
                f"Confounded: for {target.title}, the order of the trials alone scores {target.time_alone.value:.1%} "
                f"(p = {target.time_alone.p:.2g}), so drift could explain its score.",
            )
        if agreement := target.agreement:
            findings.append(
                f"{target.title} agrees with its original at a cosine of {agreement.cosine:.3f} and a feature "
                f"correlation of {agreement.correlation:.3f}, and gives {agreement.top1:.0%} the same ImageNet class."
            )
    return findings


def _beside_shuffled(measure: Measure, form: str) -> str:
    return f"{measure.value:{form}}{'*' * (measure.p <= SIGNAL_P)}\n({measure.shuffled:{form}})"


def _cell(measure: Measure) -> str:
    return f"{measure.value:+.3f}\n{measure.low:.3f} to {measure.high:.3f}\n({measure.shuffled:+.3f})"


def _draw(figure: Figure, result: Comparison) -> Rows:
    axes = figure.subplots()
    for place, target in enumerate(result.targets):
        score = target.measures["two_way"]
        axes.plot((score.low, score.high), (place, place), color=BLUE, alpha=0.35, linewidth=5)
        axes.plot(score.value, place, "o", color=BLUE)
    axes.axvline(0.5, color=GREY, linestyle="--")
    axes.set_yticks(range(len(result.targets)), [target.title for target in result.targets])
    axes.set(ylim=(len(result.targets) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    rows = [(t.name, name, *each.model_dump().values()) for t in result.targets for name, each in t.measures.items()]
    return [("target", "measure", *Measure.model_fields), *rows]
