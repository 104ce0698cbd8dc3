"""The one place that chooses a slow back end."""

from ..settings import BUILT_IN, MeshSettings
from .backend import MeshBackend
from .command import Command
from .hunyuan import Hunyuan


def slow_backend(settings: MeshSettings) -> MeshBackend | None:
    if settings.backend == BUILT_IN:
        return None
    return Command(settings) if settings.backend == "command" else Hunyuan(settings)
