"""Play a recorded session in the scene, by giving its logged events to the engine again."""

import time
from contextlib import closing, suppress
from queue import Empty

from ...configs.settings import Settings
from ...protocol.client import Control
from ...protocol.ports import Received
from ...retrieval.catalogue import Catalogue
from ..engine import events
from ..engine.engine import Engine
from ..engine.view import view
from ..live.display import Display
from ..live.guessing.linked_catalogue import linked
from ..live.runner import Outlets
from ..store.session import Session

HOLD_S = {"cloud": 5.0, "verdict": 4.0}
"""How long a phase stays, where the plan does not say. The participant's pauses are not worth watching."""
PASSIVE = {"mode": "replay", "action": None, "can_speak": False, "can_type": False, "can_miss": False}
PASSIVE |= {"undoable": None, "demo": None, "prompt": ""}


class _EndedError(Exception):
    """The operator ended the replay."""


def show_session(session: Session, catalogue: Catalogue, outlets: Outlets, own: Settings, speed: float) -> None:
    """Wait for a scene or an audience page, show every step, and say that it is over.

    Meshes are made as the user's `own` settings say. A stored file must not choose a program or a server.
    """
    settings = session.manifest.settings.model_copy(update={"mesh": own.mesh, "remote": own.remote})
    clients, inbox = outlets.clients, outlets.inbox
    engine = Engine(session.manifest.plan, settings)

    def wait(seconds: float) -> None:
        until = time.monotonic() + seconds
        with suppress(Empty):
            while (left := until - time.monotonic()) > 0:
                match inbox.get(timeout=left):
                    case Received(message=Control(action="end")):
                        raise _EndedError
                    case item if callable(item):
                        item()

    def show(**changes: object) -> None:
        display.show(view(engine, session.manifest.simulated).model_copy(update=PASSIVE | changes))

    shapes = outlets.jobs.shapes(settings)
    shapes.warm_up(catalogue.picture(0))
    with closing(Display(linked(catalogue, session), settings, shapes, clients, inbox, outlets.diagnostics)) as display:
        with suppress(_EndedError):
            show()
            while not clients.roles() - {"operator"}:
                wait(0.1)
            for event in session.events():
                step = engine.step
                if not isinstance(event, events.Output):
                    engine.handle_logged(event)
                    outlets.diagnostics.report("the log so far", engine.skipped)
                if engine.step != step and engine.phase != "finished":
                    show()
                    blackout_s = settings.session.blackout_s if engine.phase == "imagine" else 0.0
                    wait((blackout_s or min(engine.duration_s or HOLD_S.get(engine.phase, 1.0), 5.0)) / speed)
        engine.handle(events.Controlled(action="end"))
        show(prompt=engine.text("replayed"))
