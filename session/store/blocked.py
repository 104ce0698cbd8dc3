"""The pictures that the operator has blocked, for every participant and catalogue: one key a line."""

from pathlib import Path

from ...base.errors import InputError
from ...base.files import atomic_write, home


def blocked_pictures() -> set[str]:
    return set(_keys())


def block_picture(key: str) -> None:
    with _path().open("a", encoding="utf-8") as file:
        file.write(f"\n{key}")


def unblock_picture(key: str) -> None:
    kept = [other for other in _keys() if other != key]
    with atomic_write(_path()) as file:
        file.write("\n".join(kept).encode())


def _keys() -> list[str]:
    try:
        return _path().read_text(encoding="utf-8-sig").split() if _path().exists() else []
    except UnicodeDecodeError:
        raise InputError(f"{_path()} is not UTF-8 text. Save it again as UTF-8.") from None


def _path() -> Path:
    return home() / "blocked-pictures.txt"
