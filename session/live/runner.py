"""The loop of a running session, as far as calibration and live use share it.

One thread takes everything from the inbox, turns it into events for the engine, logs them, and then does whatever the
engine's state calls for. Nothing slow runs on it.
"""

import gc
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from queue import Empty
from typing import get_args

from ...acquisition.channels.units import WRONG_SIZE
from ...acquisition.live.markers import Marker, MarkerInlet
from ...acquisition.live.source import Source
from ...base.errors import InputError
from ...protocol import client
from ...protocol.ports import Clients, Departed, Received
from ...protocol.status import NoteRow, TrialRow
from ...retrieval.catalogue import Catalogue
from ..cap import CapMonitor
from ..decide import Screen, Screened
from ..engine import events
from ..engine.engine import Engine
from ..engine.ledger import Ledger, Trial
from ..engine.plan import TrialKind
from ..engine.view import view
from ..recorded import marker_of
from ..store.session import Session
from . import status
from .diagnostics import Diagnostics
from .display import Display
from .inbox import Inbox
from .jobs import Jobs
from .recording import LiveRecording

STATUS_EVERY_S = 0.5
DOUBTFUL_ONSET_S = 0.05


@dataclass(frozen=True)
class Outlets:
    """What it takes to show a session."""

    clients: Clients
    inbox: Inbox
    diagnostics: Diagnostics
    jobs: Jobs


@dataclass(frozen=True)
class Connections(Outlets):
    """What it takes to record one."""

    source: Source
    markers: MarkerInlet | None


