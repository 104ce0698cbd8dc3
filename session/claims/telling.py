"""What the participant is told to imagine: by the operator or, in the demo, by the visitor."""

from collections.abc import Iterator, Sequence

from ...base.errors import InputError
from ...protocol import client
from ...retrieval.catalogue import Catalogue
from ...retrieval.words import Vocabulary
from ..candidates import prior_of
from ..engine.engine import Engine
from ..engine.events import Chosen, Told


class Teller:
    def __init__(self, engine: Engine, catalogue: Catalogue, anchors: Sequence[str]) -> None:
        self._engine, self._catalogue, self._anchors = engine, catalogue, anchors
        self._language = engine.settings.speech.language
        self._vocabulary = Vocabulary(catalogue, self._language)

    def told(self, message: client.Tell) -> Told:
        if self._engine.plan.trials:
            raise InputError("A study fixes what its participants are told. Change `study.candidates` for a new one.")
        choice = {"anything": "all", "these": message.words}.get(message.told, message.told)
        return Told(**dict(prior_of(choice, self._catalogue, self._language, self._anchors)))

    def chosen(self, message: client.Choose) -> Iterator[Told | Chosen]:
        """A word that the simulated participant cannot imagine leaves the choice as it was, and the scene says why."""
        engine, before = self._engine, self._engine.demo.concept
        prior = engine.ledger.told or engine.plan
        if message.anchors_only is not None:
            yield (prior := self.told(client.Tell(told="anchors" if message.anchors_only else "anything")))
        concept, refusal = message.concept, None
        if message.text:
            sense = self._vocabulary.resolve(message.text)
            concept = self._vocabulary.taken_as(sense.concept) if sense else None
        if (concept or message.text) and concept not in prior.candidates:
            refusal = "demo-anchors" if concept in self._catalogue.ids else "demo-unknown"
            concept = before if before in prior.candidates else prior.candidates[0]
        name = self._catalogue.name(concept, self._language) if concept else None
        refusal = refusal if message.text else None
        yield Chosen(concept=concept, autoplay=message.autoplay, name=name, refusal=refusal)
