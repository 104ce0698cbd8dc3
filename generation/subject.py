"""What a shape is wanted for, and the shape."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from PIL import Image

from ..retrieval.catalogue import Catalogue
from .mesh import Mesh
from .particles import Particles


@dataclass(frozen=True, eq=False)
class Subject:
    """One picture of a concept. The catalogue has the concept's other photos, and need not have this one."""

    catalogue: Catalogue
    concept: str
    key: str
    picture: Callable[[], Image.Image]
    blocked: Collection[str] = ()
    """The keys of pictures that must not stand in for it."""

    @classmethod
    def of(cls, catalogue: Catalogue, photo: int) -> "Subject":
        picture = partial(catalogue.picture, photo)
        return cls(catalogue, catalogue.concept_of(photo), catalogue.key(photo), picture)


@dataclass(frozen=True, eq=False)
class Shape:
    key: str
    """The picture that it was asked for."""
    backend: str
    """What made it: "fog", "sketch", or a value of `MeshSettings.backend`."""
    mesh: Mesh | None
    """Fog has none."""
    particles: Particles
    source: str | None = None
    """The picture that it was made from: the same, or a better photo of the concept."""
