"""`dreamwalking export`: write a session or a study as BIDS-EEG."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    name: Annotated[Path, typer.Argument(metavar="SESSION | STUDY.toml", help="A session's id or folder, or a study.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The BIDS data set to make. A session can join one.")],
) -> None:
    """Write a session as BIDS-EEG, or a whole study with a table of its trials."""
    from ..configs.load import load_study
    from ..session.export import TABLE, export_session, export_study
    from ..session.store.session import Session
    from .printing import say

    if name.suffix.lower() != ".toml":
        print(*export_session(Session.open(name), out, say), sep="\n")
        return
    written, left_out = export_study(load_study(name), out, say)
    print(f"{len(written)} participants are in {out}, and their trials in {out / TABLE}.")
    if left_out:
        print(f"Left out, with no consent to sharing on record: {', '.join(left_out)}.")
