"""What the participant reads. Each language is one table in languages/, which is read on import."""

import tomllib
from pathlib import Path

TABLES: dict[str, dict[str, dict[str, str]]] = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).with_name("languages").glob("*.toml"))
}


def sentences(section: str, language: str) -> dict[str, str]:
    """Return a language's `prompts` or `captions` by key, with English for whatever it lacks."""
    return TABLES["en"][section] | TABLES.get(language, {}).get(section, {})


def prompt(key: str, language: str) -> str:
    """Return the sentence for `key`. Phases that must show no text have none."""
    return sentences("prompts", language).get(key, "")
