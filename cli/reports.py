"""`dreamwalking reports`: decode free reports."""

from pathlib import Path
from typing import Annotated

import typer

from .analysis import Figures, Report, Sources, Task, check_outputs, deliver, empty_data
from .options import CatalogueFolder, Config, Events, Json


def reports(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="CSV or .xlsx, with the columns time and report.")],
    sources: Sources,
    train: Annotated[
        list[Path] | None,
        typer.Option(metavar="RECORDING", help="Learn from its cued trials, not from other reports. Repeatable."),
    ] = None,
    task: Task = None,
    window: Annotated[
        tuple[float, float], typer.Option(metavar="START END", help="In seconds from each report's time.")
    ] = (-9.0, 0.0),
    min_reports: Annotated[int, typer.Option(min=4, help="How many reports a base synset needs.")] = 10,
    report: Report = None,
    figures: Figures = None,
    catalogue_folder: CatalogueFolder = None,
    event: Events = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Decode what free reports name from the EEG before them."""
    from ..base.errors import InputError
    from ..research.free_reports.decode import decode_reports
    from ..research.free_reports.page import reports_page
    from ..research.free_reports.table import read_table
    from ..research.reading import check_window
    from .progress import showing_progress

    check_outputs(report, figures)
    check_window(window)
    if task and not train:
        raise InputError("--task chooses among the trials of --train. Give that too, or leave --task out.")
    rows, training = read_table(table), train or []
    data, _ = empty_data([*sources, *training], catalogue_folder, event, config)
    with showing_progress() as progress:
        result = decode_reports(data, rows, sources, training, task, window, min_reports, progress)
    deliver(result, reports_page(result), report, figures, as_json)
