"""One participant's time in the chair: their sessions, started as `calibrate` and `live` start them."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from ..acquisition.settings import AmplifierSettings
from ..base.errors import InputError
from ..configs.load import load_study, settings_from
from ..configs.settings import Settings
from ..protocol.day import CalibrationResult, GoLive, Seat
from ..retrieval.catalogue import STARTER, Catalogue
from ..session import planning
from ..session.store.days import is_today
from ..session.store.participant import Participant
from ..session.store.session import Session
from ..session.training.calibrating import CalibrationData
from ..session.training.donors import choose_donors
from ..session.training.models import ModelBuilder, open_models, resumed_models
from ..session.training.running_score import look
from . import records
from .result import result_of
from .simulated import Simulator
from .station import LabStation


@dataclass
class Room:
    """What stays from one participant to the next."""

    station: LabStation
    config: Path | None
    catalogue: Path | None
    amplifier: AmplifierSettings | None = None
    """The one that is connected."""
    simulator: Simulator | None = None


class Visit:
    def __init__(self, room: Room, participant: Participant, study: Path | None) -> None:
        self._room, self.participant, self.study = room, participant, study
        self.cap_is_aligned = False
        """Whether a model has been aligned since they sat down. The clock cannot tell that the cap was off."""

    def seat(self) -> Seat:
        participant, study = self.participant, self.study and load_study(self.study).study.name
        sessions = records.session_rows(participant)
        return Seat(person=records.person_row(participant), study=study, sessions=sessions, result=None)

    def result(self) -> CalibrationResult | None:
        if not self.participant.calibration_numbers():
            return None
        models, settings = self._models()
        model = models.get(models.calibration.spec(settings, models.catalogue.identity))
        return result_of(models.calibration, model, models.catalogue, self.cap_is_aligned and is_today(model.day))

    def session(self, name: str) -> Session:
        for folder in self.participant.session_folders():
            if folder.name == name:
                return Session(folder)
        raise InputError(f"{self.participant.id} has no session {name}.")

    def calibrate(self, more: bool) -> None:
        room, participant, earlier = self._room, self.participant, None
        with self._claimed():
            if more:
                models, settings = self._models()
                earlier, catalogue = models.calibration, models.catalogue
            else:
                settings = settings_from(room.config, study=self.study)
                catalogue = Catalogue.open(room.catalogue or STARTER)
            choose_donors(participant, settings)
            with self._sitting(catalogue, hurried=True):
                room.station.calibrate(participant, catalogue, self._wired(settings), self.study, earlier)
        self.cap_is_aligned = True

    def live(self, request: GoLive) -> None:
        station, participant = self._room.station, self.participant
        with self._claimed():
            models, settings = self._models()
            # The simulated person imagines what the visitor chooses, unless a study says what.
            demo = self._room.simulator is not None and self.study is None
            options = {"study": self.study, "realign": request.realign, "demo": demo}
            with self._sitting(models.catalogue, hurried=False):
                station.live(participant, models, self._wired(settings), request.candidates, **options)
        self.cap_is_aligned |= request.realign

    def resume(self, session: Session) -> None:
        room, participant, mode = self._room, self.participant, session.manifest.plan.mode
        with self._claimed():
            latest, settings, catalogue = planning.resumed(participant, mode, None, None)
            if latest.id != session.id:
                raise InputError(f"Only the latest session of {participant.id} can go on, and that is {latest.id}.")
            with self._sitting(catalogue, hurried=mode == "calibration"):
                if mode == "calibration":
                    room.station.calibrate(participant, catalogue, settings, resumed=latest)
                else:
                    models = resumed_models(participant, latest, catalogue)
                    models.process = room.station.jobs.learning
                    room.station.live(participant, models, settings, resumed=latest)
        self.cap_is_aligned = True

    def fit(self, session: Session) -> None:
        """Make a calibration of the trials that a session has."""
        participant, doubt = self.participant, None
        with self._claimed():
            data = CalibrationData.of_session(participant, session, session.manifest.catalogue.open())
            engine = records.engine_of(session)
            if engine.dropped or any(task.counts for task in engine.agenda):
                doubt = self._room.station.jobs.learning.submit(look, session.folder).result().doubt
            data.calibrate(participant, doubt)

    def _claimed(self) -> AbstractContextManager[None]:
        if "recording" not in (self.participant.profile().consents or ()):
            raise InputError(f"{self.participant.id} has not consented to recording. If they do, tick it in step 2.")
        return self.participant.claimed()

    def _models(self) -> tuple[ModelBuilder, Settings]:
        """The builder is not closed, since its process is the station's."""
        models, settings = open_models(self.participant, self._room.catalogue, self._room.config, study=self.study)
        models.process = self._room.station.jobs.learning
        return models, settings

    def _wired(self, settings: Settings) -> Settings:
        return settings.model_copy(update={"amplifier": self._room.amplifier})

    def _sitting(self, catalogue: Catalogue, hurried: bool) -> AbstractContextManager[None]:
        if self._room.amplifier is None:
            raise InputError("No amplifier is connected. Choose one in step 1.")
        for latest in records.calibrations_of(self.participant)[-1:]:  # or the simulator could replace a real one
            planning.check_same_nature(latest.manifest.simulated, self._room.station.source.description)
        simulator, sessions = self._room.simulator, len(self.participant.session_folders())
        return simulator.sitting(self.participant.id, sessions, catalogue, hurried) if simulator else nullcontext()
