"""Kill a live session at random moments, and after each check what is lost, that it verifies, and that it goes on."""

import random
import tempfile
import time
from pathlib import Path

import typer

from ....acquisition.xdf.recovery import read_own
from ....base.errors import InputError
from ....retrieval.catalogue import STARTER, Catalogue
from ....session.offline.replay import replay, verified
from ....simulator.amplifier import Amplifier
from ....simulator.person import SimulatedPerson
from .rig import Rig

SETTINGS = "speech.enabled = false\nadaptation.enabled = false\nsession.blackout_s = 1\ndecoder.window_s = [0, 1]"


def main(kills: int = 100) -> None:
    rng, lost_s = random.Random(0), []
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder), Catalogue.open(STARTER), 512, SETTINGS)
        rig.calibrate()
        amplifier = Amplifier(rig.brain)
        amplifier.keep_sending()
        for kill in range(kills):
            before = rig.session.parts() if kill else []
            rig.start("live", *(["--resume"] if kill else ["--no-realign", "--candidates", "anchors"]))
            rig.wait_for_session()
            began_s = amplifier.now_s
            person = rig.seat(SimulatedPerson, amplifier)
            person.pause_s = {}
            person.start()
            time.sleep(rng.uniform(0, 3))
            killed_s = amplifier.now_s
            rig.process.kill()
            rig.process.wait()
            lost_s.append(killed_s - max([began_s, *_last_stamp(rig, before)]))
            rig.session.ledger()
        results = list(verified(replay(rig.session, rig.session.manifest.settings)))
    print(f"{kills} kills: at most {max(lost_s):.3f} s lost, and every time the session opened and went on.")
    print(f"Its {sum(bool(result.ranking) for result in results)} decisions verify.")


def _last_stamp(rig: Rig, older_parts: list[int]) -> list[float]:
    parts = sorted(set(rig.session.parts()) - set(older_parts))
    try:
        return read_own(rig.session.eeg_path(parts[-1]))[1].stamps_s[-1:].tolist() if parts else []
    except InputError:  # it was killed before the file had its header
        return []


if __name__ == "__main__":
    typer.run(main)
