"""Sessions of simulated people, for `demo` and `rehearse`."""

from collections.abc import Callable
from contextlib import closing
from typing import Self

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


class Simulation:
    """One simulated person at a station of their own. Calibrate them, and then run a live session at `station`."""

    def __init__(
        self, catalogue: Catalogue, settings: Settings, brain: Brain, seed: int, say: Callable[[str], None]
    ) -> None:
        self.hurried, self.obliging = True, False
        self.on_start: Callable[[Session, Server], None] = lambda *_: None
        self._catalogue, self._settings, self._seed = catalogue, settings, seed
        self._amplifier, self._person = Amplifier(brain), None
        self._amplifier.keep_sending()
        wired = settings.changed("amplifier", backend="lsl", stream=self._amplifier.source_id)
        self.station = Station(wired, say, self._sit_down)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with closing(self._amplifier), self.station:
            self._stand_up()

    def calibrate(self, participant: Participant) -> Calibrated:
        done = self.station.calibrate(participant, self._catalogue, self._settings)
        self._stand_up()
        self._amplifier.settle()  # hurrying has left its clock ahead of a browser's
        self.station.idle()
        return done

    def _sit_down(self, session: Session, server: Server) -> None:
        names, access = names_for(session, self._catalogue), (server.socket_url, server.token("scene"))
        self._person = SimulatedPerson(
            self._amplifier, names, *access, hurried=self.hurried, certificate=server.certificate, seed=self._seed
        )
        self._person.obliging = self.obliging
        self._person.start()
        self.on_start(session, server)

    def _stand_up(self) -> None:
        if self._person:
            self._person.leave()
            self._person.join()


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
        with participant.claimed(), Simulation(catalogue, settings, brain, number, say) as simulation:
            simulation.obliging = obliging
            participant.keep_profile(Profile(consents=("recording",) if obliging else ("recording", "sharing")))
            with ModelBuilder(simulation.calibrate(participant).calibration, catalogue) as models:
                simulation.station.live(participant, models, settings, realign=False)
