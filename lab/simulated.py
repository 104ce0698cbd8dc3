"""The simulator as a lab day's amplifier, with a simulated person under its cap."""

import math
import secrets
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ..configs.server_settings import ServerSettings
from ..protocol.message import Role
from ..protocol.ports import Outgoing
from ..protocol.state import State
from ..protocol.status import Clock
from ..protocol.wording import prompt
from ..retrieval.catalogue import Catalogue
from ..server.server import Server
from ..session.store.session import Session
from ..simulator.amplifier import Amplifier
from ..simulator.brain import Brain
from ..simulator.person import SimulatedPerson
from ..simulator.sessions import names_for
from .station import LabStation

OWN_SOURCE = "simulated-lab-"
SIGNAL_UV = 4.0
RATE_HZ = 128.0


class Simulator:
    def __init__(self, catalogue: Catalogue, station: LabStation) -> None:
        self._catalogue, self._station = catalogue, station
        self.amplifier = Amplifier(Brain(catalogue, SIGNAL_UV, RATE_HZ), OWN_SOURCE + secrets.token_hex(4))
        self.amplifier.keep_sending()
        self._person: SimulatedPerson | None = None
        self._backstage: Server | None = None

    def close(self) -> None:
        self.amplifier.close()

    @contextmanager
    def sitting(self, participant: str, sessions: int, catalogue: Catalogue, hurried: bool) -> Iterator[None]:
        """Hold one session. An id is always the same brain, and no two sessions have the same noise."""
        self._catalogue = catalogue
        with self.amplifier.lock:
            self.amplifier.brain = Brain(catalogue, SIGNAL_UV, RATE_HZ, zlib.crc32(participant.encode()), sessions)
        with ExitStack() as stack:
            stack.callback(self._stand_up)
            if hurried:
                self._backstage = stack.enter_context(Server(ServerSettings(port=0), self._station.deliver))
                self._station.stand_in = _Curtain(self._backstage, self._station.server)
            yield

    def sit_down(self, session: Session) -> None:
        """Call it once the session is recording."""
        server, hurried = self._backstage or self._station.server, self._backstage is not None
        names, access = names_for(session, self._catalogue), (server.socket_url, server.token("scene"))
        self._person = SimulatedPerson(self.amplifier, names, *access, hurried=hurried, certificate=server.certificate)
        if hurried:
            self._person.pause_s["break"] = math.inf  # or the operator would have no time to read the score
        self._person.start()

    def _stand_up(self) -> None:
        if self._person:
            self._person.leave()
            self._person.join()
        self._person = self._backstage = self._station.stand_in = None
        self.amplifier.settle()
        self._station.idle()


class _Curtain:
    """Shows a hurried calibration to the simulated person alone. To anyone else it would be a fast flicker."""

    def __init__(self, backstage: Server, house: Server) -> None:
        self._backstage, self._house = backstage, house

    def publish(self, message: Outgoing) -> None:
        if isinstance(message, State):
            self._backstage.publish(message)
            calm: dict[str, object] = {"action": None, "can_miss": False}
            if message.phase not in ("break", "paused", "fitting", "finished"):
                calm |= {"phase": "waiting", "prompt": prompt("hurrying", message.language)}
                calm |= {"cue": None, "pictures": (), "duration_s": None}
            message = message.model_copy(update=calm)
        self._house.publish(message)

    def clocks(self) -> tuple[Clock, ...]:
        return self._backstage.clocks() + self._house.clocks()

    def roles(self) -> set[Role]:
        return self._house.roles()
