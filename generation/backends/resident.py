"""A model that stays loaded, in a process of its own Python environment. `resident_host.py` is the other end."""

import json
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from ...base.errors import InputError
from ...base.files import home
from ..settings import RESIDENT, MeshSettings
from .backend import LOOK_EVERY_S, DroppedError
from .command import end_process, last_line

HOST = Path(__file__).with_name("resident_host.py")


class Resident:
    """Starts on first use, and again after any failure, since a CUDA error spoils its process for good."""

    def __init__(self, settings: MeshSettings) -> None:
        if not (settings.python and settings.clone):
            raise InputError(
                f"The mesh back end {settings.backend} has nowhere to run. Set the mesh `python` and `clone` on the "
                "computer with the GPU, and in a lab that uses a worker set `remote.port`."
            )
        self._settings, self._name = settings, f"The {settings.backend} model"
        self._log = home() / f"{settings.backend}.log"
        self._one_job, self._starting = threading.Lock(), threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: SimpleQueue[str] = SimpleQueue()
        self._loaded = self._closed = False

    def generate(self, png: bytes, stale: threading.Event) -> bytes:
        with self._one_job, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            process = self._running()
            while not (self._loaded or stale.is_set()):  # with no deadline: the first time, it downloads its weights
                self._loaded = self._reply(process) == "ready"
            if stale.is_set():
                raise DroppedError
            Path(name, "picture.png").write_bytes(png)
            _send(process, name)
            deadline, told = time.monotonic() + self._settings.timeout_s, False
            while not (reply := self._reply(process)):
                if time.monotonic() > deadline:
                    end_process(process)
                    raise InputError(
                        f"{self._name} gave no mesh in {self._settings.timeout_s:g} s and was stopped. "
                        "Lower the mesh `steps` or `resolution`, or raise `timeout_s`."
                    )
                if stale.is_set() and not told:
                    told = True
                    _send(process, None)
            if reply == "dropped":
                raise DroppedError
            if reply == "empty":
                raise InputError(f"{self._name} found no surface in this picture. Block it, or change the mesh `seed`.")
            return Path(name, "mesh.glb").read_bytes()

    def close(self) -> None:
        with self._starting:
            self._closed = True
            if self._process:
                end_process(self._process)

    def _running(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._closed:
                raise DroppedError
            if self._process is None or self._process.poll() is not None:
                self._process, self._replies, self._loaded = self._start(), SimpleQueue(), False
                threading.Thread(target=_listen, args=(self._process, self._replies), daemon=True).start()
            return self._process

    def _start(self) -> subprocess.Popen[bytes]:
        settings = self._settings
        weights = settings.weights or RESIDENT[settings.backend][0]
        arguments = [settings.backend, settings.clone, weights, *settings.sampling]
        try:
            self._log.parent.mkdir(parents=True, exist_ok=True)
            with self._log.open("ab") as log:
                command = list(map(str, [settings.python, HOST, *arguments]))
                return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, bufsize=0)
        except OSError as error:
            raise InputError(
                f"{self._name} cannot start: {error.strerror} ({error.filename}). Set the mesh `python` to the full "
                "path of the Python in its own environment."
            ) from None

    def _reply(self, process: subprocess.Popen[bytes]) -> str | None:
        try:
            reply = self._replies.get(timeout=LOOK_EVERY_S)
        except Empty:
            return None
        if not reply:
            end_process(process)
            with self._log.open("rb") as log:
                raise InputError(f"{self._name} failed ({last_line(log)}). Its log is {self._log}.")
        return reply


def _send(process: subprocess.Popen[bytes], folder: str | None) -> None:
    assert process.stdin
    with suppress(OSError, ValueError):  # its end shows in the replies
        process.stdin.write(json.dumps(folder).encode() + b"\n")


def _listen(process: subprocess.Popen[bytes], replies: SimpleQueue[str]) -> None:
    """An empty reply means that the process has ended."""
    assert process.stdin and process.stdout
    with process.stdin, process.stdout:
        for line in process.stdout:
            if line.startswith(b"dreamwalking "):  # a wrapper script may print too
                replies.put(line.split()[1].decode())
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)  # for its last words
    replies.put("")
