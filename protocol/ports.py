"""What passes between a running session and the server in front of it."""

from dataclasses import dataclass
from typing import Protocol

from .binary import Audio, Cloud, Frame, Picture, Solid, Texture
from .client import ClientMessage, TimedBy
from .day import Day
from .message import Role
from .state import State
from .status import Cap, Clock, Spectrum, Status, Traces

Outgoing = (
    State | Day | Status | Traces | Cap | Spectrum | Frame[Cloud] | Frame[Solid] | Frame[Texture] | Frame[Picture]
)


@dataclass(frozen=True)
class Stamp:
    """When a client's `time_s` was."""

    time_s: float
    uncertainty_s: float
    on_amplifier_clock: bool
    """If false, `time_s` is on the host's LSL clock."""
    timed_by: TimedBy | None = None


@dataclass(frozen=True)
class Received:
    """A message that the client's role allows. `shown` and `press` come with a stamp, and the rest without."""

    client: int
    role: Role
    message: ClientMessage | Frame[Audio]
    stamp: Stamp | None = None


@dataclass(frozen=True)
class Departed:
    """A scene closed its socket, or stopped answering pings, as a sleeping headset does."""

    client: int


class Clients(Protocol):
    """Everyone who is connected. Safe to call from any thread, and never blocks."""

    def publish(self, message: Outgoing) -> None: ...

    def clocks(self) -> tuple[Clock, ...]:
        """Return one entry for each connected scene."""
        ...

    def roles(self) -> set[Role]:
        """Return the roles that are connected."""
        ...
