"""A pack that borrows photos from the full catalogue on a cluster, while the link is up.

The concepts and their means are the pack's own, so a decision never depends on the link. Only the photo shown does.
"""

import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import numpy as np

from ....base.errors import InputError
from ....base.files import atomic_write
from ....remote.client import WorkerClient
from ....remote.messages import KEY, MOST_HITS, Photo, SearchRequest
from ....retrieval.catalogue import Catalogue, Hit
from ...store.session import Session


class LinkedCatalogue(Catalogue):
    """A borrowed photo's number is `photo_count` plus its key, so that a block list can name one not yet seen.

    Borrowed pictures are kept in `folder`, where a replay, which has no link, finds them again.
    """

    def __init__(self, local: Catalogue, folder: Path, link: WorkerClient | None = None) -> None:
        super().__init__(local.path, local.contents)
        self.local, self.link, self._folder = local, link, folder
        self._borrowed: dict[int, tuple[np.ndarray, bytes]] = {}

    def search(
        self,
        vector: np.ndarray,
        k: int,
        concept: str | None = None,
        blocked: Collection[int] = frozenset(),
        prefer_clear: bool = False,
    ) -> list[Hit]:
        """Take a vector (width,). Only a search within a concept brings pictures along; the others rank concepts."""
        own = super().search(vector, k, concept, [p for p in blocked if p < self.photo_count], prefer_clear)
        if self.link is None or not 0 < np.linalg.norm(vector) < np.inf or not 0 < k <= MOST_HITS:
            return own
        request = SearchRequest(
            vector=np.asarray(vector).tolist(),
            k=k,
            concept=concept,
            blocked=[self.key(photo) for photo in blocked],
            prefer_clear=prefer_clear,
            with_pictures=concept is not None,
        )
        return [self._borrow(photo) for photo in self.link.search(request) or () if photo.concept in self._rows] or own

    def key(self, photo: int) -> str:
        return super().key(photo) if photo < self.photo_count else f"{photo - self.photo_count:016x}"

    def photo_with_key(self, key: str) -> int | None:
        if (own := super().photo_with_key(key)) is not None or not KEY.fullmatch(key):
            return own
        return self.photo_count + int(key, 16)

    def vector(self, photo: int) -> np.ndarray:
        """Return a photo's unit vector (width,)."""
        return super().vector(photo) if photo < self.photo_count else self._borrowed[photo][0]

    def content(self, photo: int) -> bytes:
        if photo < self.photo_count:
            return super().content(photo)
        if photo in self._borrowed:
            return self._borrowed[photo][1]
        try:
            return (self._folder / self.key(photo)).read_bytes()
        except OSError:
            raise InputError(f"The picture {self.key(photo)} is in neither {self.path} nor {self._folder}.") from None

    def _borrow(self, found: Photo) -> Hit:
        photo = self.photo_with_key(found.key)
        assert photo is not None
        if photo >= self.photo_count and photo not in self._borrowed and found.picture and found.vector:
            self._borrowed[photo] = np.array(found.vector, np.float32), found.picture
            threading.Thread(target=self._keep, args=(found.key, found.picture)).start()
        return Hit(photo, found.concept, found.score)

    def _keep(self, key: str, picture: bytes) -> None:
        with suppress(OSError):  # a full disk is the recorder's to report
            self._folder.mkdir(exist_ok=True)
            with atomic_write(self._folder / key) as file:
                file.write(picture)


def linked(catalogue: Catalogue, session: Session, link: WorkerClient | None = None) -> Catalogue:
    """Return the catalogue as a session sees it, live with its link or in a replay without."""
    if session.manifest.settings.remote.port is None:
        return catalogue
    return LinkedCatalogue(catalogue, session.folder / "pictures", link)
