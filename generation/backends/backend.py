"""What a slow back end is."""

from typing import Protocol

MAX_GLB_BYTES = 100 << 20


class MeshBackend(Protocol):
    recipe: str
    """Its folder in the cache: the same for as long as its meshes would be."""

    def generate(self, png: bytes) -> bytes:
        """Return a GLB file for an RGBA cut-out within the time limit, or raise InputError."""
        ...

    def close(self) -> None:
        """Abandon the job in hand. Called from another thread."""
        ...
