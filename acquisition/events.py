"""Which markers are trials, and of what."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from .file_settings import EventSettings, FileEvents


@dataclass(frozen=True)
class Cue:
    """What a marker asked of the participant. `label` is a wnid or a word."""

    task: Literal["imagine", "see"]
    label: str


def cue_of(marker: str, settings: EventSettings, path: Path | None = None) -> Cue | None:
    """Return the trial that a marker starts in the file at `path`, or in a stream. None for any other marker."""
    for concepts in (*(rule.map for rule in _rules(settings, path)), settings.map):
        if concept := _look_up(marker, concepts):
            return _parse(concept) or Cue("imagine", concept.strip())
    # BrainVision files put the marker's type in front of its text.
    return _parse(re.sub(r"^(Comment|Stimulus)/", "", marker))


def window_of(settings: EventSettings, path: Path | None) -> tuple[float, float] | None:
    """Return the trial window that the settings give this file, or None where the decoder's applies."""
    return next((rule.window_s for rule in _rules(settings, path) if rule.window_s), None)


def _rules(settings: EventSettings, path: Path | None) -> list[FileEvents]:
    if path is None:
        return []
    lowered = PurePosixPath(path.absolute().as_posix().lower())
    return [rule for rule in settings.files if lowered.match(rule.pattern.lower().replace("\\", "/") or "*")]


def _parse(text: str) -> Cue | None:
    task, _, label = (part.strip() for part in text.partition("/"))
    if not label or task.lower() not in ("imagine", "see"):
        return None
    return Cue("see" if task.lower() == "see" else "imagine", label)


def _look_up(marker: str, concepts: Mapping[str, str]) -> str | None:
    """Try the marker itself, then its shorter spellings (`Stimulus/S  1` is also `S1` and `1`), then wildcards."""
    if marker in concepts:
        return concepts[marker]
    keys = {_squeezed(key): concept for key, concept in concepts.items()}
    whole = _squeezed(marker)
    tail = whole.rpartition("/")[2]
    code = re.fullmatch(r"S?0*(\d+)(\.0*)?", tail)
    for spelling in (whole, tail, code and code[1], whole.partition("/")[0]):
        if spelling and spelling in keys:
            return keys[spelling]
    for key, concept in keys.items():
        if "*" in key and re.fullmatch(".*".join(map(re.escape, key.split("*"))), whole):
            return concept
    return None


def _squeezed(text: str) -> str:
    return "".join(text.split())
