"""`dreamwalking demo`: the whole loop, with a simulated participant."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from .live import Trials
from .options import CatalogueFolder, Choice, Config, Json

if TYPE_CHECKING:
    from ..server.server import Server
    from ..session.store.session import Session

PARTICIPANT = "simulated"
ANCHORS = ("dog", "bird", "fish", "cup", "scissors", "chair", "apple", "aeroplane", "flower", "guitar")
BRIEF = {"blocks": 6, "practice_trials": 0, "rest_open_s": 20.0, "rest_closed_s": 10.0, "preview_s": 1.0}
"""A simulated person needs no practice, and little time to rest or to look."""
HEADLESS_TRIALS = 10


def demo(
    headless: Annotated[bool, typer.Option("--headless", help="Run by itself, fast, without a browser.")] = False,
    trials: Trials = None,
    signal_uv: Annotated[float, typer.Option(min=0, max=100, help="The imagery signal's size; 0 for none.")] = 2.5,
    browser: Annotated[bool, typer.Option(help="Open the scene.")] = True,
    seed: Annotated[int, typer.Option(min=0, help="Another seed is another simulated person.")] = 0,
    choice: Choice = None,
    catalogue_folder: CatalogueFolder = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Calibrate a simulated participant and run a session. It needs no hardware."""
    import threading
    import webbrowser

    from ..configs.load import load_settings, settings_from
    from ..retrieval.catalogue import STARTER, Catalogue
    from ..session.store.participant import Participant
    from ..session.training.models import ModelBuilder
    from ..simulator.brain import CAP_32, Brain
    from ..simulator.sessions import Simulation
    from .printing import introduce, print_calibration, print_result, say, sum_up

    def on_start(session: "Session", server: "Server") -> None:
        introduce(session, server, as_json)
        if browser and not headless:
            threading.Thread(target=webbrowser.open, args=(server.link("scene"),), daemon=True).start()

    base = load_settings().changed("server", port=0).changed("session", publish_markers=False)
    base = base.changed("speech", enabled=not headless)
    base = base.changed("calibration", **BRIEF, anchors=base.calibration.anchors if catalogue_folder else ANCHORS)
    settings = settings_from(config, base=base)
    participant, catalogue = Participant(PARTICIPANT), Catalogue.open(catalogue_folder or STARTER)
    brain = Brain(catalogue, signal_uv, seed=seed, channels=CAP_32)
    with participant.claimed(), Simulation(catalogue, settings, brain, seed, say) as simulation:
        say("Calibrating a simulated participant. Nothing here is real EEG.")
        done = simulation.calibrate(participant)
        print_calibration(done, as_json)
        options = {
            "on_result": partial(print_result, as_json=as_json, catalogue=done.calibration.manifest.catalogue),
            "trials": trials or HEADLESS_TRIALS * headless or None,
        }
        simulation.hurried, simulation.on_start = headless, on_start
        with ModelBuilder(done.calibration, catalogue) as models:
            sum_up(simulation.station.live(participant, models, settings, choice, realign=False, demo=True, **options))
