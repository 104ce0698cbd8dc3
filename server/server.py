"""The server in front of the sessions, on a thread of its own."""

import asyncio
import errno
import ipaddress
import socket
import threading
from contextlib import suppress

import uvicorn
from fastapi import APIRouter

from ..base.errors import InputError
from ..configs.server_settings import ServerSettings
from ..protocol.message import MAX_CLIENT_BYTES, Role
from ..protocol.ports import Outgoing
from ..protocol.status import Clock
from .access import Pairing, Tokens
from .app import HEADERS, make_app
from .certificate import certificate_for
from .hub import Hub
from .outbox import Parcel
from .peer import Receive

PAGE: dict[Role, str] = {"scene": "/", "operator": "/console.html", "audience": "/audience.html"}
FLUSH_S = 0.5


class Server:
    """Holds the port from construction, and serves inside `with`.

    `receive` is called on the server's thread, in each client's order, and must not block. `operator_routes` are
    served to the operator's token alone.
    """

    def __init__(self, settings: ServerSettings, receive: Receive, operator_routes: APIRouter | None = None) -> None:
        self._listener = _listen(settings.host, settings.port)
        address, self.port = self._listener.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        if bound.is_unspecified:
            address = "127.0.0.1" if bound.version == 4 else "::1"
        self.certificate = certificate_for(address) if settings.force_https or not bound.is_loopback else None
        """The PEM file that a client must trust, if the server uses HTTPS."""
        host = address if bound.version == 4 else f"[{address}]"
        self.origin = f"{'https' if self.certificate else 'http'}://{host}:{self.port}"
        self.socket_url = f"ws{self.origin.removeprefix('http')}/ws"

        self._tokens, self._pairing = Tokens(), Pairing()
        self._hub = Hub(self._tokens, receive)
        config = uvicorn.Config(
            make_app(self._hub, self._tokens, self._pairing, self.origin, operator_routes),
            ws="websockets-sansio",
            ws_max_size=MAX_CLIENT_BYTES,
            ws_per_message_deflate=False,
            ssl_certfile=self.certificate,
            headers=HEADERS,
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            log_config=None,
            log_level="error",
        )
        config.load()
        self._uvicorn = _Uvicorn(config, self._hub)
        self._loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._run, name="server", daemon=True)

    def __enter__(self) -> "Server":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._uvicorn.should_exit = True
        self._thread.join()

    def token(self, role: Role) -> str:
        return self._tokens.of(role)

    def link(self, role: Role) -> str:
        """Return the address of a role's page. The token is in the fragment, which browsers never send."""
        return f"{self.origin}{PAGE[role]}#token={self.token(role)}"

    def pairing_code(self) -> str | None:
        """Return the code that a headset at `origin` can pair with now, or None if it is spent or has expired."""
        return self._pairing.code()

    def publish(self, message: Outgoing) -> None:
        parcel = Parcel.of(message)
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._hub.publish, parcel)

    def forget(self) -> None:
        self._loop.call_soon_threadsafe(self._hub.forget)

    def clocks(self) -> tuple[Clock, ...]:
        return tuple(clock for peer in self._hub.peers if (clock := peer.clock()))

    def roles(self) -> set[Role]:
        return {peer.role for peer in self._hub.peers}

    def _run(self) -> None:
        with self._listener, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._uvicorn.serve([self._listener]))


class _Uvicorn(uvicorn.Server):
    """Sends the last messages before it stops, and does not wait for a client that no longer reads."""

    def __init__(self, config: uvicorn.Config, hub: Hub) -> None:
        super().__init__(config)
        self._hub = hub

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._hub.flush(FLUSH_S)
        asyncio.get_running_loop().call_later(FLUSH_S, self._cut_off)
        await super().shutdown(sockets)

    def _cut_off(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another session. End that one, or set another `server.port`."
            ) from None
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Set `server.host` to an address of this computer, and `server.port` to a port above 1023."
        ) from None
    # Connections inherit this. Without it, a small message after another can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
