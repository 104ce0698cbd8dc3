"""`dreamwalking lab`: the whole lab day, led from the console."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .options import CatalogueFolder, Config, Json


def lab(
    studies: Annotated[Path, typer.Option(metavar="DIR", help="Offer the study files in this folder.")] = Path(),
    exports: Annotated[Path, typer.Option(metavar="DIR", help="The BIDS data set to export to.")] = Path("bids"),
    browser: Annotated[bool, typer.Option(help="Open the console.")] = True,
    catalogue_folder: CatalogueFolder = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Run a whole lab day from the console: amplifier, participants, calibration, sessions and reports."""
    import signal
    import threading
    import webbrowser

    from ..lab.day import LabDay
    from .printing import links_of, say

    stop = threading.Event()
    for kind in (signal.SIGINT, signal.SIGTERM):
        signal.signal(kind, lambda *_: stop.set())
    with LabDay(config, catalogue_folder, studies, exports, say) as day:
        links = links_of(day.server)
        if as_json:
            print(json.dumps({"socket": day.server.socket_url, "links": links}), flush=True)
        else:
            say(f"The console is at {links['operator']}\nEverything else is done there. Ctrl-C ends the day.")
        if browser:
            threading.Thread(target=webbrowser.open, args=(links["operator"],), daemon=True).start()
        while not stop.wait(0.2):  # Windows delivers no signal during a wait without end
            pass
