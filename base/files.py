"""Writes that a crash cannot leave half done, and the folder that holds the user's state."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import platformdirs


def home() -> Path:
    """Return the folder of participants, sessions and caches."""
    return Path(os.environ.get("DREAMWALKING_HOME") or platformdirs.user_data_dir("dreamwalking", appauthor=False))


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file, readable by its owner alone, that takes the place of `path` only once it is whole and on disk."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
