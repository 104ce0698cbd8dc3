"""From a decoding to a guess that can be shown."""

import numpy as np

from ....configs.settings import Settings
from ....decoder.model import Decoding, Model
from ....generation.shapes import Shapes
from ....retrieval.catalogue import Catalogue
from ....retrieval.language.kinds import with_article
from ...claims.choice import Standing, claim_of, kinds_of, rivals
from ...engine.events import ShownClaim, ShownConcept, ShownGuess, ShownKind
from ...store.blocked import block_picture, blocked_pictures, unblock_picture
from .linked_catalogue import LinkedCatalogue

BLOCKED = "blocked"
"""The key of a plain grey disc, which stands for a concept whose every picture is blocked."""


class GuessBuilder:
    """Finds the pictures for concepts, never one that the operator has blocked."""

    def __init__(self, catalogue: Catalogue, settings: Settings, shapes: Shapes | None = None) -> None:
        """With `shapes`, a concept whose photos have been examined is shown only by those that make good meshes."""
        self._catalogue, self._settings, self._shapes = catalogue, settings, shapes
        self._local = catalogue.local if isinstance(catalogue, LinkedCatalogue) else catalogue
        self._blocked = {photo for key in blocked_pictures() if (photo := catalogue.photo_with_key(key)) is not None}

    def block(self, key: str, blocked: bool) -> None:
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
        photos = [hit.photo for hit in hits]
        if self._shapes and all(photo < catalogue.photo_count for photo in photos):
            ready = self._shapes.ready(self._local, concept, {catalogue.key(photo) for photo in own})
            if ready and near is not None:
                ready.sort(key=lambda photo: -float(catalogue.vector(photo) @ near))
            photos = ready[:count] or photos
        return tuple(map(catalogue.key, photos))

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
        """The claim follows from the decoding alone, so a sham's is that of what it shows."""
        session, language, best = self._settings.session, self._settings.speech.language, int(decoding.order[0])
        claim = claim_of(model, decoding, session.kind_probability)
        others = rivals(kinds_of(model), decoding, claim, session.hypotheses - 1)
        hypotheses = tuple(
            ShownConcept(
                concept=model.ids[row],
                name=self._catalogue.name(model.ids[row], language),
                probability=float(decoding.probabilities[row]),
                picture=self._picture(model.ids[row], decoding.vector),
            )
            for row in (claim.row if claim else best, *(each.row for each in others))
        )

        def called(shown: ShownConcept) -> str:
            return shown.name if shown.concept in self._catalogue.listed else with_article(shown.name, language)

        def named(standing: Standing, shown: ShownConcept) -> ShownKind:
            name = standing.kind.name(language) if standing.kind else called(shown)
            return ShownKind(name=name, probability=min(standing.probability, 1.0))

        kind = claim.kind if claim else None
        return ShownGuess(
            trial=trial,
            hypotheses=hypotheses,
            confidence=hypotheses[0].probability,
            coherence=claim.coherence if claim else 0.0,
            kind=named(claim, hypotheses[0]) if claim and kind else None,
            repeats=repeats,
            claim=claim
            and ShownClaim(
                **named(claim, hypotheses[0]).model_dump(),
                chance=claim.chance,
                example=kind and called(hypotheses[0]),
                rivals=tuple(map(named, others, hypotheses[1:])),
                roots=kind and kind.roots,
            ),
        )

    def _picture(self, concept: str, near: np.ndarray | None = None) -> str:
        return next(iter(self.pictures_of(concept, 1, near)), BLOCKED)
