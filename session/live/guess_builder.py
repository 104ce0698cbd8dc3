"""From a decoding to a guess that can be shown."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...configs.settings import Settings
from ...decoder.model import Decoding, Model
from ...protocol.state import Guess, Hypothesis, Kind
from ...retrieval.catalogue import Catalogue
from ...retrieval.language.kinds import Kinds
from ..store.blocked import block_picture, blocked_pictures


class GuessBuilder:
    """Finds the pictures for concepts, never one that the operator has blocked."""

    def __init__(self, catalogue: Catalogue, settings: Settings) -> None:
        self._catalogue, self._settings = catalogue, settings
        self._kinds = Kinds(catalogue, settings.speech.language)
        self._blocked = {photo for key in blocked_pictures() if (photo := catalogue.photo_with_key(key)) is not None}
        if settings.decoder.recipe == "plain":
            catalogue.search(catalogue.cls[0], 1)  # reads the index before the first trial needs it

    def block(self, key: str) -> None:
        if (photo := self._catalogue.photo_with_key(key)) is not None:
            self._blocked.add(photo)
            block_picture(key)

    def pictures_of(self, concept: str, count: int, near: np.ndarray | None = None) -> tuple[str, ...]:
        """Return the keys of the concept's pictures that are nearest to a vector, or else most typical."""
        catalogue = self._catalogue
        search = partial(catalogue.search, k=count, concept=concept, blocked=self._blocked, prefer_clear=True)
        hits = ([] if near is None else search(near)) or search(catalogue.cls[catalogue.ids.index(concept)])
        return tuple(catalogue.key(hit.photo) for hit in hits)

    def guess(self, trial: int, model: Model, decoding: Decoding, repeats: int) -> Guess | None:
        """Return None only if every picture of every candidate is blocked."""
        catalogue, session = self._catalogue, self._settings.session
        hypotheses: list[Hypothesis] = []
        for row in self._order(model, decoding):
            concept, probability = model.ids[row], float(decoding.probabilities[row])
            for picture in self.pictures_of(concept, 1, decoding.vector):
                name = catalogue.name(concept, self._settings.speech.language)
                hypotheses.append(Hypothesis(concept=concept, name=name, probability=probability, picture=picture))
            if len(hypotheses) == session.hypotheses:
                break
        if not hypotheses:
            return None
        confidence, chance = hypotheses[0].probability, 1 / len(decoding.order)
        # With flat probabilities a kind would only describe the candidates, and claim to describe the EEG.
        informed = decoding.confidence > chance * (1 + 1e-6)
        kind = informed and self._kinds.likely(decoding.probabilities[: len(catalogue.ids)], session.kind_probability)
        return Guess(
            trial=trial,
            hypotheses=tuple(hypotheses),
            confidence=confidence,
            coherence=max(0.0, (confidence - chance) / (1 - chance)),
            kind=Kind(name=kind.name, probability=min(kind.probability, 1.0)) if kind else None,
            repeats=repeats,
        )

    def _order(self, model: Model, decoding: Decoding) -> Sequence[int]:
        """The plain recipe lets a search of all the photos choose the concepts."""
        catalogue = self._catalogue
        if self._settings.decoder.recipe != "plain" or len(decoding.order) < len(catalogue.ids):
            return decoding.order.tolist()
        hits = catalogue.search(decoding.vector, 100, blocked=self._blocked)
        return list(dict.fromkeys([*(model.ids.index(hit.concept) for hit in hits), *decoding.order.tolist()]))
