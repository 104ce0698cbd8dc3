"""What a slow back end is."""

from threading import Event
from typing import Protocol

from PIL import Image

from ..mesh import Mesh

MAX_GLB_BYTES = 100 << 20
LOOK_EVERY_S = 0.05
"""How often a job that waits looks whether it has gone stale."""


class DroppedError(Exception):
    """A job was given up, because another is wanted sooner."""


class MeshBackend(Protocol):
    def generate(self, png: bytes, stale: Event) -> bytes:
        """Return a GLB file for an RGBA cut-out within the time limit, or raise InputError.

        Once `stale` is set, one that can stop in mid-job raises DroppedError.
        """
        ...

    def close(self) -> None:
        """Abandon the job in hand. Called from another thread."""
        ...


class MeshMaker(Protocol):
    """A back end together with the import of its files, on this computer or on a worker."""

    def make(self, cutout: Image.Image, stale: Event) -> Mesh: ...

    def close(self) -> None: ...
