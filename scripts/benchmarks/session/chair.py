"""How long does a default calibration keep a person with a strong signal in the chair? It runs in real time.

python -m dreamwalking.scripts.benchmarks.session.chair
"""

import json
import tempfile
import time
from pathlib import Path

from websockets.sync.client import connect

from ....cli.demo import ANCHORS
from ....lab.simulated import SIGNAL_UV
from ....protocol.client import Control, Hello
from ....protocol.message import VERSION
from ....retrieval.catalogue import STARTER, Catalogue
from ....simulator.amplifier import Amplifier
from ....simulator.brain import Brain
from ....simulator.person import SimulatedPerson
from .rig import Rig

PAUSES_S = {"instruction": 6.0, "ready": 1.5, "break": 30.0}


def operate(rig: Rig) -> None:
    """Press Finish and fit as soon as the console says that it is enough."""
    began_s, said = time.monotonic(), set[str]()

    def note(what: str) -> bool:
        if new := what not in said:
            said.add(what)
            print("{:.0f} min {:02.0f} s: ".format(*divmod(time.monotonic() - began_s, 60)) + what, flush=True)
        return new

    with connect(rig.socket_url, max_size=None, proxy=None) as socket:
        socket.send(Hello(protocol=VERSION, token=rig.token("operator")).to_text())
        for message in (json.loads(data) for data in socket if isinstance(data, str)):
            if progress := message.get("progress"):
                note(f"{progress['done'] // len(ANCHORS)} blocks are recorded")
            if (message.get("running_score") or {}).get("enough") and note("the console says that it is enough"):
                socket.send(Control(action="fit").to_text())
            if outcome := message.get("outcome"):
                note(outcome)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder), Catalogue.open(STARTER), rate_hz=256.0)
        amplifier = Amplifier(Brain(rig.catalogue, SIGNAL_UV))
        rig.start("calibrate", "--anchors", ",".join(ANCHORS))
        rig.wait_for_session()
        person = rig.seat(SimulatedPerson, amplifier)
        person.pause_s = PAUSES_S
        person.start()
        operate(rig)
        rig.process.wait()


if __name__ == "__main__":
    main()
