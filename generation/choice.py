"""Which of a concept's photos make good meshes. Each is examined once, and the cache remembers."""

from collections.abc import Collection, Iterable
from functools import cached_property
from threading import Event

from PIL import Image

from ..base.errors import InputError
from ..base.process import JobProcess
from ..retrieval.catalogue import Catalogue
from ..retrieval.language import wordnet
from . import jobs
from .backends.backend import DroppedError
from .cache import MeshCache
from .cutout import as_png, cut_out, is_cut_out, shrunk
from .subject import Subject

REFERENCES = 8
"""How many of a concept's most typical photos say what it looks like."""
EXAMINED = 3
"""How many of the most promising are compared, if one of them has a merit that is `AMPLE`."""
AMPLE = 0.15
MARGIN = 0.12
"""How far a good photo's merit may fall short of the best."""
PEOPLE = frozenset({"n00007846", "n07942152", "n05220461"})  # a person, people, a body part


class NoGoodPhotoError(InputError):
    pass


def good_photos(cache: MeshCache, catalogue: Catalogue, concept: str, blocked: Collection[str] = ()) -> list[str]:
    """Return the keys of the catalogue's photos that are known to be good, the best first."""
    merits = {
        key: merit
        for key, merit in cache.merits(concept).items()
        if merit is not None and key not in blocked and catalogue.photo_with_key(key) is not None
    }
    least = max(merits.values(), default=0) - MARGIN
    return sorted((key for key in merits if merits[key] >= least), key=lambda key: -merits[key])


def photos_with(catalogue: Catalogue, keys: Iterable[str]) -> list[int]:
    return [photo for key in keys if (photo := catalogue.photo_with_key(key)) is not None]


def known_source(cache: MeshCache, subject: Subject) -> str | None:
    """Return the photo whose mesh is shown for the subject, if that can be said without examining any."""
    merits = cache.merits(subject.concept)
    good = good_photos(cache, subject.catalogue, subject.concept, subject.blocked)
    if (own := merits.get(subject.key)) is not None and (not good or own >= (merits.get(good[0]) or 0) - MARGIN):
        return subject.key
    return good[0] if good and subject.key in merits else None


class Chooser:
    """Examines the photos of a subject's concept in `process`, one at a time, until `stale` is set."""

    def __init__(self, subject: Subject, cache: MeshCache, process: JobProcess, stale: Event) -> None:
        self._subject, self._cache, self._process, self._stale = subject, cache, process, stale
        self._concept = concept = subject.concept
        known = wordnet.synset(concept) and concept not in subject.catalogue.listed
        self._shun_people = bool(known) and PEOPLE.isdisjoint(wordnet.ancestors(concept))

    def source(self, examined: int) -> str:
        """Return the subject's key if its picture is good, and otherwise that of the concept's best photo.

        With `examined` at 1, the first good photo will do, and the subject's own is tried only the next time.
        """
        subject = self._subject
        if is_cut_out(self._picture):
            return subject.key
        if examined > 1 or not self._good():
            self.survey(examined)
        elif subject.key not in self._cache.merits(self._concept):
            self._examine(subject.key)
        if source := known_source(self._cache, subject) or next(iter(self._good()), None):
            return source
        raise NoGoodPhotoError(
            f"No photo of {subject.catalogue.name(self._concept)!r} gave a cut-out that looks like it, so it is shown "
            "as fog. Add a photo of the thing alone."
        )

    def survey(self, examined: int, wanted: int = 1) -> list[str]:
        """Examine the most promising photos, `examined` at least and until `wanted` are good. Return the good."""
        keys = self._typical(REFERENCES + 2 * (wanted - 1))

        def enough() -> bool:
            merits, good = self._cache.merits(self._concept), self._good()
            seen, ample = len(merits.keys() & keys), any((merits.get(key) or 0) >= AMPLE for key in good)
            return seen == len(keys) or (seen >= examined and len(good) >= wanted and (ample or examined == 1))

        if not enough():
            promising = self._process.submit(jobs.by_promise, self._references, self._shun_people).result()
            for key in dict.fromkeys([*promising, *keys]):
                if key not in self._cache.merits(self._concept) and not enough():
                    self._examine(key)
        return self._good()

    def cutout(self, key: str) -> Image.Image:
        if key == self._subject.key and is_cut_out(self._picture):
            return cut_out(self._picture)
        if cutout := self._cache.cutout(self._concept, key) or self._examine(key):
            return cutout
        raise InputError(f"The picture {key} no longer gives a good cut-out. The next one is taken from now on.")

    def _examine(self, key: str) -> Image.Image | None:
        if self._stale.is_set():
            raise DroppedError
        photos = self._references | {key: self._load(key)}
        cutout, merit = self._process.submit(jobs.examined, key, photos, self._shun_people).result() or (None, None)
        self._cache.save_cutout(self._concept, key, merit, cutout and as_png(cutout))
        return cutout and self._cache.cutout(self._concept, key)

    def _good(self) -> list[str]:
        return good_photos(self._cache, self._subject.catalogue, self._concept, self._subject.blocked)

    def _typical(self, count: int) -> list[str]:
        catalogue, blocked = self._subject.catalogue, self._subject.blocked
        mean = catalogue.cls[catalogue.ids.index(self._concept)]
        hits = catalogue.search(mean, count + len(blocked), self._concept, prefer_clear=True)
        return [key for hit in hits if (key := catalogue.key(hit.photo)) not in blocked][:count]

    def _load(self, key: str) -> Image.Image:
        catalogue = self._subject.catalogue
        photo = None if key == self._subject.key else catalogue.photo_with_key(key)
        return self._picture if photo is None else shrunk(catalogue.picture(photo))

    @cached_property
    def _picture(self) -> Image.Image:
        return shrunk(self._subject.picture())

    @cached_property
    def _references(self) -> dict[str, Image.Image]:
        return {key: self._load(key) for key in self._typical(REFERENCES)}
