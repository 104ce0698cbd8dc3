"""The report: one HTML page that needs nothing else, and the figures as files."""

import base64
import io
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...base.errors import InputError
from ...base.files import atomic_write
from ...base.plurals import counted
from ...base.spreadsheet import table_text
from ...controls.checks import TITLES
from ...retrieval.catalogue import Catalogue
from ..results import Evaluation
from .checklist import checklist
from .figures import Plot, live_plots, task_plots

THUMBNAIL = (160, 160)


def write_outputs(result: Evaluation, catalogue: Catalogue, report: Path | None, folder: Path | None) -> None:
    plots = plots_of(result)
    files = {report: page(result, catalogue, plots)} if report else {}
    write_files(files | figure_files(plots, folder, result.simulated))


def figure_files(plots: dict[str, Plot], folder: Path | None, simulated: bool) -> dict[Path, str]:
    return {
        folder / f"{'simulated-' * simulated}{name}.{kind}": text
        for name, plot in plots.items()
        for kind, text in (("svg", plot.svg), ("csv", table_text(plot.rows)))
        if folder
    }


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


def render(template: str, plots: dict[str, Plot], **values: object) -> str:
    environment = Environment(loader=PackageLoader(__package__ or ""), autoescape=True, undefined=StrictUndefined)
    environment.globals["control_titles"] = TITLES
    environment.filters["counted"] = counted
    environment.filters["percent"] = lambda share, digits=1: f"{share:.{digits}%}"
    addresses = {name: _address(plot.svg.encode(), "svg+xml") for name, plot in plots.items()}
    return environment.get_template(template).render(plots=addresses, version=version("dreamwalking"), **values)


def page(result: Evaluation, catalogue: Catalogue, plots: dict[str, Plot]) -> str:
    return render(
        "report.html",
        plots,
        result=result,
        checklist=lambda task: checklist(task, result.protocol),
        catalogue=catalogue,
        thumbnail=lambda photo: _thumbnail(catalogue, photo),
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
