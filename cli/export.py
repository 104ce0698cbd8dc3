"""`dreamwalking export`: write a session or a study as BIDS-EEG."""

from pathlib import Path
from typing import Annotated

import typer

from .options import CatalogueFolder


def export(
    name: Annotated[Path, typer.Argument(metavar="SESSION | STUDY.toml", help="A session's id or folder, or a study.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The BIDS data set to make. A session can join one.")],
    catalogue_folder: CatalogueFolder = None,
) -> None:
    """Write a session or a whole study as BIDS-EEG, with a table of its trials."""
    from ..configs.load import load_study
    from ..session.export.derived import TABLE
    from ..session.export.writing import export_session, export_study
    from ..session.store.session import Session
    from .printing import say

    if name.suffix.lower() != ".toml":
        print(*export_session(Session.open(name), out, say, catalogue_folder), sep="\n")
        return
    written, left_out = export_study(load_study(name), out, say, catalogue_folder)
    print(f"{len(written)} participants are in {out}, and their trials in {out / TABLE}.")
    if left_out:
        print(f"Left out, with no consent to sharing on record: {', '.join(left_out)}.")
