"""Shapes kept by picture and back end: all on disk, and the most recent in memory."""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np

from ..base.files import atomic_write
from .mesh import Mesh
from .particles import Particles, scatter

FORMAT = 1  # part of the path, so that no version reads another's files
MEMORY_BYTES = 128 << 20


@dataclass(frozen=True, eq=False)
class Shape:
    key: str
    """The picture's key in its catalogue."""
    backend: str
    """What made it: "sketch", or a value of `MeshSettings.backend`."""
    mesh: Mesh
    particles: Particles


class ShapeCache:
    """One back end's shapes. Thread-safe, and processes may share the folder."""

    def __init__(self, folder: Path, backend: str, recipe: str, particles: int) -> None:
        """`recipe` names the back end together with whatever settings change its meshes."""
        self.folder = folder / f"v{FORMAT}" / recipe
        self._backend = backend
        self._particles = particles
        self._capacity = MEMORY_BYTES // (1_000_000 + 27 * particles)
        self._recent: OrderedDict[str, Shape] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> Shape | None:
        """Return the shape, or None if it was never made or its file is damaged."""
        with self._lock:
            if key in self._recent:
                self._recent.move_to_end(key)
                return self._recent[key]
        try:
            with self._path(key).open("rb") as file, np.load(file) as arrays:  # zip's checksums catch changed bytes
                mesh = Mesh(arrays["vertices"], arrays["faces"], arrays["normals"], arrays["colours"])
        except Exception:  # zipfile and numpy raise a dozen kinds of error, by where the damage lies
            return None
        return self.remember(Shape(key, self._backend, mesh, scatter(mesh, self._particles)))

    def remember(self, shape: Shape) -> Shape:
        with self._lock:
            self._recent[shape.key] = shape
            while len(self._recent) > self._capacity:
                self._recent.popitem(last=False)
        return shape

    def save(self, shape: Shape) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with atomic_write(self._path(shape.key)) as file:
            np.savez(file, **vars(shape.mesh))

    def _path(self, key: str) -> Path:
        return self.folder / f"{quote(key, safe='')}.npz"
