"""A thread that serves requests for shapes one at a time, newest first."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from .cache import Shape

MAX_WAITING = 64


@dataclass(frozen=True, eq=False)
class Request:
    serial: int
    key: str
    picture: Image.Image
    on_shape: Callable[[Shape], None]
    on_problem: Callable[[str], None]


class MeshQueue:
    """Calls `serve` with all the waiting requests for one picture. Past MAX_WAITING, the oldest are forgotten."""

    def __init__(self, serve: Callable[[list[Request]], None]) -> None:
        self._serve = serve
        self._waiting: list[Request] = []
        self._closed = False
        self._changed = threading.Condition()
        # A daemon, since a request to a silent server cannot be interrupted.
        threading.Thread(target=self._run, name="meshes", daemon=True).start()

    def add(self, requests: list[Request]) -> None:
        with self._changed:
            self._waiting = sorted([*self._waiting, *requests], key=lambda request: request.serial)[-MAX_WAITING:]
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    return
                key = self._waiting[-1].key
                requests = [request for request in self._waiting if request.key == key]
                self._waiting = [request for request in self._waiting if request.key != key]
            try:
                self._serve(requests)
            except Exception:
                logging.getLogger(__name__).exception("A mesh's callback failed")
