"""`dreamwalking export`: write a session as BIDS-EEG."""

import re
from pathlib import Path
from typing import Annotated

import typer


def export(
    name: Annotated[Path, typer.Argument(metavar="SESSION", help="A session's id or folder.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The BIDS data set to make, or to add to.")],
) -> None:
    """Write a session's EEG and trials as BIDS-EEG."""
    from ..acquisition.bids import write_bids
    from ..session.runtime.recordings import session_recordings
    from ..session.store.session import Session

    session = Session.open(name)
    # Sessions are numbered, since their names would give away the date.
    folder = session.folder.resolve()
    number = sum(path.parent.name < folder.name for path in folder.parent.glob("*/manifest.json"))
    subject = re.sub(r"[-_]", "", session.manifest.participant)
    mains_hz = session.manifest.settings.amplifier.mains_hz
    for path in write_bids(list(session_recordings(session)), out, subject, f"{number + 1:02}", mains_hz):
        print(path)
