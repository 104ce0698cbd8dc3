"""Sittings of a simulated participant, for `demo` and `rehearse`."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass

from ..configs.settings import Settings
from ..retrieval.catalogue import Catalogue
from ..retrieval.words import Vocabulary
from ..server.server import Server
from ..session import planning
from ..session.candidates import candidates_of
from ..session.live.calibration_runner import CalibrationRunner
from ..session.live.live_runner import LiveRunner
from ..session.live.runner import Connections
from ..session.store.participant import Participant
from ..session.training.calibrating import Calibrated
from ..session.training.models import ModelBuilder
from ..simulator.amplifier import Amplifier
from ..simulator.brain import Brain
from ..simulator.person import SimulatedPerson
from .connections import open_connections, sit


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
        with self.in_the_chair(names, hurried=True) as (connections, _):
            stream = connections.source.description
            session = planning.new_session(self.participant, plan, self.catalogue, self.settings, stream)
            runner = CalibrationRunner(session, self.participant, self.catalogue, connections)
            sit(runner)
        return runner.result()

    def take_part(self) -> None:
        """Calibrate, and run the study's live session."""
        done, settings = self.calibrate(), self.settings
        anchors, vocabulary = done.model.anchors, Vocabulary(self.catalogue, settings.speech.language)
        candidates = candidates_of(settings.study.candidates, self.catalogue, vocabulary, anchors)
        plan = planning.live_plan(self.participant, self.catalogue, settings, candidates, anchors, realign=False)
        names = self.names(anchors if settings.study.candidates == "all" else candidates)
        with (
            ModelBuilder(done.calibration, self.catalogue) as models,
            self.in_the_chair(names, hurried=True) as (connections, _),
        ):
            stream = connections.source.description
            session = planning.new_session(self.participant, plan, self.catalogue, settings, stream, model=done.model)
            sit(LiveRunner(session, models, connections, lambda _: True))

    @contextmanager
    def in_the_chair(self, names: Mapping[str, str], hurried: bool) -> Iterator[tuple[Connections, Server]]:
        """Each session gets a new amplifier, because hurrying leaves its clock ahead of a browser's."""
        with closing(Amplifier(self.brain)) as amplifier:
            wired = self.settings.changed("amplifier", backend="lsl", stream=amplifier.source_id)
            with open_connections(wired) as (connections, server):
                access = (server.socket_url, server.token("scene"))
                person = SimulatedPerson(
                    amplifier, names, *access, hurried=hurried, certificate=server.certificate, seed=self.seed
                )
                person.obliging = self.obliging
                person.start()
                yield connections, server
            person.join()
