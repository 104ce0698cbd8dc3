"""The work that `Shapes` sends to its job processes, where it cannot hold the real-time process's GIL."""

from functools import cache

from PIL import Image
from threadpoolctl import threadpool_limits

from .built_in.inflate import inflate
from .cutout import cut_out
from .mesh import Mesh
from .particles import Particles, scatter
from .settings import MeshSettings


def built_in(picture: Image.Image, settings: MeshSettings) -> tuple[Mesh, Particles]:
    _leave_the_other_cores()
    mesh = inflate(cut_out(picture))
    return mesh, scatter(mesh, settings.particles)


def imported(glb: bytes, cutout: Image.Image, settings: MeshSettings) -> tuple[Mesh, Particles]:
    from .backends.glb import import_glb

    axes = (settings.up_axis, settings.front) if settings.backend == "command" else ("y", "z")
    mesh = import_glb(glb, cutout, *axes)
    return mesh, scatter(mesh, settings.particles)


@cache
def _leave_the_other_cores() -> None:
    threadpool_limits(1, "blas")  # the matrices are small, and idle BLAS threads spin on the real-time process's core
