"""Play a recorded session in the scene, by giving its logged events to the engine again."""

import time
from contextlib import closing, suppress
from queue import Empty

from ...protocol.ports import Clients
from ...retrieval.catalogue import Catalogue
from ..engine import events
from ..engine.engine import Engine
from ..engine.view import view
from ..live.diagnostics import Diagnostics
from ..live.display import Display
from ..live.inbox import Inbox
from ..live.linked_catalogue import linked
from ..store.session import Session

HOLD_S = {"cloud": 5.0, "verdict": 4.0}
"""How long a phase stays, where the plan does not say. The participant's pauses are not worth watching."""


def show_session(
    session: Session, catalogue: Catalogue, clients: Clients, inbox: Inbox, diagnostics: Diagnostics, speed: float
) -> None:
    """Wait for a scene to connect, and then show every step."""
    settings = session.manifest.settings
    engine = Engine(session.manifest.plan, settings)
    passive = {"mode": "replay", "action": None, "can_speak": False, "can_type": False, "undoable": None, "demo": None}

    def wait(seconds: float) -> None:
        until = time.monotonic() + seconds
        with suppress(Empty):
            while (left := until - time.monotonic()) > 0:
                if callable(item := inbox.get(timeout=left)):
                    item()

    with closing(Display(linked(catalogue, session), settings, clients, inbox, diagnostics)) as display:
        display.warm_up()
        while not clients.clocks():
            wait(0.1)
        for event in session.events():
            step = engine.step
            if not isinstance(event, events.Output):
                with suppress(Exception):  # as in `Engine.restore`
                    engine.handle(event)
            if engine.step != step:
                display.show(view(engine, session.manifest.simulated).model_copy(update=passive | {"prompt": ""}))
                blackout_s = settings.session.blackout_s if engine.phase == "imagine" else 0.0
                wait((blackout_s or min(engine.duration_s or HOLD_S.get(engine.phase, 1.0), 5.0)) / speed)
