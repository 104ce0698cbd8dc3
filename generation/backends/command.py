"""Any program that takes a picture and writes a GLB file."""

import contextlib
import re
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import IO

import psutil

from ...base.errors import InputError
from ..settings import MeshSettings
from .backend import MAX_GLB_BYTES


class Command:
    def __init__(self, settings: MeshSettings) -> None:
        self._settings = settings
        self._name = f"The mesh command `{settings.command[0]}`"
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def generate(self, png: bytes, stale: threading.Event) -> bytes:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, tempfile.TemporaryFile() as log:
            folder = Path(name)
            paths = {"{picture}": folder / "picture.png", "{mesh}": folder / "mesh.glb", "{folder}": folder}
            paths["{picture}"].write_bytes(png)
            pattern = re.compile("|".join(map(re.escape, paths)))
            self._run([pattern.sub(lambda found: str(paths[found[0]]), part) for part in self._settings.command], log)
            written = [paths["{mesh}"]] if paths["{mesh}"].is_file() else list(folder.rglob("*.glb"))
            if len(written) != 1:
                raise InputError(
                    f"{self._name} wrote {len(written)} GLB files. It must write {{mesh}}, or one under {{folder}}."
                )
            if written[0].stat().st_size > MAX_GLB_BYTES:
                raise InputError(f"{self._name} wrote over {MAX_GLB_BYTES >> 20} MB. Lower its resolution.")
            return written[0].read_bytes()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process:
                end_process(self._process)

    def _run(self, arguments: list[str], log: IO[bytes]) -> None:
        with self._lock:
            if self._closed:
                raise InputError(f"{self._name} is not run once the session has ended.")
            try:
                # Output goes to a file: a pipe would stay open for as long as any process that the program left behind.
                self._process = process = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            except OSError as error:
                raise InputError(
                    f"{self._name} cannot start: {error.strerror}. Give the program's full path, and each argument as "
                    "an item of its own."
                ) from None
        try:
            status = process.wait(self._settings.timeout_s)
        except subprocess.TimeoutExpired:
            raise InputError(
                f"{self._name} gave no mesh in {self._settings.timeout_s:g} s and was stopped. "
                "Raise the mesh `timeout_s` if it needs longer."
            ) from None
        finally:
            end_process(process)
        if status:
            raise InputError(
                f"{self._name} failed with status {status} ({last_line(log)}). Try it by hand on a picture."
            )


def last_line(log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, 2) - 300))
    return (log.read().decode(errors="replace").strip().splitlines() or ["no output"])[-1]


def end_process(process: subprocess.Popen[bytes]) -> None:
    """Stop the program and all that it started: behind `conda run` or a script, it is a child that holds the GPU."""
    if process.poll() is None:
        children = []
        with contextlib.suppress(psutil.Error):
            children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for child in children:
            with contextlib.suppress(psutil.Error):
                child.kill()
        process.wait()
