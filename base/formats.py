"""The version of what is stored. `session/store/upgrade.py` brings older sessions and participants up to it."""

from pathlib import Path

from .errors import InputError

FORMAT = 2


def refuse_newer(found: int, path: Path) -> None:
    if found > FORMAT:
        raise InputError(f"{path} was written by a newer DreamWalking (format {found}). Upgrade.")
