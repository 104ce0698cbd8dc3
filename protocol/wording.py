"""What the participant reads. Each language is one table in languages/, and a lab can add its own."""

import tomllib
from pathlib import Path

from ..base.languages import own_table

TABLES: dict[str, dict[str, dict[str, str]]] = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).with_name("languages").glob("*.toml"))
}


def sentences(section: str, language: str) -> dict[str, str]:
    """Return a language's `prompts` or `captions` by key, with English for whatever it lacks."""
    return TABLES["en"][section] | TABLES.get(language, {}).get(section, {}) | own_table(language)[section]


def prompt(key: str, language: str) -> str:
    """Return the sentence for `key`. Phases that must show no text have none."""
    return sentences("prompts", language).get(key, "")
