"""The report: one HTML page that needs nothing else, and the figures as files."""

import base64
import csv
import io
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..base.errors import InputError
from ..base.files import atomic_write
from ..retrieval.catalogue import Catalogue
from .checklist import checklist
from .controls import TITLES
from .figures import Plot, Rows, live_plots, task_plots
from .results import Evaluation

THUMBNAIL = (160, 160)


def write_outputs(result: Evaluation, catalogue: Catalogue, report: Path | None, folder: Path | None) -> None:
    plots = plots_of(result)
    files = {report: page(result, catalogue, plots)} if report else {}
    if folder:
        for name, plot in plots.items():
            stem = f"{'simulated-' * result.simulated}{name}"
            files |= {folder / f"{stem}.svg": plot.svg, folder / f"{stem}.csv": _csv(plot.rows)}
    write_files(files)


def write_files(files: dict[Path, str]) -> None:
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as file:
                file.write(text.encode())
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def plots_of(result: Evaluation) -> dict[str, Plot]:
    plots = {
        f"{task.task}-{name}": plot for task in (result, result.see) if task for name, plot in task_plots(task).items()
    }
    return plots | (live_plots(result.live) if result.live else {})


def templates() -> Environment:
    environment = Environment(loader=PackageLoader(__package__ or ""), autoescape=True, undefined=StrictUndefined)
    environment.filters["percent"] = lambda share, digits=1: f"{share:.{digits}%}"
    return environment


def page(result: Evaluation, catalogue: Catalogue, plots: dict[str, Plot]) -> str:
    template = templates().get_template("report.html")
    return template.render(
        result=result,
        plots={name: _address(plot.svg.encode(), "svg+xml") for name, plot in plots.items()},
        checklist=lambda task: checklist(task, result.protocol),
        control_titles=TITLES,
        catalogue=catalogue,
        thumbnail=lambda photo: _thumbnail(catalogue, photo),
        version=version("dreamwalking"),
    )


def _thumbnail(catalogue: Catalogue, photo: int) -> str | None:
    """None where the photos have moved, which should not cost the whole report."""
    try:
        picture, data = catalogue.picture(photo), io.BytesIO()
    except InputError:
        return None
    picture.thumbnail(THUMBNAIL)
    picture.save(data, "WEBP")
    return _address(data.getvalue(), "webp")


def _address(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _csv(rows: Rows) -> str:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()