class SessionRunner:
    """A subclass says what becomes of a trial's samples, and what fitting means."""

    def __init__(
        self, session: Session, catalogue: Catalogue, connections: Connections, optional: Collection[str] = ()
    ) -> None:
        self.session, self.catalogue, self.connections = session, catalogue, connections
        self.settings = session.manifest.settings
        self.engine = Engine(session.manifest.plan, self.settings)
        self._events = session.events()
        """All that the engine has taken in. While the disk is full, the log lacks the latest."""
        self._unlogged = self.engine.restore(self._events)
        self.diagnostics = connections.diagnostics
        self.diagnostics.report("the log so far", self.engine.skipped)
        self.recording = LiveRecording(
            session, connections.source, connections.markers, connections.inbox, self.diagnostics, self.on_marker
        )
        self.cap = CapMonitor(self.recording.buffer, self.recording.description, self.recording.layout)
        optional = (*optional, *self.ledger.excluded, *self.settings.channels.exclude)
        self.screen = Screen(
            self.recording.layout.names, self.recording.description.rate_hz, session.manifest.channels, optional
        )
        shapes = connections.jobs.shapes(self.settings)
        self.display = Display(
            catalogue, self.settings, shapes, connections.clients, connections.inbox, self.diagnostics
        )
        self.closing = ExitStack()
        self._driver: int | None = None
        """The scene whose frame or press began what is under way."""
        self._fault: Exception | None = None
        self._changed = True
        self._status_due = 0.0

    def run(self) -> None:
        """Run until the agenda or the operator ends it."""
        with self.closing:
            self._log = self.closing.enter_context(closing(self.session.log_writer()))
            for output in self._unlogged:
                self._log.append(output)
            self.closing.enter_context(closing(self.display))
            self.closing.enter_context(self.recording)
            self.dispatch(events.Opened(part=self.recording.part, at=_now(), version=version("dreamwalking")))
            self.start()
            gc.freeze()  # a full collection would go through the whole catalogue, perhaps in the middle of a trial
            self.closing.callback(gc.unfreeze)
            while self.engine.phase != "finished":
                with self._surviving(), suppress(Empty):
                    self._take(self.connections.inbox.get(timeout=0.1))
                with self._surviving():
                    self._catch_up()
                if time.monotonic() >= self._status_due and self.connections.inbox.empty():
                    self._status_due = time.monotonic() + STATUS_EVERY_S
                    with self._surviving():
                        self._report_status()
            with self._surviving():
                self._report_status()
        health = self.recording.recorder.health()
        if (health.unwritten_bytes and (problem := health.problem)) or (problem := self._log.problem):
            self.diagnostics.announce(problem)
        if self._fault:
            raise self._fault

    def dispatch(self, event: events.Input) -> None:
        self._changed = True
        try:
            outputs = self.engine.handle(event)
        except Exception:
            # It is kept out of the log, or the session could be neither resumed nor read.
            self.engine.restore(self._events)
            raise
        self._events.append(event)
        self._log.append(event)
        for output in outputs:
            self._log.append(output)
            if isinstance(output, events.Began):
                self.recording.mark(marker_of(self.ledger.trials[output.trial]), output.onset)
            elif isinstance(output, events.Abandoned):
                self._rejected(self.ledger.trials[output.trial], on_purpose=isinstance(event, events.Controlled))

    def show(self, last_sample_at: float | None = None) -> None:
        if self._changed:
            self._changed = False
            self.display.show(view(self.engine, self.session.manifest.simulated), last_sample_at)
            if anchor := self.engine.viewing:
                self.display.send_ahead(anchor.pictures)

    def end_in_view(self) -> None:
        """End the session, and leave its last cloud and verdict on display."""
        self.show()
        last = view(self.engine, self.session.manifest.simulated)
        self.dispatch(events.Controlled(action="end"))
        kept, self._changed = {"guess": last.guess, "verdict": last.verdict}, False
        self.display.show(view(self.engine, self.session.manifest.simulated).model_copy(update=kept))

    def record(self, trial: Trial, screened: Screened, **details: object) -> None:
        """Tell the engine that a trial's samples are in."""
        fields = {name: getattr(screened, name) for name in ("start", "stop", "rejected", "dead", "flags")}
        fields["flags"] += ("timing",) * (trial.began.onset.uncertainty_s > DOUBTFUL_ONSET_S)
        self.dispatch(events.Measured.model_validate({"trial": trial.number, **fields, **details}))
        self._rejected(trial) if trial.rejected else self.diagnostics.report("trials", None)

    @property
    def ledger(self) -> Ledger:
        return self.engine.ledger

    @property
    def excluded(self) -> frozenset[str]:
        return self.ledger.excluded

    def start(self) -> None:
        """Recording has begun."""

    def measure(self, trial: Trial, screened: Screened) -> None:
        """Call `record`, or return without it to be asked again."""
        raise NotImplementedError

    def tend(self) -> None:
        """Do whatever else the engine's state calls for."""

    def on_marker(self, marker: Marker) -> None:
        """A marker came from the marker stream."""

    def on_message(self, received: Received) -> None:
        engine, message = self.engine, received.message
        match message:
            case client.Shown(step=engine.step) if received.stamp and engine.shown is None:
                moment = self.recording.moment_of(received.stamp)
                if engine.phase != "imagine":
                    self._driver = received.client
                if engine.phase == "cue":
                    self.recording.mark("cue", moment)
                self.dispatch(events.Displayed(step=message.step, moment=moment))
            case client.Press(step=engine.step) if received.stamp and engine.action:
                self._driver = received.client
                self.dispatch(events.Pressed(step=message.step, moment=self.recording.moment_of(received.stamp)))
            case client.Drop(step=engine.step) if engine.can_drop:
                self.dispatch(events.Dropped(step=message.step))
            case client.Interrupt():
                self._interrupt(received.client)
            case client.Missed(step=engine.step):
                self.dispatch(events.MissedCue())
            case client.Rate() if engine.phase == "rating" and engine.trial and engine.trial.number == message.trial:
                self.dispatch(events.Rated(trial=message.trial, vividness=message.vividness))
            case client.Exclude() if message.channel in self.screen.channels:
                self.dispatch(events.Excluded(channel=message.channel, excluded=message.excluded))
            case client.Baseline():
                self.cap.take(message)
            case client.Control() if message.step in (None, engine.step) or message.action not in ("start", "skip"):
                self.dispatch(events.Controlled(action=message.action))
            case client.Note():
                self.dispatch(events.Noted(text=message.text, at=_now()))

    def row(self, trial: Trial) -> TrialRow:
        return status.trial_row(trial, self.session.manifest.catalogue.name)

    def particulars(self) -> dict[str, object]:
        """Return the fields of the status that only this kind of session has."""
        return {}

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """A fault of ours must not end a recording that cannot be repeated. The first is raised once that is safe."""
        try:
            yield
        except Exception as error:
            self._fault = self._fault or error
            cure = "Recording goes on. Skip the trial or, if that does not help, end the session and resume it."
            self.diagnostics.report("the program", f"The program met a fault: {self._fault!r}. {cure}")

    def _take(self, item: Received | Departed | Callable[[], object]) -> None:
        if isinstance(item, Received):
            self.on_message(item)
        elif isinstance(item, Departed):
            self._interrupt(item.client)
        else:
            item()

    def _interrupt(self, scene: int) -> None:
        if scene == self._driver:
            self.dispatch(events.MissedCue() if self.engine.after_cue else events.Interrupted())

    def _rejected(self, trial: Trial, on_purpose: bool = False) -> None:
        self.recording.mark("rejected")
        self.diagnostics.report(
            "trials", None if on_purpose else f"Trial {trial.number} was not used. {trial.rejected}"
        )

    def _catch_up(self) -> None:
        engine, recording = self.engine, self.recording
        for trial in self.ledger.pending():
            began = trial.began
            planned = began.purpose in get_args(TrialKind)
            if planned and not recording.has_passed(began.onset, self.settings.session.blackout_s - 0.05):
                continue  # a window may end before the blackout does
            if epoch := recording.epoch(began):
                self.measure(trial, self.screen(epoch, self.excluded))
                if WRONG_SIZE in (epoch.fault or "") and not any(each.accepted for each in self.ledger.trials):
                    self._fault = InputError(epoch.fault)  # later in a session the cause is the cap, not the unit
                    self.dispatch(events.Controlled(action="end"))
                if trial.pending:
                    break  # trials are decided in order
        timed = engine.phase in ("preview", "cue", "gap") and engine.trial is None
        if timed and engine.shown and recording.has_passed(engine.shown, engine.duration_s or 0):
            self.dispatch(events.Elapsed(step=engine.step))
        self.show()
        self.tend()
        self.show()

    def _report_status(self) -> None:
        health, clients = self.recording.recorder.health(), self.connections.clients
        if (receiving := health.receiving or not health.problem) != self.engine.receiving:
            self.dispatch(events.Signal(receiving=receiving))
            self.show()
        self._log.flush()
        self.diagnostics.report("the log", self._log.problem)
        clocks, cap = clients.clocks(), self.cap.report(self.excluded)
        report = status.status(self.session, self.recording, self.ledger, self.diagnostics, clocks, cap, self.row)
        clients.publish(report.model_copy(update=self._about_session() | self.particulars()))
        for picture in self.cap.pictures():
            clients.publish(picture)

    def _about_session(self) -> dict[str, object]:
        plan, study, dropped = self.engine.plan, self.settings.study.name, self.engine.dropped
        return {
            "study": study,
            "blind": plan.blind,
            "departures": plan.departures + (f"{dropped} of its trials were left out.",) * bool(study and dropped),
            "notes": tuple(NoteRow(at=note.at, text=note.text) for note in self.ledger.notes),
        }


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")
