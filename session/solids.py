"""The shape of a listed stimulus that brings its own. No back end is asked for it."""

from functools import lru_cache

from ..generation.given import card, stored_mesh
from ..generation.particles import scatter
from ..generation.subject import Shape
from ..retrieval.catalogue import Catalogue
from ..retrieval.store import CARD

GIVEN = "given"


@lru_cache(maxsize=32)
def given_shape(catalogue: Catalogue, key: str, particles: int) -> Shape | None:
    photo = catalogue.photo_with_key(key)
    if photo is None or photo >= catalogue.photo_count:
        return None
    if (solid := catalogue.concept(catalogue.concept_of(photo)).solid) is None:
        return None
    mesh = card(catalogue.picture(photo)) if solid == CARD else stored_mesh(catalogue.root / solid)
    return Shape(key, GIVEN, mesh, scatter(mesh, particles))
