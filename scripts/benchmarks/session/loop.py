"""The whole loop at 64 channels and 512 Hz, simulated: latency, processor use, and the replay of an hour."""

import subprocess
import tempfile
import time
from pathlib import Path
from typing import Literal

import numpy as np
import psutil
import typer

from ....retrieval.catalogue import STARTER, Catalogue
from ....session.offline.replay import replay, verified
from ....simulator.amplifier import Amplifier
from ....simulator.person import SimulatedPerson
from .rig import COMMAND, Rig
from .stopwatch import WINDOW_S, TimedAmplifier, TimedPerson

RATE_HZ = 512


def latency(rig: Rig, trials: int) -> None:
    """As by default: all concepts are candidates, no mesh is baked, Whisper is loaded and each word is learnt from."""
    amplifier, since = TimedAmplifier(rig.brain), time.perf_counter()
    amplifier.keep_sending()
    rig.start("live", "--no-realign")
    rig.wait_for_session()
    print(f"From the command to a live session: {time.perf_counter() - since:.1f} s")
    process = psutil.Process(rig.process.pid)
    time.sleep(15)  # the job processes load their models
    used_s = sum(process.cpu_times()[:2])
    time.sleep(15)
    print(f"Recording and monitoring, between trials: {(sum(process.cpu_times()[:2]) - used_s) / 15:.1%} of a core")

    person = rig.seat(TimedPerson, amplifier)
    person.latencies, person.skip_s, person.pause_s = [], 3.2, {}
    person.start()
    while len(person.latencies) < trials and person.is_alive():
        time.sleep(0.2)
    print(f"Memory of all its processes: {rig.memory_mb():.0f} MB of PSS")
    rig.end()
    amplifier.close()
    median, p95, worst = np.percentile([ms for _, ms in person.latencies], (50, 95, 100))
    print(
        f"Last sample to cloud, {trials} trials: median {median:.1f} ms, 95th percentile {p95:.1f}, worst {worst:.1f}"
    )


def hour(rig: Rig) -> None:
    """Record 360 trials in an hour of stream time, hurried, and replay them."""

    class Unhurried(SimulatedPerson):
        def answer(self, trial: int, word: str) -> None:
            self._amplifier.hurry(6.0)
            super().answer(trial, word)

    amplifier = Amplifier(rig.brain)
    rig.start("live", "--no-realign", "--trials", 360)
    rig.wait_for_session()
    rig.seat(Unhurried, amplifier, hurried=True).run()
    rig.process.wait()
    session, began = rig.session, time.perf_counter()
    results = list(verified(replay(session, session.manifest.settings)))
    minutes = (results[-1].stop or 0) / RATE_HZ / 60
    print(f"Replay and verification of {len(results)} trials in {minutes:.0f} min: {time.perf_counter() - began:.1f} s")


def demo() -> None:
    """Time the demo to its first result, and add the blackout that a headless run hurries through."""
    began = time.perf_counter()
    with subprocess.Popen(
        [*COMMAND, "demo", "--headless", "--trials", "1", "--json"], stdout=subprocess.PIPE
    ) as process:
        next(line for line in process.stdout or () if b"ranking" in line)
        print(f"From the command to the first cloud: {time.perf_counter() - began + WINDOW_S:.1f} s")
        process.communicate()


def main(what: Literal["latency", "replay", "demo"], trials: int = 100, catalogue: Path = STARTER) -> None:
    # An hour's words would arrive within a minute, far faster than they can be learnt from.
    settings = "speech.enabled = false\nadaptation.enabled = false" * (what == "replay")
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder), Catalogue.open(catalogue), RATE_HZ, settings)
        if what == "demo":
            demo()
            return
        since = time.perf_counter()
        rig.calibrate()
        print(f"A hurried calibration: {time.perf_counter() - since:.1f} s")
        latency(rig, trials) if what == "latency" else hour(rig)


if __name__ == "__main__":
    typer.run(main)
