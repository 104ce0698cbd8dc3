"""The real command in a process of its own, with a simulated participant in the chair, for benchmarks."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import psutil

from ....cli.demo import ANCHORS
from ....retrieval.catalogue import Catalogue
from ....retrieval.words import Vocabulary
from ....session.store.session import Session
from ....simulator.amplifier import Amplifier
from ....simulator.brain import Brain
from ....simulator.person import SimulatedPerson
from ..lsl import confine_lsl

COMMAND = (sys.executable, "-m", "dreamwalking")
Someone = TypeVar("Someone", bound=SimulatedPerson)


def own_gb(process: psutil.Process) -> float:
    """Return its memory, mapped files aside."""
    memory = process.memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) / 1e9


class Rig:
    """Everything lives in `folder`, and LSL stays on this machine. Make it before any other use of LSL."""

    def __init__(self, folder: Path, catalogue: Catalogue, rate_hz: float, settings: str = "") -> None:
        confine_lsl(folder)
        os.environ["DREAMWALKING_HOME"] = str(folder / "home")
        self.catalogue, self.config = catalogue, folder / "settings.toml"
        self.config.write_text(f"server.port = 0\ncalibration.blocks = 6\n{settings}", encoding="utf-8")
        self._errors = folder / "errors.txt"
        self.brain = Brain(catalogue, signal_uv=3.0, rate_hz=rate_hz)
        vocabulary = Vocabulary(catalogue)
        self.names = {(concept := vocabulary.require(word)): catalogue.name(concept) for word in ANCHORS}

    def start(self, *arguments: object) -> None:
        options = () if "--resume" in arguments else ("--config", self.config)
        command = [*COMMAND, *map(str, (*arguments, *options)), "--participant", "rig", "--json"]
        with self._errors.open("ab") as errors:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, encoding="utf-8")

    def errors(self) -> str:
        """Return all that the commands have written to standard error."""
        return self._errors.read_text(encoding="utf-8", errors="replace")

    def wait_for_session(self) -> None:
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise SystemExit(self.errors())
        self._facts: dict[str, Any] = json.loads(line)
        self.session = Session(Path(self._facts["folder"]))
        threading.Thread(target=self.process.stdout.read, daemon=True).start()  # a full pipe would stall it

    @property
    def socket_url(self) -> str:
        return self._facts["socket"]

    def token(self, role: str) -> str:
        return urlsplit(self._facts["links"][role]).fragment.removeprefix("token=")

    def seat(self, kind: type[Someone], amplifier: Amplifier, hurried: bool = False) -> Someone:
        return kind(amplifier, self.names, self.socket_url, self.token("scene"), hurried=hurried, seed=self.process.pid)

    def calibrate(self) -> None:
        amplifier = Amplifier(self.brain)
        self.start("calibrate", "--anchors", ",".join(ANCHORS), "--catalogue", self.catalogue.path)
        self.wait_for_session()
        self.seat(SimulatedPerson, amplifier, hurried=True).run()
        amplifier.close()
        if self.process.wait():
            raise SystemExit(self.errors())

    def end(self) -> int:
        """Press Ctrl-C, and return the exit status."""
        self.process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        return self.process.wait(60)

    def memory_mb(self) -> float:
        """Of the command and its job processes, as PSS: a page that several of them share counts once."""
        process = psutil.Process(self.process.pid)
        found = (each.as_dict(["memory_full_info"])["memory_full_info"] for each in (process, *process.children(True)))
        return sum(getattr(each, "pss", getattr(each, "uss", 0)) for each in found) / 1e6

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", check=False)
