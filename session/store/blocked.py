"""The pictures that the operator has blocked, for every participant and catalogue: one key a line."""

from pathlib import Path

from ...base.files import home


def blocked_pictures() -> set[str]:
    return set(_path().read_text(encoding="utf-8-sig").split()) if _path().exists() else set()


def block_picture(key: str) -> None:
    with _path().open("a", encoding="utf-8") as file:
        file.write(f"\n{key}")


def _path() -> Path:
    return home() / "blocked-pictures.txt"
