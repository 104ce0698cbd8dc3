"""Each figure, as SVG and as the numbers behind it."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.interpolate import RBFInterpolator

from ...acquisition.channels.electrodes import scalp_xy
from ...controls.features import BANDS_HZ
from ..live import Live, Reliability
from ..results import TaskResult

INK, GREY, BLUE, ORANGE = "#1c2330", "#b9c0cc", "#2f5fd0", "#d9730d"
MOST_LABELS = 24
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "dreamwalking",
    "text.parse_math": False,
}
Rows = list[Sequence[object]]
"""A table, heading first."""


@dataclass(frozen=True)
class Plot:
    svg: str
    rows: Rows


def task_plots(result: TaskResult) -> dict[str, Plot]:
    """Return the figures that this result can support."""
    drawings: dict[str, tuple[object, tuple[float, float], Callable[[Figure], Rows]]] = {
        "design": (result.design, (9, 2.4), lambda figure: _design(figure, result)),
        "null": (result.closed_set or result.zero_shot, (9, 2.3), lambda figure: _nulls(figure, result)),
        "confusion": (result.closed_set, (4.6, 4), lambda figure: _confusion(figure, result)),
        "reliability": (result.reliability, (4.4, 4), lambda figure: _reliability(figure, result.reliability)),
        "scalp": (len(_placed(result)) >= 4, (9, 1.9), lambda figure: _scalp(figure, result)),
        "retrieval": (result.retrieval, (4.4, 3.7), lambda figure: _ranks(figure, result)),
    }
    return {name: plot_of(size, draw) for name, (supported, size, draw) in drawings.items() if supported}


def live_plots(live: Live) -> dict[str, Plot]:
    if not live.reliability:
        return {}
    return {
        "live-accuracy": plot_of((4.6, 4), lambda figure: _over_time(figure, live)),
        "live-reliability": plot_of((4.4, 4), lambda figure: _reliability(figure, live.reliability)),
    }


def plot_of(size: tuple[float, float], draw: Callable[[Figure], Rows]) -> Plot:
    with matplotlib.rc_context(STYLE):
        figure, text = Figure(size, layout="constrained"), io.StringIO()
        rows = draw(figure)
        figure.savefig(text, format="svg", metadata={"Date": None})
    return Plot(text.getvalue(), rows)


def _design(figure: Figure, result: TaskResult) -> Rows:
    assert result.design
    axes, (recordings, concepts) = figure.subplots(), zip(*result.design.order, strict=True)
    listed = [concept for group in result.design.groups for concept in group]
    axes.plot(np.arange(len(concepts)) + 1, [listed.index(concept) for concept in concepts], "s", ms=3.5, color=BLUE)
    for edge in np.flatnonzero(np.diff(recordings)):
        axes.axvline(edge + 1.5, color=GREY, linewidth=1)
    if len(listed) <= MOST_LABELS // 2:
        axes.set_yticks(range(len(listed)), [result.names[concept][:24] for concept in listed])
    axes.set(xlabel="Trial", ylim=(len(listed) - 0.4, -0.6), xmargin=0.01)
    return [("trial", "recording", "concept"), *((n, r + 1, c) for n, (r, c) in enumerate(result.design.order, 1))]


def _nulls(figure: Figure, result: TaskResult) -> Rows:
    tests, rows = list(_tests(result)), [("test", "labels", "value")]
    for axes, (title, value, null) in zip(figure.subplots(1, len(tests), squeeze=False)[0], tests, strict=True):
        axes.hist(null, bins=min(24, len(np.unique(null.round(6)))), color=GREY, histtype="stepfilled")
        axes.axvline(value, color=BLUE, linewidth=2)
        axes.set(title=title, yticks=[])
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=(1, 2, 5), prune="both"))
        axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        rows += [(title, "true", value), *((title, "shuffled", each) for each in null)]
    return list(rows)


def _tests(result: TaskResult) -> Iterator[tuple[str, float, np.ndarray]]:
    if closed := result.closed_set:
        yield "Closed set: accuracy", closed.accuracy, closed.null
        yield "Closed set: evidence", closed.evidence, closed.null_evidence
    if zero := result.zero_shot:
        yield "Zero-shot: leave-pair-out", zero.accuracy, zero.null
        yield "Zero-shot: leave-one-out", zero.leave_one_out.accuracy, zero.leave_one_out.null


def _confusion(figure: Figure, result: TaskResult) -> Rows:
    assert result.closed_set
    counts, names = np.array(result.closed_set.confusion), [result.names[c] for c in result.closed_set.concepts]
    axes, shares = figure.subplots(), counts / counts.sum(axis=1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.set(xlabel="Decoded", ylabel="True")
    if len(names) <= MOST_LABELS:
        short = [name[:18] for name in names]
        axes.set_xticks(range(len(names)), short, rotation=45, ha="right")
        axes.set_yticks(range(len(names)), short)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.55 else INK
            axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, size=8)
    return [("true", *names), *((name, *row) for name, row in zip(names, counts.tolist(), strict=True))]


def _reliability(figure: Figure, reliability: Reliability | None) -> Rows:
    assert reliability
    rows = [tuple(each.model_dump().values()) for each in reliability.bins]
    axes, (confidence, accuracy, low, high, _) = figure.subplots(), np.transpose(rows)
    axes.plot((0, 1), (0, 1), color=GREY, linestyle="--")
    axes.vlines(confidence, low, high, color=BLUE, alpha=0.4)
    axes.plot(confidence, accuracy, "o-", color=BLUE, clip_on=False)
    axes.set(xlabel="Confidence", xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    share_axis(axes, "Right")
    return [tuple(reliability.bins[0].model_dump()), *rows]


def _placed(result: TaskResult) -> dict[str, tuple[float, float]]:
    channels = next(iter(result.scalp.values()), {})
    return {name: xy for name in channels if (xy := scalp_xy(name))}


def _scalp(figure: Figure, result: TaskResult) -> Rows:
    placed, grid = _placed(result), np.mgrid[1.1:-1.1:48j, -1.1:1.1:48j][::-1].reshape(2, -1).T
    places = np.array(list(placed.values()))
    values = np.array([[shares[name] for shares in result.scalp.values()] for name in placed])
    maps = RBFInterpolator(places, values, kernel="linear", smoothing=1e-3)(grid).T.reshape(-1, 48, 48)
    row = figure.subplots(1, len(maps), squeeze=False)[0]
    for axes, band, field in zip(row, result.scalp, maps, strict=True):
        scale = {"vmin": 0, "vmax": max(values.max(), 0.2), "cmap": "Blues", "interpolation": "none"}
        head = axes.add_patch(Circle((0, 0), 1.05, fill=False, color=INK, linewidth=0.8))
        axes.imshow(field, extent=(-1.1, 1.1, -1.1, 1.1), **scale).set_clip_path(head)
        axes.plot((-0.14, 0, 0.14), (1.04, 1.2, 1.04), color=INK, linewidth=0.8)
        axes.plot(*places.T, ".", color=INK, ms=1)
        axes.set(title="{}\n{} to {} Hz".format(band, *BANDS_HZ[band]), xlim=(-1.1, 1.1), ylim=(-1.1, 1.25))
        axes.set_axis_off()
    figure.colorbar(row[0].images[0], ax=row, shrink=0.6, format=PercentFormatter(1, 0), pad=0.01)
    return [("band", "channel", "share"), *((band, *each) for band, by in result.scalp.items() for each in by.items())]


def _ranks(figure: Figure, result: TaskResult) -> Rows:
    assert result.retrieval
    axes, rows, size = figure.subplots(), [("concepts", "rank")], 1
    for name, found, colour in (("seen", result.retrieval.seen, BLUE), ("unseen", result.retrieval.unseen, ORANGE)):
        if found:
            axes.ecdf(found.ranks, color=colour, label=name)
            axes.ecdf(found.shuffled, color=colour, linestyle=":", linewidth=1, label=f"{name}, shuffled")
            rows, size = [*rows, *((name, rank) for rank in found.ranks.tolist())], found.candidates
            rows += ((f"{name}, shuffled", rank) for rank in found.shuffled.tolist())
    ranks = np.geomspace(1, size, 50)
    axes.plot(ranks, ranks / size, color=GREY, linestyle="--", label="chance")
    axes.set(xscale="log", xlabel="k", xlim=(0.9, size))
    axes.xaxis.set_major_formatter("{x:g}")
    share_axis(axes, "Truth among the top k")
    figure.legend(loc="outside lower center", ncols=3, fontsize=8)
    return list(rows)


def _over_time(figure: Figure, live: Live) -> Rows:
    axes, attempts = figure.subplots(), live.first_attempts
    cued, right, _, chance = np.transpose([tuple(each.model_dump().values()) for each in attempts])
    numbers = np.arange(len(attempts)) + 1
    for name, kind, colour in (("with a cue", cued == 1, BLUE), ("named after the guess", cued == 0, ORANGE)):
        if kind.any():
            recent = [right[kind][max(end - 20, 0) : end].mean() for end in range(1, kind.sum() + 1)]
            axes.plot(numbers[kind], recent, ".-", color=colour, label=name, clip_on=False)
    axes.plot(numbers, chance, color=GREY, linestyle="--", label="chance")
    axes.set(xlabel="First attempt")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    share_axis(axes, "Right, of the last 20")
    axes.legend()
    return [tuple(attempts[0].model_dump()), *(tuple(each.model_dump().values()) for each in attempts)]


def share_axis(axes: Axes, label: str) -> None:
    axes.set(ylabel=label, ylim=(0, 1.01))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
