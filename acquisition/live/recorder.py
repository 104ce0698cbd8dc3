"""Record a source to XDF, whatever the rest of the program is doing.

Three threads keep the slow from holding up the fast: one pulls and writes, one syncs the disk, one hands chunks on.
"""

import errno
import logging
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

import numpy as np
from numpy.typing import NDArray
from pylsl import local_clock

from ..timing.segments import Segments
from ..xdf.writer import XdfWriter
from .source import SILENCE_S, Chunk, Source, SourceError

PULL_S = 0.05
SYNC_S = 1.0
OFFSET_S = 5.0
TICK_S = 0.25
RATE_WINDOW_S = 10.0
DRAIN_S = 5.0
"""The longest that leaving waits for a sender that is faster than real time."""
HOLD_BYTES = 1 << 30

SILENCE = "No EEG is arriving. Check the amplifier, its cable and its software; recording resumes by itself."


@dataclass(frozen=True)
class Health:
    receiving: bool
    effective_rate_hz: float
    """Samples a second by the stamps, over the last ten seconds without a break; 0 until that is known."""
    samples: int
    gaps: int
    clock_offset_s: float
    unwritten_bytes: int
    problem: str | None


class Recorder:
    """A context manager that records from entering to leaving, and then closes the file, but not the source.

    Every chunk is written before `on_chunk` gets it, or while the disk is full, held to be written. `on_chunk` may
    stall; if it raises, recording goes on, and leaving raises that. `on_problem` gets a sentence with its cure, and
    None once all is well. It is called on the recording thread, so it must return at once.
    """

    def __init__(
        self, source: Source, path: Path, on_chunk: Callable[[Chunk], None], on_problem: Callable[[str | None], None]
    ) -> None:
        self._source, self._path = source, path
        self._on_chunk, self._on_problem = on_chunk, on_problem
        self._segments = Segments(source.description.rate_hz)
        self._unchecked: list[NDArray[np.float64]] = []
        self._progress: deque[tuple[int, float]] = deque(maxlen=round(RATE_WINDOW_S / TICK_S))
        self._chunks: SimpleQueue[Chunk | None] = SimpleQueue()
        self._leaving = threading.Event()
        self._samples = 0
        self._rate_hz = self._offset_s = self._offset_due_s = self._heard_s = 0.0
        self._trouble: str | None = None
        self._problem: str | None = None
        self._sync_error: OSError | None = None
        self._failure: Exception | None = None
        jobs = (self._record, self._sync, self._hand_on)
        self._threads = [threading.Thread(target=self._run, args=(job,), daemon=True) for job in jobs]

    def __enter__(self) -> "Recorder":
        self._writer = XdfWriter(self._path, self._source.description)
        self._heard_s = local_clock()
        self._note_offset()
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        recording, syncing, handing_on = self._threads
        recording.join()
        self._chunks.put(None)
        handing_on.join()
        syncing.join()
        self._writer.close()
        if error := self._writer.error:
            lost = f"{self._writer.held_bytes / 1e6:.1f} MB"
            self._announce(
                f"The last {lost} of {self._path} could not be written: {error.strerror}. The rest is whole."
            )
        if self._failure is not None:
            raise self._failure

    def mark(self, text: str, time_s: float) -> None:
        """Write an event, at a time on the amplifier's clock. Any thread may call this."""
        self._writer.write_marker(text, time_s)

    def health(self) -> Health:
        receiving = self._samples > 0 and self._trouble is None
        gaps, unwritten = len(self._segments.breaks), self._writer.held_bytes
        return Health(receiving, self._rate_hz, self._samples, gaps, self._offset_s, unwritten, self._problem)

    def _run(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            self._failure = self._failure or error
            self._trouble = f"Recording has stopped on an error: {error!r}. End the session and start another."
            self._announce(self._trouble)

    def _record(self) -> None:
        tick_s = 0.0
        while not self._leaving.is_set():
            self._take()
            if local_clock() >= tick_s:
                tick_s = local_clock() + TICK_S
                self._tick()
            self._announce(self._current_problem())
        # A live sender never runs dry, so the backlog is over once samples come at about real time.
        began_s = local_clock()
        while local_clock() - began_s < DRAIN_S:
            asked_s, before = local_clock(), self._samples
            while local_clock() - asked_s < TICK_S:
                self._take()
            if (self._samples - before) / self._segments.rate_hz <= 2 * (local_clock() - asked_s):
                break
        self._offset_due_s = 0.0
        self._tick()

    def _take(self) -> None:
        try:
            chunk = self._source.pull(PULL_S)
        except SourceError as error:
            self._trouble = str(error)
            return
        if chunk is None or not len(chunk.stamps_s):
            if local_clock() - self._heard_s > SILENCE_S:
                self._trouble = self._trouble or SILENCE
            return
        self._heard_s, self._trouble = local_clock(), None
        # A chunk that can never be written is not handed on, so that sample numbers stay those of the file.
        if self._writer.held_bytes < HOLD_BYTES:
            self._writer.write_samples(chunk)
            self._samples += len(chunk.stamps_s)
            self._chunks.put(chunk)
            self._unchecked.append(chunk.stamps_s)

    def _tick(self) -> None:
        self._writer.flush()
        self._note_offset()
        if not self._unchecked:
            return
        segments = self._segments
        segments.forget(segments.stamps.count)
        segments.extend(np.concatenate(self._unchecked))
        self._unchecked.clear()
        last = segments.known - 1
        self._progress.append((last, segments.stamps.at(last)))
        first, first_s = next(point for point in self._progress if point[0] >= segments.bounds(last)[0])
        if (seconds := segments.stamps.at(last) - first_s) >= 1:
            self._rate_hz = (last - first) / seconds

    def _note_offset(self) -> None:
        now_s, offset_s = local_clock(), self._source.clock_offset_s()
        if now_s >= self._offset_due_s or abs(offset_s - self._offset_s) > 0.1:
            self._writer.write_clock_offset(now_s - offset_s, offset_s)
            self._offset_due_s = now_s + OFFSET_S
        self._offset_s = offset_s

    def _current_problem(self) -> str | None:
        error = self._writer.error or self._sync_error
        if error is None:
            return self._trouble
        cause = "The disk is full" if error.errno == errno.ENOSPC else f"The disk refuses to write ({error.strerror})"
        fate = "is being lost" if self._writer.held_bytes >= HOLD_BYTES else "is held in memory until then"
        return f"{cause}. Make room for {self._path} now: new EEG {fate}. {self._trouble or ''}".strip()

    def _announce(self, problem: str | None) -> None:
        if problem != self._problem:
            self._problem = problem
            try:
                self._on_problem(problem)
            except Exception:
                # A full disk is just when a listener that writes a log will fail.
                logging.getLogger(__name__).exception("Could not announce: %s", problem)

    def _sync(self) -> None:
        while not self._leaving.wait(SYNC_S):
            try:
                self._writer.sync()
                self._sync_error = None
            except OSError as error:
                self._sync_error = error

    def _hand_on(self) -> None:
        while (chunk := self._chunks.get()) is not None:
            try:
                self._on_chunk(chunk)
            except Exception as error:
                if self._failure is None:
                    logging.getLogger(__name__).exception("A chunk could not be handed on. Recording continues.")
                    self._failure = error
