"""An open catalogue: its concepts, its photos, and the search."""

import math
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..base.errors import InputError
from ..base.languages import own_words
from ..base.pictures import MOST_BYTES, UnusablePictureError
from . import store
from .language import everyday
from .pictures import decode

if TYPE_CHECKING:
    from .index import Index

STARTER = Path(__file__).parent / "data" / "starter"
FEWEST_EASY = 20
NEAR_TIE = 0.04
"""The most cosine that a clear photo can make up on an unclear one."""
WIDENED_AT_ONCE = 4096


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
        self.contents = contents
        self._rows = {concept: row for row, concept in enumerate(self.ids)}
        self._starts = np.cumsum([0, *(concept.photos for concept in manifest.concepts)])

    @classmethod
    def open(cls, path: Path | str) -> "Catalogue":
        path = Path(path).resolve()
        return cls(path, store.read(path))

    @property
    def same_picture_threshold(self) -> float:
        """The least cosine between a photo and a painted picture that counts as the same thing."""
        return self.manifest.thresholds.picture

    @cached_property
    def easy(self) -> np.ndarray:
        """Which concepts are easy to imagine and to name, bool (n_concepts,). All, if too few are known to be."""
        easy = np.isin(self.ids, [entry.wnid for entry in everyday.entries().values() if entry.easy])
        return (easy | np.isin(self.ids, list(self.listed))) if easy.sum() >= FEWEST_EASY else np.ones_like(easy)

    @cached_property
    def listed(self) -> dict[str, store.Concept]:
        """The stimuli that a lab has listed in a table, by id."""
        return {concept.id: concept for concept in self.manifest.concepts if concept.words}

    def concept(self, concept: str) -> store.Concept:
        return self.manifest.concepts[self._row(concept)]

    def name(self, concept: str, language: str = "en") -> str:
        """Return what to call a concept. English stands in where there is no word in the language."""
        return self.words(concept, language)[0]

    def words(self, concept: str, language: str) -> Sequence[str]:
        """Return a concept's name, and then any other words that a table gives it."""
        stored, own = self.concept(concept), own_words(language, "words", concept)
        if stored.words:
            return stored.words.get(language) or own or stored.words["en"]
        return own or (language != "en" and everyday.words(concept, language)) or [stored.name]

    def photos_of(self, concept: str) -> list[int]:
        row = self._row(concept)
        return list(range(self._starts[row], self._starts[row + 1]))

    def concept_of(self, photo: int) -> str:
        return self.ids[np.searchsorted(self._starts, photo, side="right") - 1]

    def vector(self, photo: int) -> np.ndarray:
        """Return a photo's unit CLS vector, float32 (width,)."""
        return self.contents.vectors[photo].astype(np.float32)

    def key(self, photo: int) -> str:
        """Return a name for the photo that is the same in every catalogue, and safe in a file name."""
        return f"{self.contents.places['key'][photo]:016x}"

    def photo_with_key(self, key: str) -> int | None:
        try:
            number = int(key, 16)
        except ValueError:
            return None
        keys, order = self.contents.places["key"], self.contents.by_key
        photo = order.item(bisect_left(order, number, hi=len(order) - 1, key=keys.item))
        return photo if keys.item(photo) == number else None

    def picture(self, photo: int) -> Image.Image:
        """Return a photo, upright and of four megapixels at most: RGBA where it is a cut-out, else RGB."""
        # A photo that a build has taken in stays readable, however large. One from a cluster has passed no such check.
        try:
            return decode(self.content(photo), math.inf if photo < self.photo_count else MOST_BYTES)
        except UnusablePictureError as error:
            raise InputError(f"The picture {self.key(photo)} cannot be shown: {error}. Block it.") from None

    def content(self, photo: int) -> bytes:
        """Return a photo's file, as it was when the catalogue was built."""
        file, offset, size, key = self.contents.places[photo].item()
        path = self.root / self.contents.files[int(file)]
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
        return data

    def check_photos(self) -> None:
        """Raise InputError now, rather than in a trial, if the photos have moved. It tries five of them."""
        for photo in np.linspace(0, self.photo_count - 1, 5, dtype=int):
            self.picture(photo)

    def search(
        self,
        vector: np.ndarray,
        k: int,
        concept: str | None = None,
        blocked: Collection[int] = frozenset(),
        prefer_clear: bool = False,
    ) -> list[Hit]:
        """Return up to `k` photos by falling cosine with `vector` (width,), never a `blocked` photo or a copy of one.

        With `prefer_clear`, near ties go to the photo with one clear, whole object. A search within a concept is
        always exact. A zero or non-finite vector points nowhere, and finds nothing.
        """
        query = np.asarray(vector, np.float64)
        if query.shape != self.cls.shape[1:]:
            raise InputError(
                f"A vector of shape {query.shape} cannot search {self.path}, which is {self.cls.shape[1]} wide. "
                f"Use the catalogue's encoder, {self.encoder.model}."
            )
        length = math.sqrt(query @ query)
        if k < 1 or not 0 < length < np.inf:
            return []
        barred = self.contents.places["key"][list(blocked)]
        photos, scores = self._scored((query / length).astype(np.float32), k + len(barred), concept)
        merit = scores + NEAR_TIE / 255 * self.contents.clarity[photos] if prefer_clear else scores
        allowed = np.arange(len(photos))
        if len(barred):
            allowed = allowed[~np.isin(self.contents.places["key"][photos], barred)]
        if len(allowed) > k:
            allowed = np.sort(allowed[np.argpartition(-merit[allowed], k)[:k]])
        best = allowed[np.argsort(-merit[allowed], kind="stable")]
        rows = self._starts.searchsorted(photos[best], side="right") - 1
        found = zip(photos[best].tolist(), rows.tolist(), scores[best].tolist(), strict=True)
        return [Hit(photo, self.ids[row], score) for photo, row, score in found]

    def _scored(self, query: np.ndarray, k: int, concept: str | None) -> tuple[np.ndarray, np.ndarray]:
        """Return photos among which the best `k` are, and their exact cosines."""
        vectors = self.contents.vectors
        if concept is not None:
            start, stop = self._starts[self._row(concept) :][:2]
            return np.arange(start, stop), _cosines(vectors[start:stop], query)
        if self._index is None:
            return np.arange(self.photo_count), self._all_vectors @ query
        photos, cosines = self._index.shortlist(query, k)
        if len(photos) < min(k, self.photo_count):
            return np.arange(self.photo_count), _cosines(vectors, query)
        return photos, cosines

    @cached_property
    def _index(self) -> "Index | None":
        """Read on first use: a session that only searches within concepts never needs it."""
        if (spec := self.manifest.index) == "exact":
            return None
        from .index import Index

        try:
            return Index(self.path / store.INDEX, spec, self.contents.vectors)
        except (OSError, RuntimeError) as error:
            raise store.damaged(self.path, error) from error

    @cached_property
    def _all_vectors(self) -> np.ndarray:
        return self.contents.vectors.astype(np.float32)

    def _row(self, concept: str) -> int:
        if concept not in self._rows:
            raise InputError(f"The catalogue {self.path} has no concept {concept!r}. Choose one that has it.")
        return self._rows[concept]


def _cosines(vectors: np.ndarray, query: np.ndarray) -> np.ndarray:
    starts = range(0, len(vectors), WIDENED_AT_ONCE)
    return np.concatenate([vectors[at : at + WIDENED_AT_ONCE].astype(np.float32) @ query for at in starts])
