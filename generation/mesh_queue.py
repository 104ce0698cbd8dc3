"""A thread that makes one shape at a time: what is on display first, in its order, and then what may be next."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .backends.backend import DroppedError
from .subject import Shape, Subject

TRIES = 3
REST_S = 10.0
"""After a failure, work ahead pauses, so that a lost link does not use it all up."""


@dataclass(frozen=True, eq=False)
class Request:
    subject: Subject
    on_problem: Callable[[str], None]
    on_shape: Callable[[Shape], None] | None = None
    """None for work ahead, which nobody waits for."""
    source: str | None = None
    """The photo to make it from, once that is chosen."""
    tries: int = 1


class MeshQueue:
    """`serve` says whether it succeeded. It may raise DroppedError once the event that it is given is set."""

    def __init__(self, serve: Callable[[Request, threading.Event], bool]) -> None:
        self._serve = serve
        self._now: deque[Request] = deque()
        self._ahead: deque[Request] = deque()
        self._in_hand: Request | None = None
        self._stale, self._changed = threading.Event(), threading.Condition()
        self._resting_until, self._closed = 0.0, False
        # A daemon, since a request to a silent server cannot be interrupted.
        threading.Thread(target=self._run, name="meshes", daemon=True).start()

    def want(self, requests: Sequence[Request]) -> None:
        """Replace what was wanted. The job in hand goes stale, unless it is the first of these."""
        with self._changed:
            self._now = deque(request for request in requests if request is not self._in_hand)
            if requests and self._in_hand and self._in_hand.subject.key != requests[0].subject.key:
                self._stale.set()
            self._changed.notify()

    def add_ahead(self, requests: Sequence[Request], afresh: bool = False) -> None:
        with self._changed:
            self._ahead = deque([*([] if afresh else self._ahead), *requests])
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._stale.set()
            self._changed.notify()

    def _run(self) -> None:
        while request := self._next():
            try:
                if not self._serve(request, self._stale):
                    self._resting_until = time.monotonic() + REST_S
                    if request.on_shape is None and request.tries < TRIES:
                        self.add_ahead([replace(request, tries=request.tries + 1)])
            except DroppedError:
                if request.on_shape is None:
                    with self._changed:
                        self._ahead.appendleft(request)
            except Exception:
                logging.getLogger(__name__).exception("A mesh's callback failed")

    def _next(self) -> Request | None:
        with self._changed:
            self._in_hand = None
            while not self._closed:
                rest_s = self._resting_until - time.monotonic()
                if self._now or (self._ahead and rest_s <= 0):
                    self._stale, self._in_hand = threading.Event(), (self._now or self._ahead).popleft()
                    break
                self._changed.wait(rest_s if self._ahead else None)
            return self._in_hand
