"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Config = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="TOML settings to lay over the defaults.")
]
CatalogueFolder = Annotated[
    Path | None,
    typer.Option(
        "--catalogue", metavar="DIR", help="Defaults to the participant's own, or else the starter catalogue."
    ),
]
Events = Annotated[
    list[str] | None,
    typer.Option("--event", metavar="MARKER=CONCEPT", help="Treat this marker as a trial of this concept. Repeatable."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
Choice = Annotated[
    str | None,
    typer.Option(
        "--candidates",
        metavar="all|mostly-anchors|anchors|FILE",
        help="What the participant is told to imagine; a file has one word or wnid a line. The default is all.",
    ),
]
Resume = Annotated[
    bool, typer.Option("--resume", help="Go on with the participant's latest session, as it was set up.")
]
Study = Annotated[
    Path | None, typer.Option("--study", metavar="FILE", help="Follow this study file. --config is laid over it.")
]
ParticipantId = Annotated[str, typer.Option("--participant", metavar="ID", help="The person's pseudonym.")]
