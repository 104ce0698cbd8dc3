"""A live session in real time, with speech and adaptation, while its parts are killed one after another.

It fails if samples are lost, if the session does not verify, or if Ctrl-C does not end it cleanly. Memory and latency
are reported for an early and a late stretch of one unbroken run.
"""

import csv
import random
import socket
import tempfile
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import numpy as np
import pylsl
import soundfile
import trimesh
import typer

from ....acquisition.xdf.recovery import read_own
from ....base.process import JobProcess
from ....protocol.binary import Audio, Frame
from ....retrieval.catalogue import STARTER, Catalogue
from ....session.engine.events import Spoke
from ....session.recorded import recorded_parts
from ....simulator.amplifier import outlet_for
from ....simulator.brain import Brain
from .rig import Rig
from .stopwatch import TimedAmplifier, TimedPerson

RATE_HZ, DOWN_S = 512, 3.0
KILLS = [
    *((share, "sender") for share in (0.05, 0.4, 0.7)),
    *((share, "headset") for share in (0.1, 0.5, 0.75)),
    *((share, "mesh server") for share in (0.12, 0.6)),
    *((share, "product") for share in (0.15, 0.95)),
]
EARLY, LATE = (0.2, 0.35), (0.8, 0.95)


@cache
def _outlet(channels: tuple[str, ...]) -> pylsl.StreamOutlet:
    return outlet_for(channels, RATE_HZ, "soak")


def _push(channels: tuple[str, ...], samples: Any, stamps_s: Any) -> None:
    _outlet(channels).push_chunk(samples, stamps_s)


