"""One client that has shown its token: what it is sent, and what is accepted from it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from ..protocol.binary import Audio, Frame, read_frame
from ..protocol.client import CLIENT_MESSAGE, Hello, Pong, Press, Shown
from ..protocol.message import VERSION, Role
from ..protocol.ports import Departed, Received, Stamp
from ..protocol.server import Refusal, ServerMessage, Welcome
from ..protocol.status import Clock
from .access import may_send
from .outbox import Outbox, Parcel
from .scene_clock import Incoming, SceneClock

MAX_MESSAGES_A_SECOND = 1000
GOING_AWAY, POLICY_VIOLATION = 1001, 1008
PUBLIC = ("state", "cloud", "solid", "texture", "picture")
"""All else that is published is for the operator alone."""

Receive = Callable[[Received | Departed], None]


class Peer:
    def __init__(self, number: int, role: Role, hello: Hello, socket: WebSocket, receive: Receive) -> None:
        self._number, self._socket, self._receive = number, socket, receive
        self.role: Role = role
        self.token, self._close_code = hello.token, GOING_AWAY
        timed = role == "scene" and hello.clock == "own"
        self._clock = SceneClock(self._send, self._deliver, self._depart) if timed else None
        self._second, self._messages = 0, 0
        self._outbox = Outbox()
        self._send(Welcome(protocol=VERSION, role=role))
        self._writing = asyncio.create_task(self._write())

    def offer(self, parcel: Parcel) -> None:
        if self.role == "operator" or parcel.type in PUBLIC:
            self._outbox.put(parcel)

    def clock(self) -> Clock | None:
        """Return how well the clock is known, if this is a scene and it is awake."""
        if self._clock is not None:
            return self._clock.report
        return Clock(uncertainty_ms=0, drift_ppm=0) if self.role == "scene" else None

    def finish(self) -> asyncio.Task[None]:
        """Return the task that sends what is waiting and then closes the socket."""
        self._outbox.close()
        return self._writing

    def dismiss(self, reason: str) -> None:
        """Turn it away for good. Nothing more is taken from it."""
        self._close_code = POLICY_VIOLATION
        self._send(Refusal(reason=reason))
        self.finish()

    async def run(self) -> None:
        """Read until the socket closes."""
        pinging = asyncio.create_task(self._clock.keep_pinging()) if self._clock else None
        try:
            while (data := await next_message(self._socket)) is not None and self._close_code == GOING_AWAY:
                self._take(data)
        finally:
            self._writing.cancel()
            if pinging and self._clock:
                pinging.cancel()
                self._clock.start_afresh()
            if self.role == "scene" and not (self._clock and self._clock.asleep):
                self._depart()

    async def _write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the socket has closed, which `run` notices
            async for data in self._outbox:
                await (self._socket.send_text(data) if isinstance(data, str) else self._socket.send_bytes(data))
            await self._socket.close(self._close_code)

    def _take(self, data: str | bytes) -> None:
        try:
            self._count()
            message = parse(data)
            if not may_send(self.role, message):
                kind = message.header.type if isinstance(message, Frame) else message.type
                raise ValueError(f"The {self.role} may not send `{kind}`.")
        except ValueError as error:
            self._send(Refusal(reason=str(error)))
            return
        if self._clock is not None:
            self._clock.take(message)
        elif isinstance(message, Shown | Press):
            self._deliver(message, Stamp(message.time_s, 0.0, on_amplifier_clock=True, timed_by=message.timed_by))
        elif not isinstance(message, Pong):
            self._deliver(message, None)

    def _count(self) -> None:
        second = int(time.monotonic())
        self._second, self._messages = second, self._messages + 1 if second == self._second else 1
        if self._messages > MAX_MESSAGES_A_SECOND:
            raise ValueError(f"Send at most {MAX_MESSAGES_A_SECOND} messages a second, with audio in larger pieces.")

    def _send(self, message: ServerMessage) -> None:
        self._outbox.put(Parcel.of(message))

    def _deliver(self, message: Incoming, stamp: Stamp | None) -> None:
        self._receive(Received(self._number, self.role, message, stamp))

    def _depart(self) -> None:
        self._receive(Departed(self._number))


async def next_message(socket: WebSocket) -> str | bytes | None:
    """Return None once the socket has closed."""
    event = await socket.receive()
    return event.get("bytes") if event.get("text") is None else event["text"]


def parse(data: str | bytes) -> Incoming:
    """Return a client's message, or raise ValueError with a sentence for its author."""
    try:
        if isinstance(data, str):
            return CLIENT_MESSAGE.validate_json(data)
        frame = read_frame(data)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "message"
        raise ValueError(f"Invalid {where}: {fault['msg'][:300]}.") from None
    if not isinstance(frame.header, Audio):
        raise ValueError("The only binary message that a client may send is `audio`.")
    return Frame(frame.header, frame.payload)
