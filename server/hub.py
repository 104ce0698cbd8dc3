"""Admits clients, and keeps the latest of everything for those that come later. It lives on the event loop."""

import asyncio
import itertools
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect

from ..protocol.client import Hello
from ..protocol.message import VERSION, Role
from ..protocol.server import Refusal
from .access import Tokens
from .outbox import Parcel
from .peer import POLICY_VIOLATION, Peer, Receive, next_message, parse

HELLO_WAIT_S = 30
UNKNOWN = "This link is not from the running session. Open the link that it printed, or pair again."


class Hub:
    def __init__(self, tokens: Tokens, receive: Receive) -> None:
        self._tokens, self._receive = tokens, receive
        self._numbers = itertools.count(1)
        self._latest: dict[tuple[int, int], Parcel] = {}
        self.peers: tuple[Peer, ...] = ()
        """Replaced and never changed, so that another thread may read it."""

    def publish(self, parcel: Parcel) -> None:
        self._latest[parcel.place] = parcel
        for peer in self.peers:
            peer.offer(parcel)

    def forget(self) -> None:
        """A session is over. A client that comes later is sent only its last state, and the day."""
        self._latest = {place: parcel for place, parcel in self._latest.items() if parcel.type in ("state", "day")}

    def dismiss_unpaired(self) -> None:
        for peer in self.peers:
            if self._tokens.role(peer.token) is None:
                peer.dismiss("The operator has unpaired this headset.")

    async def serve(self, socket: WebSocket) -> None:
        """Look after one socket until it closes. Its Origin is not checked: the token alone admits it."""
        with suppress(WebSocketDisconnect, TimeoutError):
            await socket.accept()
            if (data := await asyncio.wait_for(next_message(socket), HELLO_WAIT_S)) is None:
                return
            try:
                role, hello = self._admit(data)
            except ValueError as error:
                await socket.send_text(Refusal(reason=str(error)).to_text())
                await socket.close(POLICY_VIOLATION)
            else:
                await self._attend(Peer(next(self._numbers), role, hello, socket, self._receive))

    async def flush(self, timeout_s: float) -> None:
        """Send every client what is waiting for it, and close its socket."""
        if self.peers:
            await asyncio.wait([peer.finish() for peer in self.peers], timeout=timeout_s)

    def _admit(self, data: str | bytes) -> tuple[Role, Hello]:
        hello = parse(data)
        if not isinstance(hello, Hello):
            raise ValueError("The first message must be `hello`.")
        if hello.protocol != VERSION:
            raise ValueError(f"The server speaks protocol {VERSION}, not {hello.protocol}. Update the older side.")
        if (role := self._tokens.role(hello.token)) is None:
            raise ValueError(UNKNOWN)
        return role, hello

    async def _attend(self, peer: Peer) -> None:
        for parcel in self._latest.values():
            peer.offer(parcel)
        self.peers = (*self.peers, peer)
        try:
            await peer.run()
        finally:
            self.peers = tuple(other for other in self.peers if other is not peer)
