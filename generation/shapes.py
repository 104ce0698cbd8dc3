"""Shapes for pictures: a sketch at once, the built-in mesh soon after, and the slow back end's when it comes."""

import io
import itertools
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from pathlib import Path
from typing import Self

from PIL import Image

from ..base.errors import InputError
from ..base.process import JobProcess
from . import jobs
from .backends.backend import MeshBackend
from .backends.command import Command
from .backends.hunyuan import Hunyuan
from .built_in.inflate import inflate
from .cache import Shape, ShapeCache
from .cutout import cut_out, rough_cut_out, shrunk
from .mesh_queue import MeshQueue, Request
from .particles import scatter
from .settings import BUILT_IN, MeshSettings

SKETCH = "sketch"
SKETCH_CELLS = 900


class Shapes:
    """Thread-safe. Only `bake` waits for a mesh."""

    def __init__(self, settings: MeshSettings, cache: Path) -> None:
        self._settings = settings
        slow = Command if settings.backend == "command" else Hunyuan
        self._backend: MeshBackend | None = None if settings.backend == BUILT_IN else slow(settings)
        recipes = {BUILT_IN: BUILT_IN} | ({settings.backend: self._backend.recipe} if self._backend else {})
        self._caches = {name: ShapeCache(cache, name, recipe, settings.particles) for name, recipe in recipes.items()}
        # Each back end has a process and a thread of its own, so that the built-in one never queues behind the other.
        self._processes = {name: JobProcess() for name in recipes}
        self._queues = {name: MeshQueue(lambda requests, name=name: self._serve(name, requests)) for name in recipes}
        self._serials = itertools.count()
        self._closed = False

    def cached(self, key: str) -> Shape | None:
        """Return the best shape made so far. It is final if its `backend` is the one in the settings."""
        return next(filter(None, (cache.get(key) for cache in reversed(self._caches.values()))), None)

    def sketch(self, key: str, picture: Image.Image) -> Shape:
        """Return a coarse stand-in, made in this thread with no model, and never cached."""
        mesh = inflate(rough_cut_out(picture), SKETCH_CELLS)
        return Shape(key, SKETCH, mesh, scatter(mesh, self._settings.particles))

    def request(
        self, key: str, picture: Image.Image, on_shape: Callable[[Shape], None], on_problem: Callable[[str], None]
    ) -> None:
        """Ask for a picture's shape. The callbacks come from a background thread.

        `on_shape` gets the best cached shape or else the built-in one, and then the slow back end's if that is still to
        come. `on_problem` gets a sentence with its cure. Newer requests go first.
        """
        self._queues[BUILT_IN].add([Request(next(self._serials), key, picture, on_shape, on_problem)])

    def bake(self, key: str, picture: Callable[[], Image.Image]) -> Shape:
        """Return the final shape, waiting for it to be made and cached if need be. Raises InputError."""
        backend = self._settings.backend
        shape = self._caches[backend].get(key)
        if shape is None:
            shape = self._make(backend, key, picture())
            self._save(shape)
        return shape

    def warm_up(self, picture: Image.Image | None = None) -> Future:
        """Start the built-in back end in the background. Given a photo, it loads the model that photos need."""
        sample = Image.radial_gradient("L").convert("RGB") if picture is None else shrunk(picture)
        cutout = rough_cut_out(sample)
        job = self._processes[BUILT_IN].submit(jobs.built_in, cutout if picture is None else sample, self._settings)
        self.sketch("", cutout)
        return job

    def close(self) -> None:
        self._closed = True
        for part in (*self._queues.values(), *self._processes.values(), *filter(None, [self._backend])):
            part.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _serve(self, backend: str, requests: list[Request]) -> None:
        key, picture = requests[0].key, requests[0].picture
        shape = self.cached(key) if backend == BUILT_IN else self._caches[backend].get(key)
        problem = None
        if shape is None:
            try:
                shape = self._make(backend, key, picture)
                self._save(shape)
            except InputError as error:
                problem = str(error)
            except Exception as error:  # whatever one picture does, the scene carries on
                problem = f"The {backend} back end failed on picture {key}: {error!r}. Block that photo if it recurs."
        if self._closed:
            return
        for request in requests:
            if shape:
                request.on_shape(shape)
            if problem:
                request.on_problem(problem)
        if shape and shape.backend != self._settings.backend:
            small = shrunk(picture)  # it may wait for minutes
            self._queues[self._settings.backend].add([replace(request, picture=small) for request in requests])

    def _make(self, backend: str, key: str, picture: Image.Image) -> Shape:
        picture = shrunk(picture)
        try:
            if backend == BUILT_IN or self._backend is None:
                made = self._processes[BUILT_IN].submit(jobs.built_in, picture, self._settings).result()
            else:
                cutout = self._processes[BUILT_IN].submit(cut_out, picture).result()
                glb = self._backend.generate(_png(cutout))
                made = self._processes[backend].submit(jobs.imported, glb, cutout, self._settings).result()
        except BrokenProcessPool:
            raise InputError("The process that makes meshes died. If it recurs, free some memory.") from None
        return self._caches[backend].remember(Shape(key, backend, *made))

    def _save(self, shape: Shape) -> None:
        cache = self._caches[shape.backend]
        try:
            cache.save(shape)
        except OSError as error:
            raise InputError(
                f"Cannot keep meshes in {cache.folder}: {error.strerror}. Free some space, or make it writable."
            ) from None


def _png(cutout: Image.Image) -> bytes:
    """Return the cut-out as a file. It is white where it is clear, for programs that drop the alpha channel."""
    alpha = cutout.getchannel("A")
    flat = Image.new("RGB", cutout.size, "white")
    flat.paste(cutout, mask=alpha.point(lambda value: 255 * bool(value)))
    flat.putalpha(alpha)
    file = io.BytesIO()
    flat.save(file, "PNG")
    return file.getvalue()
