"""What `transfer` shows."""

from matplotlib.figure import Figure

from ...controls.checks import SIGNAL_P
from ...evaluation.report.figures import BLUE, GREY, INK, ORANGE, Rows, share_axis
from ..answer import STATES
from ..page import READ, SCORE_HEADINGS, Page, Table, score_cells
from .transfer import Direction, Transfer

SHIFTS = {
    "shared-code": "A gain for each feature predicts imagery better than a fresh fit, which favours a shared code.",
    "altered-code": "A fresh fit predicts imagery better than a gain for each feature, which favours an altered code.",
    "undecided": "These trials do not decide between a shared code with other gains and an altered code.",
}
MAPS = {
    "unchanged": "The viewing map as it is",
    "gain_only": "Gain only",
    "refit": "Refit",
    "gain_minus_refit": "Gain only minus refit",
}


def transfer_page(result: Transfer) -> Page:
    directions = result.see_to_imagine, result.imagine_to_see
    scores = [
        (STATES[each.trained_on], STATES[tested], *score_cells(score))
        for each in directions
        for tested, score in ((each.trained_on, each.within), (each.tested_on, each.across))
    ]
    shares = [
        (title, f"{each.share:.1%}", f"{each.low:.1%} to {each.high:.1%}")
        for name, title in MAPS.items()
        if (each := getattr(result.shift, name))
    ]
    tables = [
        Table(
            "Within and across states",
            "Accuracy on held-out trials. Every concept weighs the same.",
            [("Trained on", "Tested on", *SCORE_HEADINGS), *scores],
        ),
        Table(
            "Gain only against refit",
            "The variance of the concept's vector that each linear map explains, on held-out imagery trials.",
            [("Map", "Explained", "95% interval"), *shares],
        ),
    ]
    counts = " and ".join(f"{each.within.trials} {STATES[each.trained_on]}" for each in directions)
    data = f"{counts} trials of {len(result.concepts)} concepts, as {READ[result.features]}"
    findings = [*map(_finding, directions), SHIFTS[result.shift.favours]]
    figure = "Accuracy with 95% intervals. The dashed line is chance.", ((9, 2.8), lambda f: _draw(f, directions))
    return Page("Does seeing transfer to imagining?", data, findings, tables, {"transfer": figure})


def _finding(direction: Direction) -> str:
    source, other, across = STATES[direction.trained_on], STATES[direction.tested_on], direction.across
    works = "decodes" if across.p <= SIGNAL_P and across.accuracy > across.chance else "is not shown to decode"
    start = f"A decoder of {source} {works} {other}: {across}."
    if kept := direction.retention:
        return f"{start} Its retention ratio is {kept.ratio:.2f} ({kept.low:.2f} to {kept.high:.2f})."
    return f"{start} It has no retention ratio, since it does not clearly beat chance on {source} itself."


def _draw(figure: Figure, directions: tuple[Direction, Direction]) -> Rows:
    rows: Rows = [("trained_on", "tested_on", "accuracy", "low", "high", "chance")]
    for axes, each in zip(figure.subplots(1, 2), directions, strict=True):
        for tested, score in ((each.trained_on, each.within), (each.tested_on, each.across)):
            label = f"Tested on {STATES[tested]}"
            axes.bar(label, score.accuracy, 0.5, color=ORANGE if tested == "see" else BLUE)
            axes.vlines(label, score.low, score.high, color=INK)
            rows.append((each.trained_on, tested, score.accuracy, score.low, score.high, score.chance))
        axes.axhline(each.within.chance, color=GREY, linestyle="--")
        axes.set(title=f"Trained on {STATES[each.trained_on]}")
        share_axis(axes, "Accuracy")
    return rows
