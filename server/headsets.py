"""The headsets that are paired with this computer, for every run of the program until the operator unpairs them."""

import hashlib
import secrets
from pathlib import Path

from ..base.files import atomic_write, home


class Headsets:
    """The file has a digest of each token on a line, so it admits nobody who reads it. All programs share it."""

    def __init__(self) -> None:
        self._path: Path = home() / "paired-headsets.txt"

    def __len__(self) -> int:
        return len(self._digests())

    def __contains__(self, token: str) -> bool:
        return _digest(token) in self._digests()

    def add(self) -> str:
        """Return a new headset's token."""
        token = secrets.token_urlsafe(16)
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_write(self._path) as file:
            file.write(b"\n".join([*self._digests(), _digest(token)]))
        return token

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)

    def _digests(self) -> list[bytes]:
        return self._path.read_bytes().split() if self._path.exists() else []


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).hexdigest().encode()
