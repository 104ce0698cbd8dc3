"""The amplifier's side of a running session: the recording, the recent samples, the clocks and the markers."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from pylsl import local_clock

from ...acquisition.channels.layout import layout_for
from ...acquisition.epoch import Epoch
from ...acquisition.live.markers import Marker, MarkerInlet, MarkerOutlet
from ...acquisition.live.recorder import Recorder
from ...acquisition.live.source import Chunk, Source
from ...acquisition.timing.timeline import SampleBuffer, bounded
from ...acquisition.xdf.recovery import repair
from ...protocol.ports import Stamp
from ..engine.events import Began, Moment
from ..store.session import Session
from .diagnostics import Diagnostics
from .inbox import Inbox

BUFFER_BYTES = 32e6
"""Of samples. For a small cap that is minutes, which a player at high speed needs."""
CLOCK_RESET_GRACE_S = 2.0


class LiveRecording:
    """Records from entering to leaving, into a new file of the session."""

    def __init__(
        self,
        session: Session,
        source: Source,
        markers: MarkerInlet | None,
        inbox: Inbox,
        diagnostics: Diagnostics,
        on_marker: Callable[[Marker], None],
    ) -> None:
        self._session, self._source, self._markers = session, source, markers
        self._inbox, self._diagnostics, self._on_marker = inbox, diagnostics, on_marker
        self._settings = settings = session.manifest.settings
        self.description = description = source.description
        self.layout = layout_for(description, settings.channels)
        self.part = max(session.parts(), default=0) + 1
        longest_s = max((task.duration_s or 0 for task in session.manifest.plan.agenda), default=0)
        affordable_s = BUFFER_BYTES / (4 * len(description.labels) * description.rate_hz)
        keep_s = max(longest_s + 10, settings.session.blackout_s + 20, min(affordable_s, 300))
        self.buffer = SampleBuffer(description, self.layout, keep_s)
        self.arrived = time.perf_counter()
        """When the newest samples in the buffer reached this computer."""
        self.recorder = Recorder(source, session.eeg_path(self.part), self._on_chunk, self._on_problem)
        self._outlet: MarkerOutlet | None = None
        self._leaving = threading.Event()

    @property
    def follows_markers(self) -> bool:
        return self._markers is not None

    def __enter__(self) -> "LiveRecording":
        for part in self._session.parts():
            repair(self._session.eeg_path(part))
        with ExitStack() as stack:
            stack.enter_context(self.recorder)
            if self._settings.session.publish_markers:
                self._outlet = stack.enter_context(closing(MarkerOutlet(f"dreamwalking-{self._session.manifest.day}")))
            if self._markers:
                thread = threading.Thread(target=self._pull_markers, args=(self._markers,), name="markers", daemon=True)
                thread.start()
                stack.callback(thread.join)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._stack.close()

    def moment_of(self, stamp: Stamp) -> Moment:
        """Place a frame of the scene on the recording."""
        time_s = stamp.time_s - (0.0 if stamp.on_amplifier_clock else self._source.clock_offset_s())
        return self._moment(time_s + self._settings.clock.display_lag_s, stamp.uncertainty_s, stamp.timed_by)

    def moment_at(self, host_time_s: float) -> Moment:
        offset_s = self._source.clock_offset_s()
        return self._moment(host_time_s - offset_s, 0.001 if offset_s else 0.0)  # LSL's stated precision

    def has_passed(self, moment: Moment, seconds: float) -> bool:
        """Time is the amplifier's, so a session waits when the EEG does, and a simulator can hurry it."""
        counted_s = (self.buffer.count - moment.arrived_at) / self.description.rate_hz
        return self.buffer.latest_s >= moment.time_s + seconds or counted_s >= seconds + CLOCK_RESET_GRACE_S

    def epoch(self, began: Began) -> Epoch | None:
        return self.buffer.cut(began.onset.time_s, began.onset.arrived_at, began.window_s)

    def mark(self, text: str, moment: Moment | None = None) -> None:
        """Write an event to the XDF file and publish it. Without a moment, it is now."""
        offset_s = self._source.clock_offset_s()
        time_s = moment.time_s if moment else max(local_clock() - offset_s, self.buffer.latest_s)
        self.recorder.mark(text, time_s)
        if self._outlet:
            self._outlet.push(text, time_s + offset_s)

    def _moment(self, time_s: float, uncertainty_s: float, timed_by: str | None = None) -> Moment:
        time_s = bounded(time_s + self._settings.clock.amplifier_lag_s)
        return Moment(
            time_s=time_s, uncertainty_s=uncertainty_s, part=self.part, arrived_at=self.buffer.count, timed_by=timed_by
        )

    def _on_chunk(self, chunk: Chunk) -> None:
        self._inbox.later(self._append, chunk, time.perf_counter())

    def _append(self, chunk: Chunk, arrived: float) -> None:
        self.buffer.append(chunk)
        self.arrived = arrived

    def _on_problem(self, problem: str | None) -> None:
        self._inbox.later(self._diagnostics.report, "the recording", problem)

    def _pull_markers(self, inlet: MarkerInlet) -> None:
        while not self._leaving.is_set():
            for marker in inlet.pull(0.05):
                self._inbox.later(self._on_marker, marker)
