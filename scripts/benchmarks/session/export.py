"""The memory and time that exporting a long session takes. The EEG is noise, with a cued trial every nine seconds."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from ....acquisition.description import StreamDescription
from ....acquisition.live.source import Chunk
from ....acquisition.xdf.writer import XdfWriter
from ....configs.settings import Settings
from ....retrieval.catalogue import STARTER, Catalogue
from ....session.engine import events
from ....session.engine.plan import Plan
from ....session.store.documents import CatalogueReference
from ....session.store.session import LOG, MANIFEST, Session, SessionManifest

RATE_HZ, CHUNK, TRIAL_S = 512, 32, 9
CHANNELS = tuple(f"E{number}" for number in range(1, 65))
EXPORT = """
import resource, sys
from dreamwalking.cli import main
try:
    main()
finally:
    used = resource.getrusage(resource.RUSAGE_SELF)
    print(used.ru_maxrss * (1 if sys.platform == "darwin" else 1024), used.ru_utime + used.ru_stime)
"""


def write_session(folder: Path, minutes: int) -> Session:
    folder.mkdir()
    catalogue, count, random = Catalogue.open(STARTER), len(CHANNELS), np.random.default_rng(0)
    facts = {"version": "0", "participant": "P01", "simulated": True, "channels": CHANNELS, "model": None}
    settings, plan = Settings().changed("channels", reference="average"), Plan(mode="calibration", agenda=())
    SessionManifest(**facts, catalogue=CatalogueReference.of(catalogue), settings=settings, plan=plan).save(
        folder / MANIFEST
    )
    session, log = Session(folder), []
    stream = StreamDescription("EEG", "amp", "lab", RATE_HZ, CHANNELS, ("EEG",) * count, ("uV",) * count)
    writer = XdfWriter(session.eeg_path(1), stream)
    for start in range(0, 60 * minutes * RATE_HZ, CHUNK):
        writer.write_samples(
            Chunk(10 * random.standard_normal((CHUNK, count), np.float32), np.arange(start, start + CHUNK) / RATE_HZ)
        )
    writer.close()
    for number, time_s in enumerate(range(5, 60 * minutes - 5, TRIAL_S)):
        onset = events.Moment(time_s=time_s, uncertainty_s=0, part=1, arrived_at=0)
        log += (
            events.Began(
                trial=number, purpose="calibration", cue=catalogue.ids[number % 10], onset=onset, window_s=(0, 4)
            ),
            events.Measured(trial=number, rejected=None, start=time_s * RATE_HZ, stop=(time_s + 4) * RATE_HZ),
        )
    (folder / LOG).write_text("".join(event.model_dump_json() + "\n" for event in log), encoding="utf-8")
    return session


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, nargs="+", default=[1, 60])
    print("| Minutes | Recording | Most memory | CPU time |\n|---|---|---|---|")
    for minutes in parser.parse_args().minutes:
        with tempfile.TemporaryDirectory() as folder:
            session = write_session(Path(folder, "session"), minutes)
            command = [sys.executable, "-c", EXPORT, "export", session.folder, "--out", Path(folder, "bids")]
            peak, cpu_s = map(float, subprocess.check_output(command, text=True).split()[-2:])
            size = session.eeg_path(1).stat().st_size
            print(f"| {minutes} | {size / 1e6:.0f} MB | {peak / 1e6:.0f} MB, {peak / size:.2f} times | {cpu_s:.1f} s |")


if __name__ == "__main__":
    main()
