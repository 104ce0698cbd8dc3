"""Sessions of simulated people, for `demo` and `rehearse`."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from ..configs.settings import Settings
from ..retrieval.catalogue import Catalogue
from ..server.server import Server
from ..session.start import Station
from ..session.store.participant import Participant, Profile
from ..session.store.session import Session
from ..session.training.calibrating import Calibrated
from ..session.training.models import ModelBuilder
from .amplifier import Amplifier
from .brain import Brain
from .person import SimulatedPerson

SHARES = (0.9, 1.1, 0.75, 1.25)
"""Each person's signal in turn, as a share of the study's mean."""


@dataclass(frozen=True)
class Simulation:
    participant: Participant
    catalogue: Catalogue
    settings: Settings
    brain: Brain
    seed: int
    say: Callable[[str], None]
    obliging: bool = False

    def calibrate(self) -> Calibrated:
        with self.station(hurried=True) as station:
            return station.calibrate(self.participant, self.catalogue, self.settings)

    @contextmanager
    def station(
        self, hurried: bool, on_start: Callable[[Session, Server], None] = lambda *_: None
    ) -> Iterator[Station]:
        """Each session gets a new amplifier, because hurrying leaves its clock ahead of a browser's."""

        def sit_down(session: Session, server: Server) -> None:
            names = names_for(session, self.catalogue)
            access = server.socket_url, server.token("scene")
            person = SimulatedPerson(
                amplifier, names, *access, hurried=hurried, certificate=server.certificate, seed=self.seed
            )
            person.obliging = self.obliging
            person.start()
            people.append(person)
            on_start(session, server)

        people: list[SimulatedPerson] = []
        with closing(Amplifier(self.brain)) as amplifier:
            wired = self.settings.changed("amplifier", backend="lsl", stream=amplifier.source_id)
            with Station(wired, self.say, sit_down) as station:
                yield station
            for person in people:
                person.join()


def names_for(session: Session, catalogue: Catalogue) -> dict[str, str]:
    """Return the word for each concept that a simulated person may be cued with in a session, or think of."""
    plan, language = session.manifest.plan, session.manifest.settings.speech.language
    cued = [task.anchor.concept for task in plan.agenda if task.anchor]
    concepts = cued or (catalogue.ids if plan.demo_options else plan.candidates)
    return {concept: catalogue.name(concept, language) for concept in concepts}


def rehearse_study(
    study: Settings, catalogue: Catalogue, people: int, say: Callable[[str], None], mean_uv: float
) -> None:
    """The last person has no signal, agrees with every cloud, and does not consent to sharing."""
    settings = study.changed("server", port=0, host="127.0.0.1").changed("speech", enabled=False)
    settings = settings.changed("session", publish_markers=False)
    for number in range(1, people + 1):
        participant, obliging = Participant(f"simulated{number:02}"), number == people
        signal_uv = 0.0 if obliging else round(mean_uv * SHARES[(number - 1) % len(SHARES)], 2)
        say(
            f"{participant.id}: {'no signal, and agrees with every cloud' if obliging else f'{signal_uv} uV of signal'}"
        )
        brain = Brain(catalogue, signal_uv, rate_hz=128, seed=number)
        simulation = Simulation(participant, catalogue, settings, brain, number, say, obliging)
        with participant.claimed():
            participant.keep_profile(Profile(consents=("recording",) if obliging else ("recording", "sharing")))
            calibration = simulation.calibrate().calibration
            with ModelBuilder(calibration, catalogue) as models, simulation.station(hurried=True) as station:
                station.live(participant, models, settings, realign=False)
