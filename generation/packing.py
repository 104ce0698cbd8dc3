"""A catalogue's baked meshes, as `retrieval.build.pack` takes them."""

from pathlib import Path

from ..base.files import home
from ..retrieval.catalogue import Catalogue
from .cache import FOLDER, MeshCache
from .choice import good_photos, photos_with
from .settings import BUILT_IN, MeshSettings


class BakedMeshes:
    """Those of the built-in back end, and of the one in the settings. Another's licence may forbid passing them on."""

    def __init__(self, catalogue: Catalogue, settings: MeshSettings) -> None:
        self._catalogue, self._recipes = catalogue, {BUILT_IN, settings.recipe}
        self._cache = MeshCache(home() / FOLDER, catalogue.path / FOLDER)

    def good(self, concept: str) -> list[int]:
        photos = photos_with(self._catalogue, good_photos(self._cache, self._catalogue, concept))
        return [photo for photo in photos if self._catalogue.concept_of(photo) == concept]

    def copy(self, concept: str, photos: list[int], pack: Path) -> None:
        self._cache.copy(concept, [self._catalogue.key(photo) for photo in photos], self._recipes, pack / FOLDER)
