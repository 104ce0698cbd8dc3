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
    from collections.abc import Iterator
    from contextlib import closing, contextmanager

    from ..configs.load import load_settings
    from ..protocol.state import Option
    from ..retrieval.catalogue import STARTER, Catalogue
    from ..server.server import Server
    from ..session.runtime import planning
    from ..session.runtime.calibration_sitting import CalibrationSitting
    from ..session.runtime.models import Models
    from ..session.runtime.sitting import Room
    from ..session.store.participant import Participant
    from ..simulator.amplifier import Amplifier
    from ..simulator.brain import Brain
    from ..simulator.person import Person
    from .printing import print_calibration, say
    from .room import open_room, sit

    base = load_settings().changed("server", port=0).changed("session", publish_markers=False)
    base = base.changed("speech", enabled=not headless)
    base = base.changed("calibration", blocks=BLOCKS, anchors=base.calibration.anchors if catalogue_folder else ANCHORS)
    settings = settings_from(config, base=base)
    catalogue = Catalogue.open(catalogue_folder or STARTER)
    plan = planning.calibration_plan(catalogue, settings, None)
    names = {task.anchor.concept: task.anchor.name for task in plan.agenda if task.anchor}
    brain = Brain(catalogue, signal_uv, seed=seed)

    @contextmanager
    def in_the_chair(hurried: bool) -> Iterator[tuple[Room, Server]]:
        """Each sitting gets a new amplifier, because hurrying leaves its clock ahead of the browser's."""
        with closing(Amplifier(brain)) as amplifier:
            wired = settings.changed("amplifier", backend="lsl", stream=amplifier.source_id)
            with open_room(wired) as (room, server):
                access = (server.socket_url, server.token("scene"))
                person = Person(amplifier, names, *access, hurried=hurried, certificate=server.certificate, seed=seed)
                person.start()
                yield room, server
            person.join()

    participant = Participant(PARTICIPANT)
    with participant.claimed():
        say("Calibrating a simulated participant. Nothing here is real EEG.")
        with in_the_chair(hurried=True) as (room, _):
            session = planning.new_session(participant, plan, catalogue, settings, room.source.description)
            sitting = CalibrationSitting(session, participant, catalogue, room)
            sit(sitting)
        done = sitting.result()
        print_calibration(done, as_json)
        options = tuple(Option(concept=concept, name=name) for concept, name in names.items())
        plan = planning.live_plan(catalogue, settings, list(names), False).model_copy(update={"demo_options": options})
        with Models(done.calibration, catalogue) as models, in_the_chair(hurried=headless) as (room, server):
            stream = room.source.description
            session = planning.new_session(participant, plan, catalogue, settings, stream, model=done.model)
            if browser and not headless:
                webbrowser.open(server.link("scene"))
            run_live(session, models, room, server, trials or (HEADLESS_TRIALS if headless else None), as_json)
