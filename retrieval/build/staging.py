"""A folder that appears whole or not at all, and the work on it that outlives a kill."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ...base.errors import InputError

LOCK = "dreamwalking.lock"


@contextmanager
def staging_folder(out: Path) -> Iterator[tuple[Path, Path]]:
    """Yield an empty folder that will become `out`, and one for results that is kept if the work is interrupted."""
    out = out.resolve()
    unfinished = out.with_name(f".{out.name}.unfinished")
    folder, scratch = unfinished / "catalogue", unfinished / "shards"
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"{out} already exists, and is never overwritten. Choose another --out, or delete it.")
        scratch.mkdir(parents=True, exist_ok=True)
        lock = FileLock(unfinished / LOCK)
        lock.acquire(timeout=0)
        try:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            yield folder, scratch
            if out.exists():
                out.rmdir()
            folder.rename(out)
            shutil.rmtree(scratch, ignore_errors=True)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            lock.release()
            if not any(scratch.glob("*.npy")):
                shutil.rmtree(unfinished, ignore_errors=True)
    except Timeout:
        raise InputError(f"Another command is writing {out}. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise InputError(
            f"Cannot make {out}: {error}. Check that the folders can be reached and have room, then run the same "
            "command to go on."
        ) from error
