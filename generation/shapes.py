"""Shapes for pictures: a stand-in at once, the built-in mesh soon after, and the slow back end's when it comes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Self

from PIL import Image

from ..base.errors import InputError
from ..base.process import JobProcess
from ..retrieval.catalogue import Catalogue
from . import jobs
from .backends.backend import DroppedError, MeshMaker
from .backends.maker import LocalMaker
from .built_in.forms import form_of
from .built_in.inflate import inflate
from .cache import FOLDER, MeshCache
from .choice import EXAMINED, Chooser, NoGoodPhotoError, good_photos, known_source, photos_with
from .cutout import cut_out, is_cut_out, shrunk
from .mesh import Mesh
from .mesh_queue import MeshQueue, Request
from .particles import fog, scatter
from .settings import BUILT_IN, MeshSettings
from .subject import Shape, Subject

FOG, SKETCH = "fog", "sketch"
SKETCH_SIDE, SKETCH_CELLS = 80, 900
MEMORY_BYTES = 64 << 20
CUT_OUTS_AHEAD = 16
"""A cut-out's built-in mesh comes in a moment, so only the likeliest are made ahead."""


class Shapes:
    """Thread-safe. Only `choose` and `bake` wait for a mesh."""

    def __init__(self, settings: MeshSettings, cache: Path, maker: MeshMaker | None = None) -> None:
        """`maker` stands in for the slow back end that would run here."""
        self._settings, self._folder = settings, cache
        self._maker = maker or (None if settings.backend == BUILT_IN else LocalMaker(settings))
        self._recipes = {settings.backend: settings.recipe} | {BUILT_IN: BUILT_IN}
        self._process = JobProcess()
        # Each back end has a thread of its own, so that the built-in one never queues behind the other.
        self._queues = {name: MeshQueue(partial(self._serve, name)) for name in self._recipes}
        self._wanted: list[Request] = []
        self._slow: list[Request] = []
        """Those of the wanted that have their built-in mesh, and wait for the other."""
        self._recent: OrderedDict[tuple[str, str, str], Shape] = OrderedDict()
        self._lock, self._closed = threading.Lock(), False

    def ready(self, catalogue: Catalogue, concept: str, blocked: Collection[str]) -> list[int]:
        """Return the concept's good photos, the best first: those with the best kind of mesh that any has."""
        good = good_photos(cache := self._cache(catalogue), catalogue, concept, blocked)
        baked = ([key for key in good if cache.has_mesh(concept, key, recipe)] for recipe in self._recipes.values())
        return photos_with(catalogue, next(filter(None, baked), good))

    def at_once(self, subject: Subject, sketch: bool = True) -> Shape:
        """Return the best shape that takes no waiting: a cached mesh, else a cut-out's `sketch`, else fog."""
        cache = self._cache(subject.catalogue)
        others = map(subject.catalogue.key, self.ready(subject.catalogue, subject.concept, subject.blocked))
        for each in dict.fromkeys([known_source(cache, subject) or subject.key, *others]):
            if shape := self._cached(subject, each, self._recipes):
                return shape
        picture = subject.picture()
        picture = shrunk(picture, SKETCH_SIDE) if sketch and picture.has_transparency_data else picture
        if not (sketch and is_cut_out(picture) and picture.getbbox()):
            return self.fog(subject.key, picture)
        mesh = inflate(cut_out(picture), form_of(subject.concept), SKETCH_CELLS)
        return Shape(subject.key, SKETCH, mesh, scatter(mesh, self._settings.particles), subject.key)

    def fog(self, key: str, picture: Image.Image) -> Shape:
        return Shape(key, FOG, None, fog(picture, self._settings.particles))

    def request(
        self, subjects: Sequence[Subject], on_shape: Callable[[Shape], None], on_problem: Callable[[str], None]
    ) -> None:
        """Ask for these shapes, in this order, in place of those asked for before. The callbacks come from a thread.

        `on_shape` gets the best cached shape or else the built-in one, and then the slow back end's if that is still to
        come. `on_problem` gets a sentence with its cure.
        """
        with self._lock:
            self._wanted, self._slow = [Request(subject, on_problem, on_shape) for subject in subjects], []
            for name, queue in self._queues.items():
                queue.want(self._wanted if name == BUILT_IN else [])

    def prepare(self, wanted: Iterable[Subject], on_problem: Callable[[str], None]) -> None:
        """Bake the best photos of these subjects' concepts, in this order, whenever nothing is asked for."""
        subjects = list(islice(rest := iter(wanted), CUT_OUTS_AHEAD))
        if subjects and (self._maker or not is_cut_out(subjects[0].picture())):
            subjects += rest
        for name, queue in self._queues.items():
            queue.add_ahead([Request(subject, on_problem) for subject in subjects if name == BUILT_IN], afresh=True)

    def choose(self, catalogue: Catalogue, concept: str, count: int) -> list[int]:
        """Return up to `count` photos of a concept that make good meshes, the best first. Raises InputError."""
        hits = catalogue.search(catalogue.cls[catalogue.ids.index(concept)], count, concept)
        subject = Subject.of(catalogue, hits[0].photo)
        if is_cut_out(subject.picture()):
            return [hit.photo for hit in hits]
        with _explaining_a_death():
            keys = self._chooser(subject).survey(EXAMINED, count)
        return photos_with(catalogue, keys[:count])

    def bake(self, subject: Subject) -> Shape:
        """Return the final shape, waiting for it to be made and cached if need be. Raises InputError."""
        chooser, backend = self._chooser(subject), self._settings.backend
        with _explaining_a_death():
            source = chooser.source(1)
            if not (shape := self._cached(subject, source, [backend])):
                shape = self._made(subject, source, backend, chooser.cutout(source), threading.Event())
                self._save(subject, shape)
        return shape

    def warm_up(self, picture: Image.Image) -> Future:
        """Start the built-in back end in the background. Given a photo, it loads the models that photos need."""
        form_of("n00015388")  # reads WordNet
        return self._process.submit(jobs.warm_up, not is_cut_out(picture))

    def close(self) -> None:
        self._closed = True
        for part in (*self._queues.values(), self._process, *filter(None, [self._maker])):
            part.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _serve(self, backend: str, request: Request, stale: threading.Event) -> bool:
        subject, shape, problem, ahead = request.subject, None, None, request.on_shape is None
        chooser = self._chooser(subject, stale)
        try:
            with _explaining_a_death():
                source = request.source or chooser.source(EXAMINED if ahead else 1)
                if not (shape := self._cached(subject, source, self._recipes if backend == BUILT_IN else [backend])):
                    shape = self._made(subject, source, backend, chooser.cutout(source), stale)
                    self._save(subject, shape)
        except DroppedError:
            raise
        except InputError as error:
            problem = error
        except Exception as error:  # whatever one picture does, the scene carries on
            problem = f"The {backend} back end failed on picture {subject.key}: {error!r}. Block it if that recurs."
        refused = isinstance(problem, NoGoodPhotoError)
        if self._closed or (ahead and refused):
            return True
        self._pass_on(backend, request, shape)
        if shape and request.on_shape:
            request.on_shape(shape)
        if problem:
            request.on_problem(str(problem))
        return refused or not problem

    def _pass_on(self, backend: str, request: Request, shape: Shape | None) -> None:
        """What has its built-in mesh goes on to the slow back end, unless it is no longer wanted."""
        final, subject = self._settings.backend, request.subject
        if shape and request.on_shape is None and request.source is None:
            good = good_photos(self._cache(subject.catalogue), subject.catalogue, subject.concept, subject.blocked)
            self._queues[BUILT_IN].add_ahead([replace(request, source=key) for key in good if key != shape.source])
        with self._lock:
            if backend == final:
                self._slow = [each for each in self._slow if each is not request]
            elif shape and shape.backend != final:
                onward = replace(request, source=shape.source, tries=1)
                if request.on_shape is None:
                    self._queues[final].add_ahead([onward])
                elif request in self._wanted:
                    self._slow.append(onward)
                    self._queues[final].want(self._slow)

    def _made(self, subject: Subject, source: str, backend: str, cutout: Image.Image, stale: threading.Event) -> Shape:
        if self._maker and backend != BUILT_IN:
            mesh = self._maker.make(cutout, stale)
        else:
            mesh = self._process.submit(jobs.inflated, cutout, form_of(subject.concept)).result()
        return self._remembered(subject, source, backend, mesh)

    def _cached(self, subject: Subject, source: str, backends: Collection[str]) -> Shape | None:
        for backend in backends:
            with self._lock:
                if shape := self._recent.get(place := (subject.concept, source, backend)):
                    self._recent.move_to_end(place)
                    return replace(shape, key=subject.key)
            if mesh := self._cache(subject.catalogue).mesh(subject.concept, source, self._recipes[backend]):
                return self._remembered(subject, source, backend, mesh)
        return None

    def _remembered(self, subject: Subject, source: str, backend: str, mesh: Mesh) -> Shape:
        shape = Shape(subject.key, backend, mesh, scatter(mesh, self._settings.particles), source)
        with self._lock:
            self._recent[subject.concept, source, backend] = shape
            if len(self._recent) > MEMORY_BYTES // (1_200_000 + 27 * self._settings.particles):
                self._recent.popitem(last=False)
        return shape

    def _save(self, subject: Subject, shape: Shape) -> None:
        assert shape.source and shape.mesh
        recipe = self._recipes[shape.backend]
        self._cache(subject.catalogue).save_mesh(subject.concept, shape.source, recipe, shape.mesh)

    def _chooser(self, subject: Subject, stale: threading.Event | None = None) -> Chooser:
        return Chooser(subject, self._cache(subject.catalogue), self._process, stale or threading.Event())

    def _cache(self, catalogue: Catalogue) -> MeshCache:
        return MeshCache(self._folder, catalogue.path / FOLDER)


@contextmanager
def _explaining_a_death() -> Iterator[None]:
    try:
        yield
    except BrokenProcessPool:
        raise InputError("The process that makes meshes died. If it recurs, free some memory.") from None
