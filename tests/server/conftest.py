"""A real server on a free port of loopback, and real clients of it."""

import queue
import threading
from contextlib import ExitStack, suppress

import pytest
from pylsl import local_clock
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from dreamwalking.configs.server_settings import ServerSettings
from dreamwalking.protocol.binary import read_frame
from dreamwalking.protocol.client import Hello, Pong
from dreamwalking.protocol.message import VERSION
from dreamwalking.protocol.server import SERVER_MESSAGE, Ping
from dreamwalking.protocol.state import State
from dreamwalking.server.server import Server

PATIENCE_S = 30


class Inbox(queue.SimpleQueue):
    def next(self):
        return self.get(timeout=PATIENCE_S)


class Client:
    """Reads all the time. While `awake`, it answers pings on a clock that is `ahead_s` of the host's."""

    def __init__(self, socket, awake, ahead_s):
        self.socket, self.awake, self.ahead_s = socket, awake, ahead_s
        self.inbox, self.pings = Inbox(), 0
        threading.Thread(target=self._read, daemon=True).start()

    def now(self):
        return local_clock() + self.ahead_s

    def send(self, message):
        self.socket.send(message.to_bytes() if hasattr(message, "header") else message.to_text())

    def next(self):
        """Return the next message that is not a ping or, after the last, the close code."""
        return self.inbox.next()

    def _read(self):
        with suppress(ConnectionClosed):
            for data in self.socket:
                message = SERVER_MESSAGE.validate_json(data) if isinstance(data, str) else read_frame(data)
                if not isinstance(message, Ping):
                    self.inbox.put(message)
                    continue
                self.pings += 1
                if self.awake:
                    with suppress(ConnectionClosed):
                        self.send(Pong(id=message.id, time_s=self.now()))
        self.inbox.put(self.socket.protocol.close_rcvd and self.socket.protocol.close_rcvd.code)


@pytest.fixture
def received():
    """What the server has passed to the session."""
    return Inbox()


@pytest.fixture
def server(received):
    with Server(ServerSettings(port=0), received.put) as server:
        yield server


@pytest.fixture
def dial(server):
    """Return `dial(**options)`: an open socket that has said nothing."""
    with ExitStack() as stack:
        yield lambda to=server, **options: stack.enter_context(
            connect(to.socket_url, proxy=None, max_size=None, close_timeout=0.1, **options)
        )


@pytest.fixture
def join(server, dial):
    """Return `join(role)`: a client that has been welcomed. With no role, it has said nothing."""

    def join_(role=None, *, clock="own", awake=True, ahead_s=0.0, to=server, **options):
        client = Client(dial(to, **options), awake, ahead_s)
        if role:
            client.send(Hello(protocol=VERSION, token=to.token(role), clock=clock))
            assert client.next().role == role
        return client

    return join_


@pytest.fixture
def state():
    return lambda step: State(step=step, mode="live", phase="ready", simulated=True, prompt="Drücke A", blackout_s=4)
