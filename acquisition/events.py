"""Which markers are trials, and of what. Files and live streams both come here, and a label is never guessed."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from ..base.errors import InputError
from .file_settings import EventSettings, FileEvents
from .recording import Event

_WORD = re.compile(r"[^\W\d]+(-[^\W\d]+)*")
"""A later part that tells one kind of marker from another. A number or a file's name only tells trials apart."""


@dataclass(frozen=True)
class Cue:
    """What a marker asked of the participant. `label` is a wnid or a word."""

    task: Literal["imagine", "see"]
    label: str


class _Match(NamedTuple):
    cue: Cue
    key: str = ""
    """Empty where the marker needs no map, or its key names the source."""
    kind: str = ""
    """What the name says beside the part that matched, such as `response` in `response/1` and in `1/response`."""


def find_cues(events: Sequence[Event], settings: EventSettings, path: Path | None = None) -> list[tuple[Event, Cue]]:
    """Return the events that start trials in the file at `path`, or in a stream. Refuse a map that is ambiguous."""
    maps = [*(rule.map for rule in _rules(settings, path)), settings.map]
    look_up = cache(lambda source, name, code: _match(source, name, code, maps))
    matched = [(event, match) for event in events if (match := look_up(event.source, event.name, event.code))]
    groups: dict[tuple[str, str], list[tuple[Event, _Match]]] = defaultdict(list)
    for event, match in matched:
        if match.key:
            groups[event.source, match.kind].append((event, match))
    distinct: list[list[tuple[Event, _Match]]] = []
    copies: set[Event] = set()
    for group in groups.values():
        if any(_same_trials(group, other) for other in distinct):
            copies |= {event for event, _ in group}
        else:
            distinct.append(group)
    uses = Counter(key for group in distinct for key in {match.key for _, match in group})
    if len({group[0][0].source for group in distinct}) > 1 or max(uses.values(), default=0) > 1:
        raise _ambiguous(distinct)
    return [(event, match.cue) for event, match in matched if event not in copies]


class StreamCues:
    """Applies `find_cues` to all the trials that a stream has marked so far, so that it is refused as its file is."""

    def __init__(self, settings: EventSettings) -> None:
        self._settings = settings
        self._mapped: list[Event] = []
        self._samples = count(step=2)

    def cue_of(self, markers: Mapping[str, str]) -> Cue | None:
        """Return the trial that one sample starts, given each source's marker."""
        sample = next(self._samples)
        events = [Event(text, 0.0, sample, source=source) for source, text in markers.items()]
        self._mapped += [event for event in events if find_cues([event], self._settings)]
        cues = {cue for event, cue in find_cues(self._mapped, self._settings) if event.sample == sample}
        if len(cues) > 1:
            raise InputError(f"The markers {', '.join(markers.values())} came together, and are mapped differently.")
        return next(iter(cues), None)


def window_of(settings: EventSettings, path: Path | None) -> tuple[float, float] | None:
    """Return the trial window that the settings give this file, or None where the decoder's applies."""
    return next((rule.window_s for rule in _rules(settings, path) if rule.window_s), None)


def code_in(text: str) -> str | None:
    """Return the trigger code that a text such as `S  1` or `1.0` spells."""
    code = re.fullmatch(r"S?0*(\d+)(\.0*)?", _squeezed(text))
    return code[1] if code else None


def _rules(settings: EventSettings, path: Path | None) -> list[FileEvents]:
    if path is None:
        return []
    lowered = PurePosixPath(path.absolute().as_posix().lower())
    return [rule for rule in settings.files if lowered.match(rule.pattern.lower().replace("\\", "/") or "*")]


def _match(source: str, name: str, code: str, maps: Sequence[Mapping[str, str]]) -> _Match | None:
    """In each map try the source, the whole name, its parts (`Stimulus/S  1` is also `S1` and `1`), then wildcards."""
    whole, origin = _squeezed(name), _squeezed(source)
    parts = [*whole.split("/"), _squeezed(code)]
    for concepts in maps:
        cues = {_squeezed(key): _parse(text) or Cue("imagine", text.strip()) for key, text in concepts.items()}
        for key in (f"{origin}:{whole}", f"{origin}:{code_in(whole)}", origin):
            if key in cues:
                return _Match(cues[key])
        if whole in cues:
            return _Match(cues[whole], whole)
        found = [
            _Match(cues[key], key, "/".join([*parts[:index], *filter(_WORD.fullmatch, parts[index + 1 : -1])]))
            for index, part in enumerate(parts)
            if (key := part if part in cues else code_in(part)) in cues
        ]
        if len({match.cue for match in found}) > 1:
            meanings = " and as ".join(f"{match.cue.label} by {match.key}" for match in found)
            raise InputError(
                f'The marker "{name}" is mapped as {meanings}. Map whole names, as in '
                f'--event "{name}={found[0].cue.label}", with * for a part that does not matter.'
            )
        if found:
            return found[0]
        for key, cue in cues.items():
            pattern = ".*".join(map(re.escape, key.split("*")))
            if key.startswith(f"{origin}:") and re.fullmatch(pattern, f"{origin}:{whole}"):
                return _Match(cue)
            if re.fullmatch(pattern, whole):
                return _Match(cue, key)
    # BrainVision files put the marker's type in front of its text.
    cue = _parse(re.sub(r"^(Comment|Stimulus)/", "", name))
    return cue and _Match(cue)


def _parse(text: str) -> Cue | None:
    task, _, label = (part.strip() for part in text.partition("/"))
    if not label or task.lower() not in ("imagine", "see"):
        return None
    return Cue("see" if task.lower() == "see" else "imagine", label)


def _same_trials(one: list[tuple[Event, _Match]], other: list[tuple[Event, _Match]]) -> bool:
    """Two sources that give the same concepts at the same samples leave nothing to choose."""
    return len(one) == len(other) and all(
        a.cue == b.cue and abs(first.sample - second.sample) <= 1
        for (first, a), (second, b) in zip(one, other, strict=True)
    )


def _ambiguous(groups: list[list[tuple[Event, _Match]]]) -> InputError:
    several = len({group[0][0].source for group in groups}) > 1
    choices = []
    for group in groups[:6]:
        options = {f'--event "{e.source}:{e.name}={match.cue.label}"': None for e, match in group}
        title = " ".join(filter(None, (group[0][0].source * several, group[0][1].kind))) or group[0][0].name
        choices.append(f"for the {len(group)} of {title}, {' '.join(sorted(options)[:2])}")
    return InputError(
        f"The event map matches markers of {len(groups)} kinds, which need not mean the same. Map only those that "
        f"start trials, each as SOURCE:MARKER, in which * stands for any text: {'; '.join(choices)}."
    )


def _squeezed(text: str) -> str:
    return "".join(text.split())
