"""What the clients are shown."""

import io
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from ...base.errors import InputError
from ...base.files import home
from ...configs.settings import Settings
from ...generation.particles import share
from ...generation.shapes import Shape, Shapes
from ...protocol.binary import Cloud, Frame, Group, Picture, cloud_frame, solid_frame
from ...protocol.ports import Clients
from ...protocol.state import Guess, State
from ...retrieval.catalogue import Catalogue
from .diagnostics import Diagnostics
from .inbox import Inbox

PICTURE_SIDE = 384


class Display:
    """Sends each state, with the cloud, solid and pictures that it names."""

    def __init__(
        self, catalogue: Catalogue, settings: Settings, clients: Clients, inbox: Inbox, diagnostics: Diagnostics
    ) -> None:
        self._catalogue, self._clients = catalogue, clients
        self._shapes, self._final = Shapes(settings.mesh, home() / "meshes"), settings.mesh.backend
        self._inbox, self._diagnostics = inbox, diagnostics
        self._state: State | None = None
        self._held: dict[str, Shape] = {}
        self._sent: dict[str, object] = {}
        self._picture = lru_cache(maxsize=16)(self._load)

    def warm_up(self) -> None:
        self._shapes.warm_up(self._catalogue.picture(0))

    def prepare(self, keys: Sequence[str]) -> None:
        """Have these pictures' shapes ready in memory before a trial asks for them."""
        with self._diagnostics.reporting("pictures"):
            self._request(keys)

    def send_ahead(self, keys: Sequence[str]) -> None:
        """Send pictures before the state that names them, so that a client has them decoded by then."""
        with self._diagnostics.reporting("pictures"):
            self._send_pictures(None, keys)

    def close(self) -> None:
        self._shapes.close()

    def show(self, state: State) -> None:
        if state == self._state:
            return
        self._state = state
        keys = [hypothesis.picture for hypothesis in state.guess.hypotheses] if state.guess else list(state.pictures)
        keys += [state.verdict.picture] if state.verdict and state.verdict.picture else []
        self._held = {key: shape for key, shape in self._held.items() if key in keys}
        new = [key for key in dict.fromkeys(keys) if key not in self._held] if state.guess else []
        if keys:
            with self._diagnostics.reporting("pictures"):
                for key in new:
                    self._held[key] = self._shapes.cached(key) or self._shapes.sketch(key, self._picture(key))
                self._send_shapes()
        self._clients.publish(state)
        if keys:
            self._inbox.later(self._follow_up, state, keys, new)

    def _follow_up(self, state: State, keys: list[str], new: list[str]) -> None:
        """Do what the cloud need not wait for."""
        with self._diagnostics.reporting("pictures"):
            self._send_pictures(state.trial, keys)
            self._request(new)

    def _send_pictures(self, trial: int | None, keys: Sequence[str]) -> None:
        for slot, key in enumerate(dict.fromkeys(keys)):
            if self._is_news(f"picture {slot}", key):
                self._clients.publish(_picture_frame(trial, slot, key, self._picture(key)))

    def _request(self, keys: Sequence[str]) -> None:
        for key in reversed(keys):  # the newest request is served first
            self._shapes.request(
                key,
                self._picture(key),
                lambda shape: self._inbox.later(self._on_shape, shape),
                lambda problem: self._inbox.later(self._diagnostics.report, "meshes", problem),
            )

    def _on_shape(self, shape: Shape) -> None:
        """A shape that comes after its trial has left the scene is only cached."""
        if shape.key in self._held:
            self._held[shape.key] = shape
            self._send_shapes()
        if shape.backend == self._final:
            self._diagnostics.report("meshes", None)

    def _send_shapes(self) -> None:
        assert self._state
        guess, verdict = self._state.guess, self._state.verdict
        if guess and all(hypothesis.picture in self._held for hypothesis in guess.hypotheses):
            shapes = [self._held[hypothesis.picture] for hypothesis in guess.hypotheses]
            if self._is_news("cloud", (guess, [shape.backend for shape in shapes])):
                self._clients.publish(_cloud_frame(guess, shapes))
        shape = self._held.get(verdict.picture or "") if verdict else None
        if verdict and shape and self._is_news("solid", (verdict.trial, shape.key, shape.backend)):
            mesh = shape.mesh
            arrays = (mesh.vertices, mesh.normals, mesh.faces, mesh.colours)
            self._clients.publish(solid_frame(verdict.trial, shape.key, *arrays))

    def _is_news(self, slot: str, content: object) -> bool:
        before, self._sent[slot] = self._sent.get(slot), content
        return before != content

    def _load(self, key: str) -> Image.Image:
        if (photo := self._catalogue.photo_with_key(key)) is None:
            raise InputError(f"The catalogue has no picture {key}. Use the catalogue that the session used.")
        return self._catalogue.picture(photo)


def _cloud_frame(guess: Guess, shapes: Sequence[Shape]) -> Frame[Cloud]:
    counts = share([hypothesis.probability for hypothesis in guess.hypotheses], len(shapes[0].particles.positions))
    groups = tuple(
        Group(particles=count, probability=hypothesis.probability, picture=hypothesis.picture)
        for hypothesis, count in zip(guess.hypotheses, counts, strict=True)
    )
    header = Cloud(trial=guess.trial, confidence=guess.confidence, coherence=guess.coherence, groups=groups)
    parts = [(shape.particles, count) for shape, count in zip(shapes, counts, strict=True)]
    return cloud_frame(
        header,
        np.concatenate([particles.positions[:count] for particles, count in parts]),
        np.concatenate([particles.normals[:count] for particles, count in parts]),
        np.concatenate([particles.colours[:count] for particles, count in parts]),
    )


def _picture_frame(trial: int | None, slot: int, key: str, picture: Image.Image) -> Frame[Picture]:
    small, file = picture.copy(), io.BytesIO()
    small.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
    kind = "png" if small.mode == "RGBA" else "jpeg"
    small.save(file, kind, quality=88, compress_level=1)
    return Frame(Picture(trial=trial, slot=slot, key=key, format=kind, size=file.tell()), file.getvalue())
