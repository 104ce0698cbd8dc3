"""EEG from a g.tec amplifier through g.NEEDaccess. The driver can hang, so it runs in a process that is watched."""

import multiprocessing
import time
from dataclasses import replace

from ...base.errors import InputError
from ..description import StreamDescription
from ..live.source import Chunk, SourceError
from ..settings import AmplifierSettings
from .driver import GRACE_S, VALIDATION, Message, drive
from .module import find_pygds

HANG_S = 3.0
OPEN_S = 60.0
"""The longest that one try may take. Measuring impedances is slow."""
RETRY_S = 0.5


class GtecSource:
    def __init__(self, settings: AmplifierSettings, measure_impedances: bool = False) -> None:
        self._file = find_pygds(settings.pygds)
        self._settings = settings
        deadline_s = time.monotonic() + settings.wait_s
        while True:
            self._start(measure_impedances)
            try:
                message = self._receive(OPEN_S) or "its driver does not answer"
            except KeyboardInterrupt:
                self.close()
                raise
            if isinstance(message, StreamDescription):
                break
            self.close()
            if isinstance(message, InputError):
                raise message
            if time.monotonic() > deadline_s:
                raise InputError(
                    f"Cannot open the g.tec amplifier: {message}. Check its power and cable, `amplifier.serial`, and "
                    "that no other program holds it."
                )
            time.sleep(RETRY_S)
        self.description = message
        # After a fault, only this amplifier may take its place.
        self._settings = settings.model_copy(update={"serial": message.source_id})
        self._due_s = time.monotonic() + HANG_S
        self._running = True

    def pull(self, timeout_s: float) -> Chunk | None:
        if not self._running:
            if time.monotonic() < self._due_s:
                time.sleep(timeout_s)
                return None
            self._start(False)
            self._running, self._due_s = True, time.monotonic() + OPEN_S
        message = self._receive(timeout_s)
        if message is None:
            if time.monotonic() < self._due_s:
                return None
            message = "its driver has hung"
        self._due_s = time.monotonic() + HANG_S
        if isinstance(message, Chunk):
            # A g.Nautilus that is off repeats its last sample at full rate. That is not EEG.
            if self.description.labels[-1] == VALIDATION and not message.samples[:, -1].any():
                raise SourceError("The g.Nautilus is switched off or out of range. Recording resumes when it is back.")
            return message
        if isinstance(message, StreamDescription):
            if message == replace(self.description, impedances_kohm=()):
                return None
            message = "it came back with other channels"
        self.close()
        self._due_s = time.monotonic() + RETRY_S
        raise SourceError(
            f"The g.tec amplifier has stopped: {message}. Check its power and cable; it is being reopened."
        )

    def clock_offset_s(self) -> float:
        return 0.0

    def close(self) -> None:
        self._running = False
        self._leash.close()
        self._messages.close()
        self._process.join(3 * GRACE_S)
        self._process.kill()
        self._process.join()

    def _start(self, measure_impedances: bool) -> None:
        context = multiprocessing.get_context("spawn")
        (self._messages, out), (leash, self._leash) = context.Pipe(duplex=False), context.Pipe(duplex=False)
        arguments = (self._file, self._settings, measure_impedances, out, leash)
        self._process = context.Process(target=drive, args=arguments, daemon=True)
        self._process.start()
        out.close()
        leash.close()

    def _receive(self, timeout_s: float) -> Message | None:
        try:
            return self._messages.recv() if self._messages.poll(timeout_s) else None
        except (EOFError, OSError):
            return "its driver has crashed"
