"""What `calibrate`, `live` and `demo` share: connecting a session to the amplifier, the server and the terminal."""

import json
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ..acquisition.live.connect import open_source
from ..acquisition.live.markers import MarkerInlet, open_markers
from ..acquisition.live.player import SOURCE_PREFIX
from ..acquisition.live.source import Source
from ..base.errors import InputError
from ..configs.settings import Settings
from ..protocol.client import Control
from ..protocol.ports import Received
from ..server.server import Server
from ..session.live.inbox import Inbox
from ..session.live.runner import Connections, SessionRunner
from ..session.store.session import Session
from .printing import say

END = Received(client=-1, role="operator", message=Control(action="end"))


@contextmanager
def open_connections(settings: Settings, with_markers: bool = False) -> Iterator[tuple[Connections, Server]]:
    inbox = Inbox()
    with Server(settings.server, inbox.put) as server, closing(open_source(settings.amplifier)) as source:
        markers = _markers(settings, source) if with_markers else None
        yield Connections(source, markers, server, inbox, say), server


def introduce(session: Session, server: Server, as_json: bool) -> None:
    links = {role: server.link(role) for role in ("scene", "operator", "audience")}
    for departure in session.manifest.plan.departures:
        say(f"This session departs from the study, and is flagged: {departure}")
    if as_json:
        facts = {"session": session.id, "folder": str(session.folder), "socket": server.socket_url, "links": links}
        print(json.dumps(facts), flush=True)
        return
    say(f"Session {session.id}{' (simulated EEG)' * session.manifest.simulated}, in {session.folder}")
    say(f"  Scene     {links['scene']}\n  Console   {links['operator']}\n  Audience  {links['audience']}")
    say(f"  Headset   open {server.origin} and enter {server.pairing_code()}\nCtrl-C ends the session.")


def sit(runner: SessionRunner) -> None:
    """Run a session. Ctrl-C asks it to end, so that it is never stopped halfway through a write."""
    kinds = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(kind, lambda *_: runner.connections.inbox.put(END)) for kind in kinds]
    try:
        runner.run()
    finally:
        for kind, handler in zip(kinds, before, strict=True):
            signal.signal(kind, handler)


def _markers(settings: Settings, source: Source) -> MarkerInlet | None:
    """Without a named marker stream, take only the one that belongs to this EEG stream, as `play` sends it."""
    source_id = source.description.source_id
    if (name := settings.session.markers) is None:
        if not source_id.startswith(SOURCE_PREFIX):
            return None
        name = f"{source_id}-markers"
    if (inlet := open_markers(name, settings.amplifier.wait_s)) is None:
        raise InputError(f"There is no marker stream {name}. `dreamwalking streams` lists those that there are.")
    return inlet
