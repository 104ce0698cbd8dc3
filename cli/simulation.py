"""Sittings of a simulated participant, for `demo` and `rehearse`."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass

from ..configs.settings import Settings
from ..retrieval.catalogue import Catalogue
from ..retrieval.words import Vocabulary
from ..server.server import Server
from ..session.runtime import planning
from ..session.runtime.calibrating import Calibrated
from ..session.runtime.calibration_sitting import CalibrationSitting
from ..session.runtime.candidates import candidates_of
from ..session.runtime.live_sitting import LiveSitting
from ..session.runtime.models import Models
from ..session.runtime.sitting import Room
from ..session.store.participant import Participant
from ..simulator.amplifier import Amplifier
from ..simulator.brain import Brain
from ..simulator.person import Person
from .room import open_room, sit


@dataclass(frozen=True)
class Simulation:
    participant: Participant
    catalogue: Catalogue
    settings: Settings
    brain: Brain
    seed: int
    obliging: bool = False

    def names(self, concepts: tuple[str, ...]) -> dict[str, str]:
        return {concept: self.catalogue.name(concept, self.settings.speech.language) for concept in concepts}

    def calibrate(self) -> Calibrated:
        plan = planning.calibration_plan(self.participant, self.catalogue, self.settings)
        names = {task.anchor.concept: task.anchor.name for task in plan.agenda if task.anchor}
        with self.in_the_chair(names, hurried=True) as (room, _):
            stream = room.source.description
            session = planning.new_session(self.participant, plan, self.catalogue, self.settings, stream)
            sitting = CalibrationSitting(session, self.participant, self.catalogue, room)
            sit(sitting)
        return sitting.result()

    def take_part(self) -> None:
        """Calibrate, and run the study's live session."""
        done, settings = self.calibrate(), self.settings
        anchors, vocabulary = done.model.anchors, Vocabulary(self.catalogue, settings.speech.language)
        candidates = candidates_of(settings.study.candidates, self.catalogue, vocabulary, anchors)
        plan = planning.live_plan(self.participant, self.catalogue, settings, candidates, anchors, realign=False)
        names = self.names(anchors if settings.study.candidates == "all" else candidates)
        with Models(done.calibration, self.catalogue) as models, self.in_the_chair(names, hurried=True) as (room, _):
            stream = room.source.description
            session = planning.new_session(self.participant, plan, self.catalogue, settings, stream, model=done.model)
            sit(LiveSitting(session, models, room, lambda _: True))

    @contextmanager
    def in_the_chair(self, names: Mapping[str, str], hurried: bool) -> Iterator[tuple[Room, Server]]:
        """Each sitting gets a new amplifier, because hurrying leaves its clock ahead of a browser's."""
        with closing(Amplifier(self.brain)) as amplifier:
            wired = self.settings.changed("amplifier", backend="lsl", stream=amplifier.source_id)
            with open_room(wired) as (room, server):
                access = (server.socket_url, server.token("scene"))
                person = Person(
                    amplifier, names, *access, hurried=hurried, certificate=server.certificate, seed=self.seed
                )
                person.obliging = self.obliging
                person.start()
                yield room, server
            person.join()
