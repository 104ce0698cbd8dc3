"""An answer in words, tables and figures, for the terminal and for the report alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from matplotlib.figure import Figure

from ..controls.scores import Score
from ..evaluation.report.figures import Rows, plot_of
from ..evaluation.report.page import figure_files, render, write_files
from .answer import Answer

SCORE_HEADINGS = ("Score", "95% interval", "Chance", "Shuffled", "p")
READ = {"covariance": "band covariances", "samples": "time samples", "both": "band covariances and time samples"}
Drawing = tuple[tuple[float, float], Callable[[Figure], Rows]]
"""A size in inches, and what draws the figure and returns its numbers."""


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    rows: list[Sequence[str]]
    """Heading first."""


@dataclass(frozen=True)
class Page:
    question: str
    data: str
    findings: list[str]
    tables: list[Table]
    figures: Mapping[str, tuple[str, Drawing]]
    """By name, each with its caption."""
    appendix: list[Table] = field(default_factory=list)
    """Too long for the terminal."""


def score_cells(score: Score) -> tuple[str, ...]:
    interval = f"{score.low:.0%} to {score.high:.0%}"
    return f"{score.accuracy:.1%}", interval, f"{score.chance:.1%}", f"{score.null_mean:.1%}", f"{score.p:.2g}"


def write_page(result: Answer, page: Page, report: Path | None, folder: Path | None) -> None:
    plots = {name: plot_of(*drawing) for name, (_, drawing) in page.figures.items()}
    files = {report: render("research.html", plots, result=result, page=page)} if report else {}
    write_files(files | figure_files(plots, folder, result.simulated))
