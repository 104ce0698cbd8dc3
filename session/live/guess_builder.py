"""From a decoding to a guess that can be shown."""

import numpy as np

from ...configs.settings import Settings
from ...decoder.model import Decoding, Model
from ...retrieval.catalogue import Catalogue
from ...retrieval.language.kinds import Kinds
from ..engine.events import ShownConcept, ShownGuess, ShownKind
from ..store.blocked import block_picture, blocked_pictures, unblock_picture
from .linked_catalogue import LinkedCatalogue

BLOCKED = "blocked"
"""The key of a plain grey disc, which stands for a concept whose every picture is blocked."""


class GuessBuilder:
    """Finds the pictures for concepts, never one that the operator has blocked."""

    def __init__(self, catalogue: Catalogue, settings: Settings) -> None:
        self._catalogue, self._settings = catalogue, settings
        self._local = catalogue.local if isinstance(catalogue, LinkedCatalogue) else catalogue
        self._kinds = Kinds(catalogue, settings.speech.language)
        self._blocked = {photo for key in blocked_pictures() if (photo := catalogue.photo_with_key(key)) is not None}

    def block(self, key: str, blocked: bool = True) -> None:
        if (photo := self._catalogue.photo_with_key(key)) is not None:
            # A search on another thread may be reading the old set.
            self._blocked = self._blocked | {photo} if blocked else self._blocked - {photo}
            block_picture(key) if blocked else unblock_picture(key)

    def pictures_of(self, concept: str, count: int, near: np.ndarray | None = None) -> tuple[str, ...]:
        """Return the keys of the concept's pictures nearest to a vector (width,), or else most typical.

        Only a search near a vector asks a cluster worker.
        """
        catalogue, options = self._catalogue, {"k": count, "concept": concept, "prefer_clear": True}
        hits = [] if near is None else catalogue.search(near, blocked=self._blocked, **options)
        own = {photo for photo in self._blocked if photo < catalogue.photo_count}
        hits = hits or self._local.search(catalogue.cls[catalogue.ids.index(concept)], blocked=own, **options)
        return tuple(catalogue.key(hit.photo) for hit in hits)

    def without_blocked(self, guess: ShownGuess) -> ShownGuess:
        """Return the same guess, with another picture for each that is blocked."""
        hypotheses = tuple(
            each.model_copy(update={"picture": self._picture(each.concept)})
            if self._catalogue.photo_with_key(each.picture) in self._blocked
            else each
            for each in guess.hypotheses
        )
        return guess.model_copy(update={"hypotheses": hypotheses})

    def guess(self, trial: int, model: Model, decoding: Decoding, repeats: int) -> ShownGuess:
        catalogue, session = self._catalogue, self._settings.session
        hypotheses = [
            ShownConcept(
                concept=model.ids[row],
                name=catalogue.name(model.ids[row], self._settings.speech.language),
                probability=float(decoding.probabilities[row]),
                picture=self._picture(model.ids[row], decoding.vector),
            )
            for row in decoding.order[: session.hypotheses].tolist()
        ]
        confidence, chance = hypotheses[0].probability, 1 / len(decoding.order)
        # With flat probabilities a kind would only describe the candidates, and claim to describe the EEG.
        informed = decoding.confidence > chance * (1 + 1e-6)
        kind = informed and self._kinds.likely(decoding.probabilities[: len(catalogue.ids)], session.kind_probability)
        return ShownGuess(
            trial=trial,
            hypotheses=tuple(hypotheses),
            confidence=confidence,
            coherence=max(0.0, (confidence - chance) / (1 - chance)),
            kind=ShownKind(name=kind.name, probability=min(kind.probability, 1.0)) if kind else None,
            repeats=repeats,
        )

    def _picture(self, concept: str, near: np.ndarray | None = None) -> str:
        return next(iter(self.pictures_of(concept, 1, near)), BLOCKED)
