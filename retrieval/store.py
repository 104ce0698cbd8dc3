"""A catalogue on disk. Photos are numbered concept by concept, so a concept's vectors are one slice of one file.

catalogue.json  the `CatalogueManifest`
vectors.npy     float16 (n_photos, width), each photo's unit CLS vector
cls.npy         float32 (n_concepts, width), each concept's mean CLS vector
middle.npy      float32 (n_concepts, width), each concept's mean middle-layer vector
places.npy      `PLACE` (n_photos,), where each photo's bytes lie
clarity.npy     uint8 (n_photos,), how nearly each shows one clear, whole object
by_key.npy      uint32 (n_photos,), the photos in order of their keys
files.json      the files that `PLACE` counts, one a line, relative to the manifest's root
index.faiss     the compressed index, in a large catalogue only
stimuli/        the pictures and meshes, in a catalogue that was built from a table only
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from ..base.errors import InputError
from ..base.files import atomic_write
from .encoder_spec import EncoderSpec
from .threshold import Thresholds

FORMAT_VERSION = 1
MANIFEST = "catalogue.json"
INDEX = "index.faiss"
# A byte range, so that a photo can as well be a member of an archive as a whole file.
PLACE = np.dtype([("file", "<u4"), ("offset", "<u8"), ("size", "<u4"), ("key", "<u8")])
ARRAYS = ("cls", "middle", "places", "clarity", "by_key")
CARD = "card"


class Concept(BaseModel):
    id: str
    name: str
    photos: int
    category: str | None = None
    """The collection's own, if it has some."""
    words: dict[str, list[str]] = {}
    """Only a stimulus that a lab has listed has any: by language, its name and then its other words."""
    wnid: str | None = None
    """What a listed stimulus is in WordNet, if the lab has said."""
    solid: str | None = None
    """`CARD`, or a mesh's file below the root. With None, the mesh is made from the picture."""

    def away_from(self, root: Path) -> "Concept":
        """Return it as another catalogue names it, whose root is not this one."""
        return self if self.solid in (None, CARD) else self.model_copy(update={"solid": str(root / self.solid)})


class IndexSpec(BaseModel):
    """How a large catalogue is searched. The build chooses it, and records how well it does."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    recipe: str
    """FAISS's factory string."""
    probes: int
    """How many of the index's lists a query reads."""
    shortlist: int
    """How many of its best guesses are then ranked by their exact vectors."""
    recall: dict[str, float]
    """Recall@10 against exact search for each kind of query, on queries that chose nothing."""


class CatalogueManifest(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    format_version: int = FORMAT_VERSION
    root: str
    """The folder of photos: absolute, or relative to the catalogue where they travel with it."""
    identity: str
    packed_from: str | None = None
    """For a pack, the identity of the full catalogue, whose concept means and thresholds it keeps."""
    encoder: EncoderSpec
    index: Literal["exact"] | IndexSpec = "exact"
    thresholds: Thresholds
    skipped: dict[str, int]
    """How many files were left out, by reason."""
    concepts: list[Concept]


@dataclass(frozen=True)
class Contents:
    manifest: CatalogueManifest
    vectors: np.ndarray
    cls: np.ndarray
    middle: np.ndarray
    places: np.ndarray
    clarity: np.ndarray
    by_key: np.ndarray
    files: Sequence[str]


class FileNames(Sequence[str]):
    """files.json, parsed a line at a time: as Python strings, 14 million names would take over a gigabyte."""

    def __init__(self, path: Path) -> None:
        self._text = np.asarray(np.memmap(path, np.uint8, "r"))
        if self._text[-1] != ord("]"):
            raise ValueError(f"{path.name} is cut short")
        starts = range(0, len(self._text), 2**24)
        self._breaks = np.concatenate([np.flatnonzero(self._text[at : at + 2**24] == ord("\n")) + at for at in starts])

    def __len__(self) -> int:
        return len(self._breaks) - 1

    def __getitem__(self, line: Any) -> Any:
        return json.loads(self._text[self._breaks[line] : self._breaks[line + 1]].tobytes().rstrip(b",\r"))


def key_of(data: bytes) -> int:
    """Name a photo by its bytes, so that it has one key in every catalogue."""
    return int.from_bytes(hashlib.sha256(data).digest()[:8])


def identity_of(concepts: list[Concept], *arrays: np.ndarray) -> str:
    """Name a catalogue by its concepts and by the bytes of `arrays`, of any shape."""
    digest = hashlib.sha256(json.dumps([(concept.id, concept.photos) for concept in concepts]).encode())
    digest.update("".join(f"{concept.id} {concept.category}" for concept in concepts if concept.category).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def write_vectors(folder: Path, blocks: Iterable[np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    """Write the vectors (n_photos, width), which may not fit in memory, from blocks of rows. Return them, mapped."""
    with atomic_write(folder / "vectors.npy") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f2", "fortran_order": False, "shape": shape})
        file.writelines(np.ascontiguousarray(block, "<f2").data for block in blocks)
    return _mapped(folder / "vectors.npy")


def write(folder: Path, contents: Contents) -> None:
    """Write all but the vectors and the index. The manifest comes last: until it is there, the folder does not open."""
    for name in ARRAYS:
        with atomic_write(folder / f"{name}.npy") as file:
            np.save(file, np.ascontiguousarray(getattr(contents, name)))
    with atomic_write(folder / "files.json") as file:
        file.writelines(map(str.encode, json.JSONEncoder(indent=0).iterencode(list(contents.files))))
    with atomic_write(folder / MANIFEST) as file:
        file.write(json.dumps(contents.manifest.model_dump(), indent=1).encode())
    for path in filter(Path.is_file, folder.iterdir()):
        path.chmod(folder.stat().st_mode & 0o666)  # a lab shares a catalogue as it shares the folder


def _mapped(path: Path) -> np.ndarray:
    return np.asarray(np.load(path, mmap_mode="r"))


def read(folder: Path) -> Contents:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} is not a catalogue: it has no {MANIFEST}. "
            "Make one with `dreamwalking catalogue build PHOTOS --out DIR`."
        )
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(f"The catalogue {folder} was built by a newer DreamWalking. Upgrade to open it.")
        arrays = {name: _mapped(folder / f"{name}.npy") for name in ("vectors", *ARRAYS)}
        contents = Contents(CatalogueManifest.model_validate(fields), files=FileNames(folder / "files.json"), **arrays)
        _check_shapes(contents)
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, error) from error
    return contents


def damaged(folder: Path, error: Exception) -> InputError:
    return InputError(f"The catalogue {folder} is damaged ({str(error).splitlines()[0]}). Copy or build it again.")


def _check_shapes(contents: Contents) -> None:
    concepts = contents.manifest.concepts
    if not (
        len(contents.vectors) == len(contents.places) == sum(concept.photos for concept in concepts)
        and len(contents.vectors) == len(contents.clarity) == len(contents.by_key)
        and contents.cls.shape == contents.middle.shape == (len(concepts), contents.vectors.shape[-1])
        and contents.places["file"].max() < len(contents.files)
    ):
        raise ValueError("its files do not belong together")
