"""The whole live loop against a large catalogue, with all its concepts as candidates. The EEG is simulated.

python -m dreamwalking.scripts.benchmarks.search.loop WORK_FOLDER/14000000
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import typer

from ....retrieval.catalogue import Catalogue
from ..session.rig import Rig
from ..session.stopwatch import TimedAmplifier, TimedPerson


def main(catalogue: Path, trials: int = 20) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder), Catalogue.open(catalogue), 512, "speech.enabled = false")
        since = time.perf_counter()
        rig.calibrate()
        print(f"A hurried calibration: {time.perf_counter() - since:.1f} s", flush=True)
        amplifier, since = TimedAmplifier(rig.brain), time.perf_counter()
        amplifier.keep_sending()
        rig.start("live", "--no-realign")
        try:
            rig.wait_for_session()
            print(f"From the command to a live session: {time.perf_counter() - since:.1f} s", flush=True)
            person = rig.seat(TimedPerson, amplifier)
            person.latencies, person.skip_s, person.pause_s = [], 3.2, {}
            person.start()
            while len(person.latencies) < trials and person.is_alive():
                time.sleep(0.2)
            memory = psutil.Process(rig.process.pid).memory_info()
        finally:
            rig.end()
            amplifier.close()
        median, worst = np.percentile([ms for _, ms in person.latencies], (50, 100))
        print(f"Last sample to cloud, {len(person.latencies)} trials: median {median:.0f} ms, worst {worst:.0f} ms")
        print(
            f"The session's own process, mapped files aside: {(memory.rss - getattr(memory, 'shared', 0)) / 1e9:.2f} GB"
        )
        print(rig.errors())


if __name__ == "__main__":
    typer.run(main)
