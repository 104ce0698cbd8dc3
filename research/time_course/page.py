"""What `time-course` shows."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...evaluation.report.figures import BLUE, GREY, INK, ORANGE, Rows
from ..answer import STATES
from ..page import READ, Page, Table
from .time_course import Curve, Point, TimeCourse

LEVEL = 0.05
CAPTION = (
    "Accuracy at the centre of each window, with 95% intervals. The grey line is for shuffled labels. Filled points "
    f"have p <= {LEVEL}, corrected for all the windows."
)


def time_course_page(result: TimeCourse) -> Page:
    curves = result.curves
    data = "; ".join(f"{each.trials} {STATES[each.task]} trials, as {READ[each.features]}" for each in curves)
    figures = {f"{each.task}-time-course": (CAPTION, ((9, 3), partial(_draw, curve=each))) for each in curves}
    findings = [finding for each in curves for finding in _findings(each)]
    return Page("When is the concept in the EEG?", data, findings, [*map(_table, curves)], figures)


def _findings(curve: Curve) -> list[str]:
    state, found = STATES[curve.task], [point for point in curve.windows if point.corrected_p <= LEVEL]
    if not found:
        return [f"No window of {state} beats shuffled labels, once all {len(curve.windows)} are allowed for."]
    best = max(found, key=lambda point: point.accuracy)
    findings = [
        f"{len(found)} of {len(curve.windows)} windows of {state} beat shuffled labels, the first at {_span(found[0])} "
        f"and the last at {_span(found[-1])}. The best is {_span(best)}, with {best.accuracy:.1%} (chance "
        f"{curve.chance:.1%}), which flatters it, since it was picked."
    ]
    if found[0].stop_s <= 0:
        findings.append(f"The concept shows before the {state} event. Unless a cue lies there, check the markers.")
    return findings


def _table(curve: Curve) -> Table:
    rows = [
        (_span(w), f"{w.accuracy:.1%}", f"{w.low:.0%} to {w.high:.0%}", f"{w.shuffled:.1%}", f"{w.corrected_p:.2g}")
        for w in curve.windows
    ]
    heading = "Window", "Accuracy", "95% interval", "Shuffled", "Corrected p"
    return Table(STATES[curve.task].capitalize(), f"Chance is {curve.chance:.1%}.", [heading, *rows])


def _span(point: Point) -> str:
    return f"{point.start_s:g} to {point.stop_s:g} s"


def _draw(figure: Figure, curve: Curve) -> Rows:
    rows = [tuple(point.model_dump().values()) for point in curve.windows]
    start_s, stop_s, accuracy, low, high, shuffled, _, corrected = np.transpose(rows)
    axes, centre_s, colour = figure.subplots(), (start_s + stop_s) / 2, ORANGE if curve.task == "see" else BLUE
    axes.fill_between(centre_s, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.plot(centre_s, shuffled, color=GREY, linestyle="--")
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.plot(centre_s, accuracy, "o-", color=colour, markerfacecolor="white")
    axes.plot(centre_s[corrected <= LEVEL], accuracy[corrected <= LEVEL], "o", color=colour)
    axes.set(title=STATES[curve.task].capitalize(), xlabel="Seconds from the event", ylabel="Accuracy", ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return [tuple(Point.model_fields), *rows]
