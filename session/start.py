"""Start sessions, one after another, on one amplifier connection and one server."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from fastapi import APIRouter

from ..acquisition.channels.layout import layout_for
from ..acquisition.live.connect import open_source
from ..acquisition.live.markers import MarkerInlet, open_markers
from ..acquisition.live.player import SOURCE_PREFIX
from ..acquisition.live.source import Source, SourceError
from ..base.errors import InputError
from ..configs.settings import Settings
from ..decoder.own.host import HOST
from ..protocol.client import Control
from ..protocol.ports import Clients, Departed, Received
from ..retrieval.catalogue import Catalogue
from ..server.server import Server
from . import planning
from .candidates import prior_of
from .departures import with_departures
from .lag import FLASHES, Lag, LagMeter
from .live.calibration_runner import CalibrationRunner
from .live.diagnostics import Diagnostics
from .live.inbox import Inbox
from .live.jobs import Jobs
from .live.live_runner import LiveRunner
from .live.runner import Connections, Outlets, SessionRunner
from .offline.showing import show_session
from .results import Result
from .store.calibration import Calibration
from .store.days import is_today
from .store.participant import Participant
from .store.session import Session
from .training.calibrating import Calibrated
from .training.models import ModelBuilder


class Station:
    """A lab's amplifier and server, each opened when a session first needs it and closed on leaving `with`.

    `announce` tells the operator of problems. `on_start` is called once each session is recording.
    """

    measures_impedances = False

    def __init__(
        self,
        settings: Settings,
        announce: Callable[[str], None],
        on_start: Callable[[Session, Server], None],
        operator_routes: APIRouter | None = None,
    ) -> None:
        self._settings, self._announce, self._on_start = settings, announce, on_start
        self._inbox, self._open, self._idle = Inbox(), ExitStack(), ExitStack()
        self._routes, self._amplifier = operator_routes, ExitStack()
        self.jobs = self._open.enter_context(closing(Jobs()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.disconnect()
        self._open.close()

    @cached_property
    def server(self) -> Server:
        return self._open.enter_context(Server(self._settings.server, self.receive, self._routes))

    @cached_property
    def source(self) -> Source:
        return self._amplifier.enter_context(closing(open_source(self._settings.amplifier, self.measures_impedances)))

    @property
    def clients(self) -> Clients:
        """Who a session that starts now is shown to."""
        return self.server

    def receive(self, item: Received | Departed) -> None:
        """Take what a client sent. It is called on the server's thread."""
        self._inbox.put(item)

    def between_sessions(self, done: threading.Event) -> None:
        """Pull EEG until `done`. What nobody pulls piles up, and would open the next person's recording."""
        while not done.is_set():
            with suppress(SourceError):
                self.source.pull(0.05)

    def idle(self) -> None:
        """Start `between_sessions` afresh, on a thread of its own."""
        self._idle.close()
        done = threading.Event()
        thread = threading.Thread(target=self.between_sessions, args=(done,), name="idle", daemon=True)
        thread.start()
        self._idle.callback(thread.join)
        self._idle.callback(done.set)

    def disconnect(self) -> None:
        """Let go of the amplifier."""
        self._idle.close()
        self._amplifier.close()
        vars(self).pop("source", None)

    def calibrate(
        self,
        participant: Participant,
        catalogue: Catalogue,
        settings: Settings,
        study: Path | None = None,
        earlier: Calibration | None = None,
        resumed: Session | None = None,
    ) -> Calibrated:
        """Run a calibration, which adds to an `earlier` one or goes on with a `resumed` session if it is given one."""
        plan = (
            resumed.manifest.plan if resumed else planning.calibration_plan(participant, catalogue, settings, earlier)
        )
        catalogue.check_photos()
        with self._connections() as connections:
            stream, channels = self.source.description, earlier.examples().channels if earlier else ()
            if settings.decoder.is_own:
                HOST.check(settings.decoder.recipe, layout_for(stream, settings.channels).names, stream.rate_hz)
            if before := resumed or earlier:
                planning.check_same_nature(before.manifest.simulated, stream)
            plan = with_departures(plan, settings, study)
            session = resumed or planning.new_session(participant, plan, catalogue, settings, stream, channels)
            runner = CalibrationRunner(session, participant, catalogue, connections)
            self._run(runner)
        return runner.result()

    def live(
        self,
        participant: Participant,
        models: ModelBuilder,
        settings: Settings,
        choice: str | tuple[str, ...] | None = None,
        *,
        study: Path | None = None,
        realign: bool | None = None,
        demo: bool = False,
        resumed: Session | None = None,
        on_result: Callable[[Result], None] = lambda _: None,
        trials: int | None = None,
    ) -> LiveRunner:
        """Run a live session among the candidates that `choice` names, and return it once it is over."""
        if trials and settings.study.name:
            raise InputError("A study fixes its own number of trials. Leave out --trials.")
        calibration, catalogue = models.calibration, models.catalogue
        catalogue.check_photos()
        model = models.get(calibration.spec(settings, catalogue.identity))
        planned = settings.study.candidates if settings.study.name else "all"
        prior = prior_of(planned if choice is None else choice, catalogue, settings.speech.language, model.anchors)
        if choice and settings.study.name:
            named = choice in ("all", "mostly-anchors", "anchors")
            settings = settings.changed("study", candidates=choice if named else prior.candidates)
        with self._connections(follow=settings) as connections:
            stream, session = self.source.description, resumed
            planning.check_same_nature(calibration.manifest.simulated, stream)
            if session is None:
                realign = (connections.markers is None and not is_today(model.day)) if realign is None else realign
                plan = planning.live_plan(participant, catalogue, settings, prior, model.anchors, realign, demo)
                plan = with_departures(plan, settings, study, calibration)
                session = planning.new_session(participant, plan, catalogue, settings, stream, model=model)
            runner = LiveRunner(session, models, connections, on_result, trials)
            self._run(runner)
        return runner

    def show(self, session: Session, catalogue: Catalogue, speed: float) -> None:
        """Play a recorded session, once a scene or an audience page is open. It needs no amplifier."""
        self._inbox = Inbox()
        self._on_start(session, self.server)
        with self._ended_by_signals():
            outlets = Outlets(self.server, self._inbox, Diagnostics(self._announce), self.jobs)
            show_session(session, catalogue, outlets, self._settings, speed)
        self.server.forget()

    def lag(
        self, settings: Settings, on_start: Callable[[], None], flashes: int = FLASHES, channel: str | None = None
    ) -> Lag:
        """Flash a patch for a photodiode, once a scene presses its button. Nothing is recorded."""
        self._inbox = Inbox()
        meter = LagMeter(self.source, self.server, self._inbox, settings, channel)
        self._idle.close()
        try:
            with self._ended_by_signals():
                on_start()
                return meter.measure(flashes)
        finally:
            self.idle()

    def end(self) -> None:
        """Ask the running session to end. Any thread may call this."""
        self._inbox.put(Received(client=-1, role="operator", message=Control(action="end")))

    @contextmanager
    def _connections(self, follow: Settings | None = None) -> Iterator[Connections]:
        """Nothing of one session reaches the next: no message, no cloud, and none of the EEG between the two."""
        server, source = self.server, self.source
        markers = follow and self._markers(follow)
        self._inbox = Inbox()
        try:
            with closing(markers) if markers else nullcontext():
                yield Connections(self.clients, self._inbox, Diagnostics(self._announce), self.jobs, source, markers)
        finally:
            server.forget()

    def _run(self, runner: SessionRunner) -> None:
        self._idle.close()
        self._inbox.later(self._on_start, runner.session, self.server)
        try:
            with self._ended_by_signals():
                runner.run()
        finally:
            self.idle()

    @contextmanager
    def _ended_by_signals(self) -> Iterator[None]:
        """Ctrl-C asks the session to end, so that it is never stopped halfway through a write."""
        with ExitStack() as stack:
            for kind in (signal.SIGINT, signal.SIGTERM) * (threading.current_thread() is threading.main_thread()):
                stack.callback(signal.signal, kind, signal.signal(kind, lambda *_: self.end()))
            yield

    def _markers(self, settings: Settings) -> MarkerInlet | None:
        """Without a named marker stream, take only the one that belongs to this EEG stream, as `play` sends it."""
        source_id = self.source.description.source_id
        if (name := settings.session.markers) is None:
            if not source_id.startswith(SOURCE_PREFIX):
                return None
            name = f"{source_id}-markers"
        if (inlet := open_markers(name, settings.amplifier.wait_s)) is None:
            raise InputError(f"There is no marker stream {name}. `dreamwalking streams` lists those that there are.")
        return inlet
