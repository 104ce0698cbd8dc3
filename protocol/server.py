"""Text messages from the server to a client."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from .day import Day
from .message import Count, Message, Role
from .state import State
from .status import Cap, Spectrum, Status, Traces


class Welcome(Message):
    """The answer to an accepted `hello`. The current state, cloud, solid and pictures follow."""

    type: Literal["welcome"] = "welcome"
    protocol: int
    role: Role


class Ping(Message):
    """Sent to scenes ten times a second, to measure their clocks."""

    type: Literal["ping"] = "ping"
    id: Count


class Refusal(Message):
    """Why the client's last message was not accepted."""

    type: Literal["refusal"] = "refusal"
    reason: str


ServerMessage = Welcome | Ping | Refusal | State | Day | Status | Traces | Cap | Spectrum
SERVER_MESSAGE: TypeAdapter[ServerMessage] = TypeAdapter(Annotated[ServerMessage, Field(discriminator="type")])
