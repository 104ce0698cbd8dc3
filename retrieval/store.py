"""A catalogue on disk. Photos are numbered concept by concept, so a concept's vectors are one slice of one file.

catalogue.json  the `Manifest`
vectors.npy     float16 (n_photos, width), each photo's unit CLS vector
cls.npy         float32 (n_concepts, width), each concept's mean CLS vector
middle.npy      float32 (n_concepts, width), each concept's mean middle-layer vector
places.npy      `PLACE` (n_photos,), where each photo's bytes lie
files.json      the files that `PLACE` counts, relative to the manifest's root
"""

import hashlib
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from ..base.errors import InputError
from ..base.files import atomic_write
from .encoder_spec import EncoderSpec
from .threshold import Thresholds

FORMAT_VERSION = 1
MANIFEST = "catalogue.json"
# A byte range, so that a photo can as well be a member of an archive as a whole file.
PLACE = np.dtype([("file", "<u4"), ("offset", "<u8"), ("size", "<u4"), ("key", "<u8")])
ARRAYS = ("vectors", "cls", "middle", "places")


class Concept(BaseModel):
    id: str
    name: str
    photos: int


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    format_version: int = FORMAT_VERSION
    root: str
    """The folder of photos: absolute, or relative to the catalogue where they travel with it."""
    identity: str
    encoder: EncoderSpec
    index: Literal["exact"] = "exact"
    thresholds: Thresholds
    skipped: dict[str, int]
    """How many files were left out, by reason."""
    concepts: list[Concept]


@dataclass(frozen=True)
class Contents:
    manifest: Manifest
    vectors: np.ndarray
    cls: np.ndarray
    middle: np.ndarray
    places: np.ndarray
    files: list[str]


def key_of(data: bytes) -> int:
    """Name a photo by its bytes, so that it has one key in every catalogue."""
    return int.from_bytes(hashlib.sha256(data).digest()[:8])


def identity_of(concepts: list[Concept], *arrays: np.ndarray) -> str:
    digest = hashlib.sha256(json.dumps([(concept.id, concept.photos) for concept in concepts]).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def write(folder: Path, contents: Contents) -> None:
    """Fill a folder. The manifest comes last: until it is there, the folder does not open."""
    for name in ARRAYS:
        buffer = io.BytesIO()
        np.save(buffer, getattr(contents, name), allow_pickle=False)
        _write(folder / f"{name}.npy", buffer.getvalue())
    _write(folder / "files.json", json.dumps(contents.files, indent=0).encode())
    _write(folder / MANIFEST, json.dumps(contents.manifest.model_dump(), indent=1).encode())


def _write(path: Path, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)
    path.chmod(path.parent.stat().st_mode & 0o666)  # a lab shares a catalogue as it shares the folder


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
        arrays = {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in ARRAYS}
        files = json.loads((folder / "files.json").read_bytes())
        contents = Contents(Manifest.model_validate(fields), files=files, **arrays)
        _check_shapes(contents)
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"The catalogue {folder} is damaged ({str(error).splitlines()[0]}). Copy or build it again."
        ) from error
    return contents


def _check_shapes(contents: Contents) -> None:
    concepts = contents.manifest.concepts
    if not (
        len(contents.vectors) == len(contents.places) == sum(concept.photos for concept in concepts)
        and contents.cls.shape == contents.middle.shape == (len(concepts), contents.vectors.shape[-1])
        and contents.places["file"].max() < len(contents.files)
    ):
        raise ValueError("its files do not belong together")
