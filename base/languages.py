"""A lab's own language: one table in the data folder, which every part reads from here."""

import tomllib
from functools import cache
from pathlib import Path

from .errors import InputError
from .files import home

CODE = r"^[a-z]{2,3}$"
SECTIONS = ("prompts", "captions", "speech", "kinds", "words")


def table_path(language: str) -> Path:
    return home() / "languages" / f"{language}.toml"


@cache
def own_table(language: str) -> dict[str, dict[str, str]]:
    """Return every section, without the entries that are still empty. A program reads it only once."""
    path = table_path(language)
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Put each text between straight quotes.") from None
    for name, section in table.items():
        if name not in SECTIONS or not isinstance(section, dict):
            raise InputError(f"{path} has `{name}`, which is none of its sections: {', '.join(SECTIONS)}.")
        if wrong := [key for key, text in section.items() if not isinstance(text, str)]:
            raise InputError(f"In {path}, `{wrong[0]}` is no text. Write it between quotes, with commas inside them.")
    return {name: {key: text.strip() for key, text in table.get(name, {}).items() if text.strip()} for name in SECTIONS}


def own_words(language: str, section: str, key: str) -> tuple[str, ...]:
    """Return an entry that lists words, with commas between them."""
    listed = own_table(language)[section].get(key, "")
    return tuple(filter(None, map(str.strip, listed.replace("\N{FULLWIDTH COMMA}", ",").split(","))))
