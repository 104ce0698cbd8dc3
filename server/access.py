"""Who may do what: a token for each role, and the short code that a headset trades for its token."""

import secrets
import threading
import time
from collections.abc import Callable
from typing import get_args

from ..protocol.binary import Frame
from ..protocol.client import ClientMessage, Correct, Hello, OperatorOnly, Word
from ..protocol.message import Role
from .headsets import Headsets

CODE_DIGITS = 6
CODE_LIFE_S = 600
CODE_TRIES = 5


class Tokens:
    """A secret for each role, which lasts as long as the server. A paired headset has its own, and is a scene."""

    def __init__(self) -> None:
        self._tokens: dict[Role, str] = {role: secrets.token_urlsafe(16) for role in get_args(Role)}
        self.headsets = Headsets()

    def of(self, role: Role) -> str:
        return self._tokens[role]

    def role(self, token: str) -> Role | None:
        if token in self.headsets:
            return "scene"
        return next((role for role, own in self._tokens.items() if _same(own, token)), None)


class Pairing:
    """One code at a time. It ends when it is used, when it is old, or after a few wrong tries from anyone."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self.renew()

    def renew(self) -> str:
        with self._lock:
            self._code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
            self._expires_s = self._clock() + CODE_LIFE_S
            self._tries = CODE_TRIES
            return self._code

    def code(self) -> str | None:
        return self._code if self._tries > 0 and self._clock() < self._expires_s else None

    def redeem(self, typed: str) -> bool:
        with self._lock:
            code = self.code()
            right = code is not None and _same(code, "".join(typed.split()))
            self._tries = 0 if right else self._tries - 1
            return right


def may_send(role: Role, message: ClientMessage | Frame) -> bool:
    if role == "operator":
        return isinstance(message, OperatorOnly | Word | Correct)
    return role == "scene" and not isinstance(message, OperatorOnly | Hello)


def _same(secret: str, given: str) -> bool:
    return secrets.compare_digest(secret.encode(), given.encode())
