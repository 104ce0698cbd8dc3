"""What a slow back end is, and the one place that chooses it."""

from typing import Protocol

from .settings import BUILT_IN, MeshSettings

MAX_GLB_BYTES = 100 << 20


class Backend(Protocol):
    recipe: str
    """Its folder in the cache: the same for as long as its meshes would be."""

    def generate(self, png: bytes) -> bytes:
        """Return a GLB file for an RGBA cut-out within the time limit, or raise InputError."""
        ...

    def close(self) -> None:
        """Abandon the job in hand. Called from another thread."""
        ...


def slow_backend(settings: MeshSettings) -> Backend | None:
    if settings.backend == BUILT_IN:
        return None
    if settings.backend == "command":
        from .command import Command

        return Command(settings)
    from .hunyuan import Hunyuan

    return Hunyuan(settings)
