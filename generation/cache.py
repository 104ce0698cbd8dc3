"""What has been made so far: each photo's merit, its cut-out and its meshes. Threads and processes may share it."""

import hashlib
import io
import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from ..base.errors import InputError
from ..base.files import atomic_write
from .mesh import Mesh

FOLDER = "meshes"
"""Its name in the data folder, and in a pack."""
FORMAT = 2  # part of the path, so that no version reads another's files
MERITS = "merits.json"


class MeshCache:
    """A folder a concept. A damaged file counts as missing."""

    def __init__(self, folder: Path, packed: Path | None = None) -> None:
        """`packed` is a catalogue's own folder of meshes, which is only read."""
        self._folders = [each / f"v{FORMAT}" for each in (folder, packed) if each]

    def merits(self, concept: str) -> dict[str, float | None]:
        """Return each examined photo's merit, or None where its cut-out does not look like the concept."""
        merits: dict[str, float | None] = {}
        for data in self._read(concept, MERITS):
            with suppress(ValueError, TypeError, AttributeError):
                merits = {key: merit and float(merit) for key, merit in json.loads(data).items()} | merits
        return merits

    def cutout(self, concept: str, key: str) -> Image.Image | None:
        for data in self._read(concept, f"{key}.png"):
            with suppress(OSError, SyntaxError, ValueError):
                return Image.open(io.BytesIO(data), formats=["PNG"]).convert("RGBA")
        return None

    def mesh(self, concept: str, key: str, recipe: str) -> Mesh | None:
        return next(filter(None, map(Mesh.from_bytes, self._read(concept, f"{key}.{recipe}.npz"))), None)

    def has_mesh(self, concept: str, key: str, recipe: str) -> bool:
        return any(map(os.path.isfile, self._paths(concept, f"{key}.{recipe}.npz")))

    def save_cutout(self, concept: str, key: str, merit: float | None, png: bytes | None) -> None:
        if png:
            self._write(concept, f"{key}.png", png)
        self._write(concept, MERITS, json.dumps(self.merits(concept) | {key: merit}).encode())

    def save_mesh(self, concept: str, key: str, recipe: str, mesh: Mesh) -> None:
        self._write(concept, f"{key}.{recipe}.npz", mesh.to_bytes())

    def copy(self, concept: str, keys: Collection[str], recipes: Collection[str], to: Path) -> None:
        """Copy what there is of these photos into another cache's folder."""
        names = [f"{key}.{ending}" for key in keys for ending in ("png", *(f"{recipe}.npz" for recipe in recipes))]
        for name in (MERITS, *names):
            if source := next(filter(Path.is_file, self._paths(concept, name)), None):
                (target,) = MeshCache(to)._paths(concept, name)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)

    def _read(self, concept: str, name: str) -> Iterator[bytes]:
        for path in self._paths(concept, name):
            with suppress(OSError):
                yield path.read_bytes()

    def _write(self, concept: str, name: str, data: bytes) -> None:
        path = self._paths(concept, name)[0]
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as file:
                file.write(data)
        except OSError as error:
            raise InputError(
                f"Cannot keep meshes in {self._folders[0]}: {error.strerror}. Free some space, or make it writable."
            ) from None

    def _paths(self, concept: str, name: str) -> list[Path]:
        digest = hashlib.sha256(concept.encode()).hexdigest()[:16]  # a lab may call a concept anything
        return [folder / digest / quote(name, safe="") for folder in self._folders]
