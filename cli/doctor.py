"""`dreamwalking doctor`: check the set-up before a participant arrives."""

import json
from typing import Annotated

import typer

from .options import CatalogueFolder, Config, Json


def doctor(
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Download the models, so that sessions need no network.")
    ] = False,
    config: Config = None,
    catalogue: CatalogueFolder = None,
    as_json: Json = False,
) -> None:
    """Check the settings, LSL, the pages, the disk, the catalogue, the models, the GPU and g.tec's pygds."""
    from ..session.doctor import examine

    findings = examine(config, catalogue, fetch)
    ok = all(status != "fail" for status, _ in findings.values())
    if as_json:
        results = {name: {"status": status, "detail": detail} for name, (status, detail) in findings.items()}
        print(json.dumps({"ok": ok, "checks": results}, indent=2))
    else:
        for name, (status, detail) in findings.items():
            typer.secho(f"{status:<5}", fg={"ok": "green", "note": "yellow", "fail": "red"}[status], nl=False)
            typer.echo(f"{name:<10} {detail}")
    raise typer.Exit(0 if ok else 1)
