"""What waits to be sent to one client. A newer message replaces an unsent one of its kind, so the wait is bounded."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

from ..protocol.binary import Frame, Picture
from ..protocol.server import ServerMessage

URGENCY = ("welcome", "ping", "refusal", "state", "cloud", "day", "status", "cap", "picture", "texture", "solid")
URGENCY += ("traces", "spectrum")


@dataclass(frozen=True)
class Parcel:
    """A message, encoded once for all clients."""

    type: str
    slot: int
    data: str | bytes

    @classmethod
    def of(cls, message: ServerMessage | Frame) -> "Parcel":
        if not isinstance(message, Frame):
            return cls(message.type, 0, message.to_text())
        header = message.header
        return cls(header.type, header.slot if isinstance(header, Picture) else 0, message.to_bytes())

    @property
    def place(self) -> tuple[int, int]:
        """Parcels of one place replace each other, and the lowest place goes first."""
        return URGENCY.index(self.type), self.slot


class Outbox:
    def __init__(self) -> None:
        self._waiting: dict[tuple[int, int], str | bytes] = {}
        self._changed = asyncio.Event()
        self._closed = False

    def put(self, parcel: Parcel) -> None:
        if not self._closed:
            self._waiting[parcel.place] = parcel.data
            self._changed.set()

    def close(self) -> None:
        """End the iteration after what is waiting now."""
        self._closed = True
        self._changed.set()

    async def __aiter__(self) -> AsyncIterator[str | bytes]:
        while self._waiting or not self._closed:
            if self._waiting:
                yield self._waiting.pop(min(self._waiting))
            else:
                self._changed.clear()
                await self._changed.wait()
