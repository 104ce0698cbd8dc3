"""A portable subset of a catalogue, with its pictures inside it."""

import io
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np

from ...base.errors import InputError
from .. import store
from ..catalogue import Catalogue
from .finish import Photos, finish
from .staging import staging_folder
from .subjects import Selection

PICTURES = "pictures.tar"


class Baked(Protocol):
    """The meshes that have been made of the full catalogue's photos."""

    def good(self, concept: str) -> list[int]:
        """Return the photos that are known to make good meshes, the best first."""
        ...

    def copy(self, concept: str, photos: list[int], pack: Path) -> None: ...


def pack(
    full: Catalogue,
    out: Path,
    selection: Selection,
    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
    baked: Baked | None = None,
) -> None:
    """Keep each concept's good photos with their meshes, and then its most typical clear ones.

    Its means stay those of all its photos, and its keys the same.
    """
    selection.check(full.ids)
    rows = [row for row, concept in enumerate(full.ids) if not selection.refusal(concept)]
    if not rows:
        raise InputError(
            f"{full.path} has none of those concepts. `dreamwalking catalogue info --concepts` lists them."
        )
    with staging_folder(out) as (folder, _):
        concepts, photos, offsets = [], [], []
        with tarfile.open(folder / PICTURES, "w") as tar:
            for row in rows:
                concept = full.manifest.concepts[row]
                count = selection.per_concept or concept.photos
                typical = [hit.photo for hit in full.search(full.cls[row], count, concept.id, prefer_clear=True)]
                taken = list(dict.fromkeys((baked.good(concept.id) if baked else []) + typical))[:count]
                if baked:
                    baked.copy(concept.id, taken, folder)
                concepts.append(concept.model_copy(update={"photos": len(taken)}))
                if concept.solid not in (None, store.CARD):
                    concepts[-1].solid = f"mesh-{row}.npz"
                    shutil.copyfile(full.root / concept.solid, folder / concepts[-1].solid)
                photos += taken
                offsets += [_append(tar, full.key(photo), full.content(photo)) for photo in taken]
                on_progress("Packing", len(concepts), len(rows))
        places = full.contents.places[photos]
        places["file"], places["offset"] = 0, offsets
        blocks = (full.contents.vectors[some] for some in np.array_split(photos, len(photos) // 2**16 + 1))
        vectors = store.write_vectors(folder, blocks, (len(photos), full.cls.shape[1]))
        kept = Photos(Path(), [PICTURES], places, full.contents.clarity[photos], vectors)
        finish(folder, full.encoder, kept, concepts, full.cls[rows], full.middle[rows], {}, packed_from=full.manifest)


def without_pictures(full: Catalogue, folder: Path) -> None:
    """Write all that an evaluation reads, under the same identity. A large catalogue keeps one photo a concept."""
    contents, concepts = full.contents, [each.model_copy(update={"solid": None}) for each in full.manifest.concepts]
    photos = np.arange(full.photo_count)
    if full.manifest.index != "exact":
        photos = np.array([full.search(mean, 1, id_)[0].photo for id_, mean in zip(full.ids, full.cls, strict=True)])
        concepts = [each.model_copy(update={"photos": 1}) for each in concepts]
    places = contents.places[photos]
    places["file"], places["offset"] = 0, 0
    vectors = store.write_vectors(folder, [contents.vectors[photos]], (len(photos), full.cls.shape[1]))
    manifest = full.manifest.model_copy(update={"root": ".", "index": "exact", "concepts": concepts})
    by_key, files = np.argsort(places["key"], kind="stable").astype("<u4"), ["an export holds no pictures"]
    store.write(
        folder,
        store.Contents(manifest, vectors, full.cls, full.middle, places, contents.clarity[photos], by_key, files),
    )


def _append(tar: tarfile.TarFile, name: str, data: bytes) -> int:
    """Return where the data lie."""
    member = tarfile.TarInfo(name)
    member.size = len(data)
    offset = tar.offset + tarfile.BLOCKSIZE
    tar.addfile(member, io.BytesIO(data))
    return offset
