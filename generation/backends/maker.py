"""The slow back end that the settings name, run from this computer."""

import time
from threading import Event

from PIL import Image

from ...base.process import JobProcess
from .. import jobs
from ..cutout import as_png, cut_out
from ..mesh import Mesh
from ..settings import RESIDENT, MeshSettings
from .backend import MeshBackend, MeshMaker
from .command import Command
from .hunyuan import Hunyuan
from .resident import Resident


class LocalMaker:
    def __init__(self, settings: MeshSettings) -> None:
        kind = Resident if settings.backend in RESIDENT else Command if settings.backend == "command" else Hunyuan
        self._backend: MeshBackend = kind(settings)
        self._axes = (settings.up_axis, settings.front) if kind is Command else ("y", "z")
        self._process = JobProcess()

    def make(self, cutout: Image.Image, stale: Event) -> Mesh:
        glb = self._backend.generate(as_png(cutout), stale)
        return self._process.submit(jobs.imported, glb, cutout, *self._axes).result()

    def close(self) -> None:
        self._backend.close()
        self._process.close()


def try_out(maker: MeshMaker, picture: Image.Image) -> float:
    """Make a cut-out's mesh once to load everything, and return the seconds that it then takes again."""
    maker.make(cut_out(picture), Event())
    began = time.monotonic()
    maker.make(cut_out(picture), Event())
    return time.monotonic() - began
