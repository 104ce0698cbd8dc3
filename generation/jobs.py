"""The work that is sent to job processes, where it cannot hold the real-time process's GIL."""

from functools import cache

from PIL import Image
from threadpoolctl import threadpool_limits

from .built_in.forms import Form
from .built_in.inflate import inflate
from .mesh import Mesh
from .settings import Axis


def warm_up(models_too: bool) -> None:
    if models_too:
        from .finding import models

        models.load()


def by_promise(photos: dict[str, Image.Image], shun_people: bool) -> list[str]:
    from .finding import examination

    _leave_the_other_cores()
    return examination.by_promise(photos, shun_people)


def examined(key: str, photos: dict[str, Image.Image], shun_people: bool) -> tuple[Image.Image, float] | None:
    from .finding import examination

    _leave_the_other_cores()
    return examination.examined(key, photos, shun_people)


def inflated(cutout: Image.Image, form: Form) -> Mesh:
    _leave_the_other_cores()
    return inflate(cutout, form)


def imported(glb: bytes, cutout: Image.Image, up: Axis, front: Axis) -> Mesh:
    from .backends.glb import import_glb

    return import_glb(glb, cutout, up, front)


@cache
def _leave_the_other_cores() -> None:
    threadpool_limits(1, "blas")  # the matrices are small, and idle BLAS threads spin on the real-time process's core
