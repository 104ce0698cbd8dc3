"""Takes the operator's requests one at a time, and tells the console where the day stands."""

import secrets
import threading
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from typing import Self

from ..base.errors import InputError
from ..base.process import JobProcess
from ..configs.load import settings_from
from ..protocol import day as asks
from ..protocol.day import Day, DayRequest, Step
from ..retrieval.catalogue import STARTER, Catalogue
from ..server.server import Server
from ..session.export.writing import export_session
from ..session.live.calibration_runner import NoCalibrationError
from ..session.store.participant import Participant
from ..session.store.session import Session
from ..session.training import fitting
from . import records
from .equipment import GTEC, SIMULATOR, Equipment, find_studies, model_rows
from .reports import report_routes
from .simulated import Simulator
from .station import LabStation
from .visit import Room, Visit

LOOK_EVERY_S = 0.5
PARTING_S = 4.0
"""How long a session's last words stay in the scene."""


class LabDay:
    """Serves inside `with`. On leaving, a session that is running is ended as the operator would end it."""

    def __init__(
        self, config: Path | None, catalogue: Path | None, studies: Path, exports: Path, say: Callable[[str], None]
    ) -> None:
        self._settings, self._catalogue = settings_from(config), Catalogue.open(catalogue or STARTER)
        self._studies, self._exports, self._say = studies, exports.resolve(), say
        self._open = ExitStack()
        self._reporting = JobProcess()
        routes = report_routes(lambda name: self._seated.session(name), self._reporting)
        self._station = self._open.enter_context(LabStation(self._settings, say, self._on_start, self._ask, routes))
        self._room = Room(self._station, config, catalogue)
        self._visit: Visit | None = None
        self._day, self._publishing = Day(visit=secrets.token_hex(4)), threading.Lock()
        self._requests: SimpleQueue[DayRequest | None] = SimpleQueue()
        self._leaving = threading.Event()
        self._parting = threading.Timer(0, print)

    @property
    def server(self) -> Server:
        return self._station.server

    def __enter__(self) -> Self:
        self._update(scene_link=self.server.link("scene"), audience_link=self.server.link("audience"))
        self._equipment = Equipment(self._settings, self._room.config, self._room.catalogue)
        self._update(**self._lists())
        self._show_waiting()
        jobs = self._station.jobs
        jobs.load(self._settings, self._catalogue)
        jobs.watch("learning", jobs.learning.submit(fitting.warm_up))
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._serve, self._watch)]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._requests.put(None)
        for thread in self._threads:
            while thread.is_alive():
                self._station.end()
                thread.join(0.2)
        self._parting.cancel()
        self._reporting.close()  # the server would wait for a report that is being made
        self._disconnect()
        self._open.close()

    @property
    def _seated(self) -> Visit:
        if self._visit is None:
            raise InputError("Nobody is in the chair. Choose a participant in step 2.")
        return self._visit

    def _ask(self, request: DayRequest) -> None:
        if not (self._day.busy or self._day.running):
            self._requests.put(request)

    def _serve(self) -> None:
        while not self._leaving.is_set() and (request := self._requests.get()):
            self._update(problem=None, news=None)
            self._attempt(self._do, request)
            if self._visit is None or not isinstance(request, asks.Turn):
                self._attempt(self._refresh)
            while self._day.busy and not self._requests.empty():
                self._requests.get()  # a second click, which would start another session now that the first is over
            self._update(busy=None)

    def _attempt(self, work: Callable[..., None], *arguments: object) -> None:
        """Nothing that goes wrong in one step may end the day."""
        try:
            work(*arguments)
        except Exception as error:
            if not (known := isinstance(error, InputError | OSError)):
                self._say(traceback.format_exc())
            self._update(problem=self._day.problem or (str(error) if known else f"The program met a fault: {error!r}."))

    def _watch(self) -> None:
        while not self._leaving.wait(LOOK_EVERY_S):
            self._update(
                amplifiers=self._equipment.amplifiers(),
                checks=self._equipment.checks,
                models=model_rows(self._station.jobs),
                scenes=sum(clock.uncertainty_ms > 0 for clock in self.server.clocks()),
            )

    def _do(self, request: DayRequest) -> None:
        match request:
            case asks.Turn():
                if request.step not in ("amplifier", "participant"):
                    _ = self._seated
                self._update(step=request.step)
            case asks.Connect():
                self._connect(request.amplifier)
                self._update(step="cap" if self._visit else "participant")
            case asks.MeasureLag():
                self._measure_lag()
            case asks.Admit():
                self._admit(request)
            case asks.Calibrate():
                self._run("calibration", "result", lambda: self._seated.calibrate(request.more))
            case asks.GoLive():
                self._run("live", "sessions", lambda: self._seated.live(request))
            case asks.Revisit(action="resume"):
                self._resume(request.session)
            case asks.Revisit():
                self._revisit(self._seated.session(request.session), request.action)
            case asks.Dismiss():
                self._dismiss()

    def _connect(self, key: str) -> None:
        row = next((row for row in self._equipment.amplifiers() if row.key == key), None)
        if row is None:
            raise InputError("That amplifier is not in sight. Start it, or choose another in step 1.")
        self._update(busy=f"Connecting to {row.name}", amplifier=None)
        self._disconnect()
        room, chosen = self._room, {"backend": "gtec"} if row == GTEC else {"backend": "lsl", "stream": key}
        if row == SIMULATOR:
            room.simulator = Simulator(self._catalogue, self._station)
            chosen["stream"] = room.simulator.amplifier.source_id
        self._station.connect(amplifier := self._settings.amplifier.model_copy(update=chosen))
        room.amplifier = amplifier
        self._update(amplifier=row.model_copy(update={"simulated": self._station.source.description.simulated}))
        self._show_waiting()

    def _disconnect(self) -> None:
        self._station.disconnect()
        if simulator := self._room.simulator:
            simulator.close()
        self._room.amplifier = self._room.simulator = None

    def _measure_lag(self) -> None:
        if self._room.amplifier is None:
            raise InputError("No amplifier is connected. Choose the one that the photodiode is plugged into.")
        self._parting.cancel()
        doing = "Measuring the lag. Take the headset off, fix the photodiode to a lens, and press A"
        try:
            lag = self._station.lag(settings_from(self._room.config), lambda: self._update(busy=doing, stoppable=True))
            self._update(news=lag.in_words())
        finally:
            self._update(stoppable=False)
            self._show_waiting()

    def _admit(self, request: asks.Admit) -> None:
        participant, studies = Participant(request.participant.strip()), find_studies(self._studies)[0]
        if self._visit and self._visit.participant.id != participant.id:
            raise InputError(f"{self._visit.participant.id} is still in the chair. Press Next participant first.")
        if request.study and request.study not in studies:
            raise InputError(f"The study {request.study} is no longer in {self._studies}.")
        study = studies.get(request.study or "")
        settings_from(self._room.config, study=study)  # so that a fault in it shows now
        if "recording" not in request.consents and not participant.folder.exists():
            raise InputError("Nobody is added without their consent to recording.")
        self._update(busy=f"Opening {participant.id}")
        consents = tuple(sorted(set(request.consents)))
        with participant.claimed(to_record=False):
            if ((profile := participant.profile()).consents or ()) != consents:
                participant.keep_profile(profile.model_copy(update={"consents": consents}))
        self._visit = self._visit or Visit(self._room, participant, study)
        self._visit.study = study
        if "recording" not in consents:
            self._update(step="sessions", news="Without their consent to recording, no new session can start.")
        elif self._room.amplifier is None:
            self._update(step="sessions" if participant.session_folders() else "amplifier")
        else:
            if self._day.amplifier == GTEC:
                self._connect(GTEC.key)  # or its impedances would be the last person's
            self._update(step="cap")

    def _resume(self, name: str) -> None:
        """After a crash this is the first request, so it seats the participant and finds the amplifier again."""
        if self._visit is None:
            if name not in (row.id for row in records.interrupted()):
                raise InputError(f"{name} cannot be resumed any more.")
            session = Session.open(Path(name))
            path = find_studies(self._studies)[0].get(session.manifest.settings.study.name or "")
            self._visit = Visit(self._room, Participant(session.manifest.participant), path)
        session = self._visit.session(name)
        if self._room.amplifier is None:
            self._connect(self._equipment.key_of(session.manifest.settings.amplifier))
        mode = session.manifest.plan.mode
        self._run(mode, "result" if mode == "calibration" else "sessions", lambda: self._seated.resume(session))

    def _revisit(self, session: Session, action: str) -> None:
        if action == "fit":
            self._update(busy="Fitting")
            self._seated.fit(session)
            self._update(step="result")
        elif action == "replay":
            catalogue = session.manifest.catalogue.open()
            self._run("sessions", "sessions", lambda: self._station.show(session, catalogue, speed=1.0))
        else:
            self._update(busy="Exporting")
            export_session(session, self._exports, self._say)
            self._update(news=f"{session.id} is in the BIDS data set {self._exports}.")

    def _run(self, step: Step, afterwards: Step, session: Callable[[], None]) -> None:
        self._parting.cancel()
        self._show_waiting()
        self._update(step=step, busy="Starting")
        try:
            session()
        except NoCalibrationError as error:  # its page offers to resume it, or to fit it
            afterwards = "calibration"
            self._update(problem=error.cause and f"The fit failed. {error.cause} The trials are kept.")
        finally:
            if self._day.running:
                self._update(step=afterwards, running=False, busy="Closing")
            self._parting = threading.Timer(PARTING_S, self._show_waiting)
            self._parting.start()

    def _on_start(self, session: Session, _: Server) -> None:
        if self._day.step != "sessions":
            self._station.carry_exclusions()
            if simulator := self._room.simulator:
                simulator.sit_down(session)
        self._update(running=True, busy=None, seat=self._day.seat or self._seated.seat(), people=(), interrupted=())

    def _dismiss(self) -> None:
        self._visit = None
        self._parting.cancel()
        self._station.excluded = frozenset()
        if self._room.amplifier:
            self._station.idle()
        self._show_waiting()
        self._update(visit=secrets.token_hex(4), seat=None, step="participant")

    def _show_waiting(self) -> None:
        self._station.show_waiting(simulated=bool(self._day.amplifier and self._day.amplifier.simulated))

    def _refresh(self) -> None:
        if (visit := self._visit) is None:
            self._update(**self._lists())
            return
        seat, result = visit.seat(), None
        try:
            result = visit.result()
        finally:
            self._update(seat=seat.model_copy(update={"result": result}), people=(), interrupted=())

    def _lists(self) -> dict[str, object]:
        people = tuple(map(records.person_row, Participant.everyone()))
        return {"people": people, "interrupted": records.interrupted(), "studies": find_studies(self._studies)[1]}

    def _update(self, **changes: object) -> None:
        with self._publishing:
            if (day := self._day.model_copy(update=changes)) != self._day:
                self._day = day
                self.server.publish(day)
