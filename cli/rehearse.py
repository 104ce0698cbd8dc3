"""`dreamwalking rehearse`: run a whole study on simulated people."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from .options import CatalogueFolder, Json


def rehearse(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the sessions, the report and the export.")],
    study: Annotated[Path | None, typer.Argument(metavar="[STUDY.toml]", help="Defaults to the example study.")] = None,
    people: Annotated[int, typer.Option(min=2, max=99)] = 8,
    signal_uv: Annotated[
        float,
        typer.Option(min=0, max=100, help="The imagery signal's mean size. People differ by up to a quarter of it."),
    ] = 2.75,
    catalogue_folder: CatalogueFolder = None,
    as_json: Json = False,
) -> None:
    """Run a study on simulated people, faster than real time, through to its report and export.

    The last person has no signal, agrees with every cloud, and does not consent to sharing.
    """
    import os
    import shutil

    from ..configs.load import DEFAULTS, load_study
    from ..retrieval.catalogue import STARTER, Catalogue
    from ..session.export.writing import export_study
    from ..simulator.sessions import rehearse_study
    from .printing import say
    from .study import report_study

    study = study or DEFAULTS.parent / "examples" / "study.toml"
    planned, catalogue = load_study(study), Catalogue.open(catalogue_folder or STARTER)
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder. Choose another.")
    out.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(study, out / "study.toml")
    os.environ["DREAMWALKING_HOME"] = str(out.resolve() / "home")  # simulated people never join the lab's own
    rehearse_study(planned, catalogue, people, say, signal_uv)
    report_study(planned, out / "report.html", as_json)
    export_study(planned, out / "bids", say)
    say(f"The export is in {out / 'bids'}.")
