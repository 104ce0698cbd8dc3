"""What the commands that analyse recordings share: their options, their trials and their output."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..base.errors import InputError
from ..base.plurals import counted

if TYPE_CHECKING:
    from ..evaluation.loading import EvaluationData
    from ..research.answer import Answer
    from ..research.page import Page
    from ..retrieval.catalogue import Catalogue

Sources = Annotated[
    list[Path], typer.Argument(metavar="SESSION | RECORDING...", help="One person's sessions or recordings.")
]
Report = Annotated[Path | None, typer.Option("--report", metavar="FILE.html", help="Write a self-contained report.")]
Figures = Annotated[
    Path | None, typer.Option("--figures", metavar="DIR", help="Save each figure as SVG, with its numbers as CSV.")
]
Features = Annotated[
    Literal["covariance", "samples", "both"] | None,
    typer.Option("--features", help="The default is time samples for viewing, and covariance for imagery."),
]
Window = Annotated[
    tuple[float, float] | None,
    typer.Option(
        "--window", metavar="START END", help="In seconds. The default is the trial's, or 0.05 0.5 for time samples."
    ),
]
Task = Annotated[
    Literal["imagine", "see"] | None, typer.Option("--task", help="Which trials. The default is imagery, if any.")
]
WIDTH_IN_A_FILE = 140


def check_outputs(report: Path | None, figures: Path | None) -> None:
    # `--report *.edf` must not write over the first recording.
    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise InputError(f"--report {report} is not an HTML file. Give a name such as report.html.")
    if figures and figures.exists() and not figures.is_dir():
        raise InputError(f"--figures {figures} is a file. Give a folder.")


def empty_data(
    sources: Sequence[Path], folder: Path | None, events: list[str] | None, config: Path | None
) -> tuple["EvaluationData", "Catalogue"]:
    """The first session among the sources supplies the settings and the catalogue."""
    from ..evaluation.loading import EvaluationData
    from ..retrieval.words import Vocabulary
    from ..session.trials import settings_for, vectors_for

    settings, catalogue = settings_for(sources, config, events), vectors_for(sources, folder)
    return EvaluationData(settings, Vocabulary(catalogue, settings.speech.language), config), catalogue


def deliver(result: "Answer", page: "Page", report: Path | None, figures: Path | None, as_json: bool) -> None:
    from ..research.page import write_page

    print(result.model_dump_json(), flush=True) if as_json else _print(result, page)
    if report or figures:
        write_page(result, page, report, figures)
        say_written(report, figures)


def say_written(*paths: Path | None) -> None:
    typer.echo(f"Written: {', '.join(str(path) for path in paths if path)}", err=True)


def _print(result: "Answer", page: "Page") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else WIDTH_IN_A_FILE
    print(f"{page.data}{' (simulated EEG)' * result.simulated}", *(f"- {each}" for each in page.findings), sep="\n")
    for each in page.tables:
        columns = (Column(heading, overflow="fold") for heading in each.rows[0])
        table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for row in each.rows[1:]:
            table.add_row(*row)
        print(f"\n{each.title}. {each.caption}")
        console.print(table)
    rejected = (f"{counted(n, 'trial was', 'trials were')} rejected. {why}" for why, n in result.rejected.items())
    for line in (*result.notes, *rejected):
        print(f"Note: {line}")
