"""`dreamwalking demo`: the whole loop, with a simulated participant."""

from typing import Annotated

import typer

from .live import Trials, run_live
from .options import CatalogueFolder, Config, Json, settings_from

PARTICIPANT = "simulated"
ANCHORS = ("dog", "bird", "fish", "cup", "scissors", "chair", "apple", "aeroplane", "flower", "guitar")
BLOCKS = 6
HEADLESS_TRIALS = 10


def demo(
    headless: Annotated[bool, typer.Option("--headless", help="Run by itself, fast, without a browser.")] = False,
    trials: Trials = None,
    signal_uv: Annotated[float, typer.Option(min=0, max=100, help="The imagery signal's size; 0 for none.")] = 2.5,
    browser: Annotated[bool, typer.Option(help="Open the scene.")] = True,
    seed: Annotated[int, typer.Option(min=0, help="Another seed is another simulated person.")] = 0,
    catalogue_folder: CatalogueFolder = None,
    config: Config = None,
    as_json: Json = False,
) -> None:
    """Calibrate a simulated participant and run a session. It needs no hardware."""
    import webbrowser

    from ..configs.load import load_settings
    from ..protocol.state import Option
    from ..retrieval.catalogue import STARTER, Catalogue
    from ..session import planning
    from ..session.store.participant import Participant
    from ..session.training.models import ModelBuilder
    from ..simulator.brain import Brain
    from .printing import print_calibration, say
    from .simulation import Simulation

    base = load_settings().changed("server", port=0).changed("session", publish_markers=False)
    base = base.changed("speech", enabled=not headless)
    base = base.changed("calibration", blocks=BLOCKS, anchors=base.calibration.anchors if catalogue_folder else ANCHORS)
    settings = settings_from(config, base=base)
    participant, catalogue = Participant(PARTICIPANT), Catalogue.open(catalogue_folder or STARTER)
    simulation = Simulation(participant, catalogue, settings, Brain(catalogue, signal_uv, seed=seed), seed)
    with participant.claimed():
        say("Calibrating a simulated participant. Nothing here is real EEG.")
        done = simulation.calibrate()
        print_calibration(done, as_json)
        anchors = done.model.anchors
        names = simulation.names(anchors)
        options = tuple(Option(concept=concept, name=name) for concept, name in names.items())
        plan = planning.live_plan(participant, catalogue, settings, anchors, anchors, realign=False)
        plan = plan.model_copy(update={"demo_options": options})
        with (
            ModelBuilder(done.calibration, catalogue) as models,
            simulation.in_the_chair(names, headless) as (connections, server),
        ):
            stream = connections.source.description
            session = planning.new_session(participant, plan, catalogue, settings, stream, model=done.model)
            if browser and not headless:
                webbrowser.open(server.link("scene"))
            run_live(session, models, connections, server, trials or (HEADLESS_TRIALS if headless else None), as_json)