def _serve_meshes(port: int) -> None:
    """Stand in for Hunyuan3D 2.1: every picture becomes a ball, after two seconds."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(2)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(trimesh.creation.icosphere(4).export(file_type="glb"))  # pyright: ignore[reportArgumentType]

        def log_message(self, format: str, *args: object) -> None:
            pass

    HTTPServer(("127.0.0.1", port), Handler).serve_forever()


class KillableAmplifier(TimedAmplifier):
    """Its outlet lives in a process of its own."""

    def __init__(self, brain: Brain) -> None:
        super().__init__(brain, "unused")
        self._outlet = None
        self.process: JobProcess | None = None

    def push(self, samples: Any, stamps_s: list[float]) -> None:
        if process := self.process:
            process.submit(_push, self.brain.channels, samples, stamps_s)

    def switch(self, on: bool) -> None:
        process = JobProcess() if on else None
        if process:
            process.submit(_outlet_ready, self.brain.channels).result()
        with self.lock:
            before, self.process = self.process, process
        if before:
            before.close()


def _outlet_ready(channels: tuple[str, ...]) -> None:
    _outlet(channels)


class Speaker(TimedPerson):
    """Says the word where there is a recording of it, and types it otherwise or when asked again."""

    clips: dict[str, list[Path]]
    _spoken = -1

    def answer(self, trial: int, word: str) -> None:
        if word not in self.clips or trial == self._spoken:
            super().answer(trial, word)
            return
        samples, rate_hz = soundfile.read(random.choice(self.clips[word]), dtype="int16", always_2d=True)
        self._spoken, pieces = trial, np.array_split(samples[:, 0], 10)
        for index, piece in enumerate(pieces):
            header = Audio(trial=trial, rate_hz=rate_hz, samples=len(piece), first=index == 0, last=index == 9)
            self.send(Frame(header, piece.tobytes()))


class Soak:
    def __init__(self, folder: Path, speech: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        mesh = f'mesh.backend = "hunyuan3d-2.1"\nmesh.url = "http://127.0.0.1:{self._port}"'
        self.rig = Rig(folder, Catalogue.open(STARTER), RATE_HZ, mesh)
        self._clips: dict[str, list[Path]] = {}
        with (speech / "index.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                self._clips.setdefault(row["text"], []).append(speech / row["file"])
        self.latencies: list[tuple[float, float]] = []
        self.memory: list[tuple[float, float]] = []
        self.sender_kills_s: list[float] = []
        self.product_kills_s: list[float] = []

    def run(self, seconds: float) -> None:
        rig = self.rig
        rig.calibrate()
        self._amplifier = KillableAmplifier(rig.brain)
        self._amplifier.switch(on=True)
        self._amplifier.keep_sending()
        self._start_meshes()
        self._start_product("--no-realign")
        self.began, kills = time.perf_counter(), sorted(KILLS)
        while (share := (time.perf_counter() - self.began) / seconds) < 1 or kills:
            if kills and share >= kills[0][0]:
                self._kill(kills.pop(0)[1])
            self.memory.append((time.perf_counter(), rig.memory_mb()))
            time.sleep(1)
        self.status = rig.end()
        self._amplifier.switch(on=False)
        self._meshes.close()

    def _kill(self, part: str) -> None:
        print(f"{time.perf_counter() - self.began:6.0f} s: killing the {part}", flush=True)
        if part == "sender":
            self.sender_kills_s.append(pylsl.local_clock())
            self._amplifier.switch(on=False)
            time.sleep(DOWN_S)
            self._amplifier.switch(on=True)
            time.sleep(2 * DOWN_S)  # so that the next kill finds it back
        elif part == "headset":
            self._person.leave()
            time.sleep(DOWN_S)
            self._seat()
        elif part == "mesh server":
            self._meshes.close()
            time.sleep(DOWN_S)
            self._start_meshes()
        else:
            self.product_kills_s.append(pylsl.local_clock())
            self.rig.process.kill()
            self.rig.process.wait()
            self._start_product("--resume")

    def _start_meshes(self) -> None:
        self._meshes = JobProcess()
        self._meshes.submit(_serve_meshes, self._port)

    def _start_product(self, option: str) -> None:
        self.rig.start("live", option)
        self.rig.wait_for_session()
        self._seat()

    def _seat(self) -> None:
        person = self._person = self.rig.seat(Speaker, self._amplifier)
        person.clips, person.latencies, person.pause_s = self._clips, self.latencies, {"cloud": 3.0, "verdict": 3.0}
        person.start()


def faults(soak: Soak) -> list[str]:
    session, found = soak.rig.session, []
    ends_s, samples = [], 0
    for part in recorded_parts(session):
        stamps_s = read_own(session.eeg_path(part))[1].stamps_s
        ends_s.append(stamps_s[-1])
        samples += len(stamps_s)
        steps = set(np.flatnonzero(np.abs(np.diff(stamps_s) * RATE_HZ - 1) > 0.5) + 1)
        found += (
            f"File {part} has a gap at sample {index}, where the sender was not killed."
            for index in sorted(steps)
            if not any(abs(stamps_s[index - 1] - killed_s) < 1 for killed_s in soak.sender_kills_s)
        )
    lost_s = max(killed_s - end_s for killed_s, end_s in zip(soak.product_kills_s, ends_s, strict=False))
    verification = soak.rig.run("replay", session.id, "--verify")
    ledger = session.ledger()
    spoken = sum(bool(trial.word and trial.word.by == "voice") for trial in ledger.trials)
    print(f"{samples} samples; at most {lost_s:.3f} s lost at a kill of the product.")
    print(f"{len(ledger.trials)} trials, {spoken} words heard, {len(ledger.models)} models.")
    print(verification.stderr.splitlines()[-1])
    found += ["Over a second was lost at a kill."] * bool(lost_s > 1)
    found += ["The session does not verify."] * bool(verification.returncode)
    utterances = sum(isinstance(event, Spoke) for event in session.events())
    found += [f"None of {utterances} spoken words was heard."] * (utterances > 2 and not spoken)
    found += ["No trial was decoded."] * (not any(trial.decision for trial in ledger.trials))
    found += [f"Ctrl-C ended it with status {soak.status}."] * bool(soak.status)
    return found + [soak.rig.errors()] * ("Traceback" in soak.rig.errors())


def main(speech: Path, minutes: float = 60) -> None:
    """SPEECH is a folder of spoken words with an index.tsv."""
    seconds = 60 * minutes
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(Path(folder), speech)
        soak.run(seconds)
        for start, stop in (EARLY, LATE):
            memory, latencies = (
                [value for at, value in series if start <= (at - soak.began) / seconds < stop]
                for series in (soak.memory, soak.latencies)
            )
            if memory and latencies:
                median, p95 = np.percentile(latencies, (50, 95))
                print(
                    f"Minutes {start * minutes:.0f} to {stop * minutes:.0f}: "
                    f"{np.median(memory):.0f} MB; last sample to cloud {median:.0f} ms, "
                    f"95th percentile {p95:.0f} ({len(latencies)} trials)"
                )
        if found := faults(soak):
            raise SystemExit("\n".join(found))


if __name__ == "__main__":
    typer.run(main)
