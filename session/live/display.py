"""What the clients are shown."""

import io
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial

from PIL import Image, ImageDraw

from ...base.errors import InputError
from ...configs.settings import Settings
from ...generation.shapes import SKETCH, Shapes
from ...generation.subject import Shape, Subject
from ...protocol.binary import Frame, Picture, solid_frame, texture_frame
from ...protocol.ports import Clients
from ...protocol.state import State
from ...retrieval.catalogue import Catalogue
from ..claims.clouds import cloud_of
from ..solids import given_shape
from ..store.blocked import blocked_pictures
from .diagnostics import Diagnostics
from .guessing.guess_builder import BLOCKED
from .guessing.linked_catalogue import LinkedCatalogue
from .inbox import Inbox, SideThread

PICTURE_SIDE = 384


class Display:
    """Sends each state, with the cloud, solid and pictures that it names. All its work is on a thread of its own."""

    def __init__(
        self,
        catalogue: Catalogue,
        settings: Settings,
        shapes: Shapes,
        clients: Clients,
        inbox: Inbox,
        diagnostics: Diagnostics,
    ) -> None:
        self._catalogue, self._clients, self._diagnostics = catalogue, clients, diagnostics
        self._local = catalogue.local if isinstance(catalogue, LinkedCatalogue) else catalogue
        self._on_problem = partial(diagnostics.report, "meshes")
        self._shapes, self._final = shapes, settings.mesh.backend
        self._thread = SideThread("display", inbox)
        self._state: State | None = None
        self._held: dict[str, Shape] = {}
        self._sent: dict[str, object] = {}
        self._given = partial(given_shape, catalogue, particles=settings.mesh.particles)
        self._picture = lru_cache(maxsize=16)(self._load)

    def prepare(self, keys: Iterable[str]) -> None:
        """Have the meshes of these pictures' concepts made, in this order, whenever no trial waits for one."""
        self._later(lambda: self._shapes.prepare(self._subjects(keys), self._on_problem))

    def send_ahead(self, keys: Sequence[str]) -> None:
        """Send pictures before the state that names them, so that a client has them decoded by then."""
        self._later(self._send_pictures, None, keys)

    def show(self, state: State, last_sample_at: float | None = None) -> None:
        """For a new cloud, say when its last sample arrived, by `time.perf_counter`."""
        self._thread.later(self._show, state, last_sample_at)

    def close(self) -> None:
        self._thread.close()
        self._shapes.prepare([], self._on_problem)

    def _later(self, call: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # a shape that comes after the session is only cached
            self._thread.later(self._diagnostics.reporting("pictures")(call), *arguments)

    def _show(self, state: State, last_sample_at: float | None) -> None:
        if state == self._state:
            return
        self._state, since = state, time.perf_counter()
        keys = [hypothesis.picture for hypothesis in state.guess.hypotheses] if state.guess else list(state.pictures)
        keys += [state.verdict.picture] if state.verdict and state.verdict.picture else []
        blocked = blocked_pictures() if self._held else ()
        self._held = {key: shape for key, shape in self._held.items() if key in keys and shape.source not in blocked}
        new = [key for key in dict.fromkeys(keys) if key not in self._held] if state.guess else []
        if keys:
            with self._diagnostics.reporting("pictures"):
                # A rival's few particles are still on their way when its mesh comes, so it needs no sketch.
                rivals = [each.picture for each in state.guess.hypotheses[1:]] if state.guess else []
                for subject in self._subjects(new):
                    self._held[subject.key] = self._shapes.at_once(subject, sketch=subject.key not in rivals)
                for key in set(new) - self._held.keys():
                    self._held[key] = self._given(key) or self._shapes.fog(key, self._picture(key))
                self._send_shapes()
        self._clients.publish(state)
        if last_sample_at:
            self._diagnostics.took("particles", since)
            self._diagnostics.took("last sample to cloud", last_sample_at)
        if keys:
            with self._diagnostics.reporting("pictures"):
                self._send_pictures(state.trial, keys)
                if new:
                    first = [state.verdict.picture] if state.verdict and state.verdict.picture else []
                    subjects = list(self._subjects(dict.fromkeys([*first, *keys])))
                    self._shapes.request(subjects, partial(self._later, self._on_shape), self._on_problem)

    def _send_pictures(self, trial: int | None, keys: Sequence[str]) -> None:
        for slot, key in enumerate(dict.fromkeys(keys)):
            if self._is_news(f"picture {slot}", key):
                self._clients.publish(_picture_frame(trial, slot, key, self._picture(key)))

    def _subjects(self, keys: Iterable[str]) -> Iterator[Subject]:
        """Leave out the pictures that need no mesh made."""
        guess, blocked = self._state and self._state.guess, frozenset(blocked_pictures())
        concepts = {each.picture: each.concept for each in guess.hypotheses} if guess else {}
        for key in keys:
            photo = self._local.photo_with_key(key)
            concept = concepts.get(key) or (None if photo is None else self._local.concept_of(photo))
            if key != BLOCKED and concept and not self._local.concept(concept).solid:
                yield Subject(self._local, concept, key, partial(self._picture, key), blocked)

    def _on_shape(self, shape: Shape) -> None:
        if shape.key in self._held:
            self._held[shape.key] = shape
            self._send_shapes()
        if shape.backend == self._final:
            self._diagnostics.report("meshes", None)

    def _send_shapes(self) -> None:
        assert self._state
        guess, verdict = self._state.guess, self._state.verdict
        given = verdict.picture if verdict and verdict.right_kind else None
        keys = [given] if given else [hypothesis.picture for hypothesis in guess.hypotheses] if guess else []
        if guess and all(key in self._held for key in keys):
            shapes, definite = [self._held[key] for key in keys], bool(verdict and verdict.outcome == "solid")
            if self._is_news("cloud", (guess, given, guess.kind and definite, [_origin(shape) for shape in shapes])):
                self._clients.publish(cloud_of(guess, shapes, definite or bool(given)))
        shape = self._held.get(verdict.picture or "") if verdict else None
        if verdict and shape and (mesh := shape.mesh) and self._is_news("solid", (verdict.trial, _origin(shape))):
            if len(mesh.texture) and shape.backend != SKETCH:
                self._clients.publish(texture_frame(verdict.trial, shape.key, mesh.uvs, mesh.texture.tobytes()))
            arrays = (mesh.vertices, mesh.normals, mesh.faces, mesh.colours)
            self._clients.publish(solid_frame(verdict.trial, shape.key, *arrays))

    def _is_news(self, slot: str, content: object) -> bool:
        before, self._sent[slot] = self._sent.get(slot), content
        return before != content

    def _load(self, key: str) -> Image.Image:
        if key == BLOCKED:
            disc = Image.new("RGBA", (PICTURE_SIDE, PICTURE_SIDE))
            ImageDraw.Draw(disc).circle((PICTURE_SIDE / 2, PICTURE_SIDE / 2), PICTURE_SIDE / 3, "grey")
            return disc
        if (photo := self._catalogue.photo_with_key(key)) is None:
            raise InputError(f"The catalogue has no picture {key}. Use the catalogue that the session used.")
        return self._catalogue.picture(photo)


def _origin(shape: Shape) -> tuple[str | None, ...]:
    return shape.key, shape.source, shape.backend


def _picture_frame(trial: int | None, slot: int, key: str, picture: Image.Image) -> Frame[Picture]:
    small, file = picture.copy(), io.BytesIO()
    small.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
    kind = "png" if small.mode == "RGBA" else "jpeg"
    small.save(file, kind, quality=88, compress_level=1)
    return Frame(Picture(trial=trial, slot=slot, key=key, format=kind, size=file.tell()), file.getvalue())
