"""The append-only log of a session: one JSON event a line."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path

from ...base.errors import InputError
from ..engine.events import EVENT, Abandoned, Began, Event, Measured
from .upgrade import upgraded

SYNC_EVERY_S = 1.0


def read_log(path: Path) -> list[Event]:
    """Return every whole line. A last line without its newline is what a crash left, and is not an event."""
    try:
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    events, trials = [], 0
    for number, line in enumerate(lines, start=1):
        try:
            event = EVENT.validate_python(upgraded(json.loads(line)))
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(f"Line {number} of {path} is damaged. Restore the file from a backup.") from None
        trial = getattr(event, "trial", None)
        if trial != trials if isinstance(event, Began) else trial == trials and isinstance(event, Measured | Abandoned):
            raise InputError(
                f"Before line {number}, {path} has lost or repeats a line. Restore the file from a backup."
            )
        trials += isinstance(event, Began)
        if trial is None or 0 <= trial < trials:  # format 1 logged an event before the engine could refuse it
            events.append(event)
    return events


class LogWriter:
    """Hands each line to the system at once. While the disk is full it holds lines back, in order."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)
        os.truncate(path, path.read_bytes().rfind(b"\n") + 1)
        self._file = path.open("ab", buffering=0)
        self._held = bytearray()
        self._closing = threading.Event()
        self._syncer = threading.Thread(target=self._sync, name="log", daemon=True)
        self._syncer.start()
        self.problem: str | None = None

    def append(self, event: Event) -> None:
        self._held += event.model_dump_json().encode() + b"\n"
        self.flush()

    def flush(self) -> None:
        try:
            while self._held:
                del self._held[: self._file.write(self._held)]
            self.problem = None
        except OSError as error:
            self.problem = f"The log cannot be written: {error.strerror}. Free some space before ending the session."

    def close(self) -> None:
        self.flush()
        self._closing.set()
        self._syncer.join()
        self._file.close()

    def _sync(self) -> None:
        closing = False
        while not closing:
            closing = self._closing.wait(SYNC_EVERY_S)
            with suppress(OSError):  # the next write reports it
                os.fsync(self._file.fileno())
