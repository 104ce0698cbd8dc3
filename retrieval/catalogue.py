"""An open catalogue: its concepts, its photos, and the search."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from ..base.errors import InputError
from . import everyday, store
from .pictures import decode

STARTER = Path(__file__).parent / "data" / "starter"
FEWEST_EASY = 20


@dataclass(frozen=True)
class Hit:
    photo: int
    concept: str
    score: float
    """The cosine between the query and the photo."""


class Catalogue:
    """Read-only, so threads can share it. `cls` and `middle` are concept means, (n_concepts, width), as in `ids`."""

    def __init__(self, path: Path, contents: store.Contents) -> None:
        manifest = contents.manifest
        self.path = path
        self.manifest = manifest
        self.root = path / manifest.root
        self.identity = manifest.identity
        self.encoder = manifest.encoder
        self.ids = tuple(concept.id for concept in manifest.concepts)
        self.cls = np.array(contents.cls)
        self.middle = np.array(contents.middle)
        self.photo_count = len(contents.vectors)
        self._contents = contents
        self._rows = {concept: row for row, concept in enumerate(self.ids)}
        self._starts = np.cumsum([0, *(concept.photos for concept in manifest.concepts)])

    @classmethod
    def open(cls, path: Path | str) -> "Catalogue":
        path = Path(path).resolve()
        return cls(path, store.read(path))

    @property
    def same_concept_threshold(self) -> float:
        """The least cosine between a photo and a row of `cls` that counts as the same concept."""
        return self.manifest.thresholds.mean

    @property
    def same_picture_threshold(self) -> float:
        """The same, where the truth is one picture from elsewhere, such as a text-to-image model's."""
        return self.manifest.thresholds.picture

    @cached_property
    def easy(self) -> np.ndarray:
        """Which concepts are easy to imagine and to name, bool (n_concepts,). All, if too few are known to be."""
        easy = np.isin(self.ids, [entry.wnid for entry in everyday.entries().values() if entry.easy])
        return easy if easy.sum() >= FEWEST_EASY else np.ones_like(easy)

    def name(self, concept: str, language: str = "en") -> str:
        """Return what to call a concept. English stands in where there is no word in the language."""
        if language != "en" and (words := everyday.words(concept, language)):
            return words[0]
        return self.manifest.concepts[self._row(concept)].name

    def photos_of(self, concept: str) -> list[int]:
        row = self._row(concept)
        return list(range(self._starts[row], self._starts[row + 1]))

    def concept_of(self, photo: int) -> str:
        return self.ids[np.searchsorted(self._starts, photo, side="right") - 1]

    def vector(self, photo: int) -> np.ndarray:
        """Return a photo's unit CLS vector, float32 (width,)."""
        return self._contents.vectors[photo].astype(np.float32)

    def key(self, photo: int) -> str:
        """Return a name for the photo that is the same in every catalogue, and safe in a file name."""
        return f"{self._contents.places['key'][photo]:016x}"

    def photo_with_key(self, key: str) -> int | None:
        try:
            photos = np.flatnonzero(self._contents.places["key"] == np.uint64(int(key, 16)))
        except (ValueError, OverflowError):
            return None
        return int(photos[0]) if len(photos) else None

    def picture(self, photo: int) -> Image.Image:
        """Return a photo, upright: RGBA where it is a cut-out, else RGB."""
        file, offset, size, key = self._contents.places[photo].item()
        path = self.root / self._contents.files[file]
        try:
            with path.open("rb") as stream:
                stream.seek(offset)
                data = stream.read(size)
        except OSError as error:
            raise InputError(
                f"Cannot read {path} ({error.strerror}). A catalogue does not copy its photos: if they have moved, "
                f'put them back, or set "root" in {self.path / store.MANIFEST} to their new folder.'
            ) from error
        if store.key_of(data) != key:
            raise InputError(f"{path} has changed since the catalogue {self.path} was built. Build it again.")
        return decode(data)

    def check_photos(self) -> None:
        """Raise InputError now, rather than in a trial, if the photos have moved. It tries five of them."""
        for photo in np.linspace(0, self.photo_count - 1, 5, dtype=int):
            self.picture(photo)

    def search(
        self, vector: np.ndarray, k: int, concept: str | None = None, blocked: Collection[int] = frozenset()
    ) -> list[Hit]:
        """Return up to `k` photos by falling cosine, never a `blocked` photo or a copy of one.

        A zero or non-finite vector points nowhere, and finds nothing.
        """
        import faiss

        query = np.asarray(vector, np.float64)
        if query.shape != self.cls.shape[1:]:
            raise InputError(
                f"A vector of shape {query.shape} cannot search {self.path}, which is {self.cls.shape[1]} wide. "
                f"Use the catalogue's encoder, {self.encoder.model}."
            )
        length = np.linalg.norm(query)
        if k < 1 or not 0 < length < np.inf:
            return []
        start, stop = (0, self.photo_count) if concept is None else self._starts[self._row(concept) :][:2]
        keys = self._contents.places["key"]
        barred = set(np.flatnonzero(np.isin(keys[start:stop], keys[list(blocked)]))) if blocked else set()
        vectors = self._all_vectors if concept is None else self._contents.vectors[start:stop].astype(np.float32)
        # Asking for no more than there are keeps FAISS from padding the answer with -1.
        count = min(k + len(barred), len(vectors))
        scores, found = faiss.knn((query / length).astype(np.float32)[None], vectors, count, faiss.METRIC_INNER_PRODUCT)
        return [
            Hit(int(start + row), self.concept_of(start + row), float(score))
            for row, score in zip(found[0], scores[0], strict=True)
            if row not in barred
        ][:k]

    @cached_property
    def _all_vectors(self) -> np.ndarray:
        return self._contents.vectors.astype(np.float32)

    def _row(self, concept: str) -> int:
        if concept not in self._rows:
            raise InputError(f"The catalogue {self.path} has no concept {concept!r}. Choose one that has it.")
        return self._rows[concept]
