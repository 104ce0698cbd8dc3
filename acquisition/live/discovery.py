"""Find LSL streams, and never guess between two."""

import re
from collections.abc import Callable, Sequence

import pylsl
from pylsl import StreamInfo

from ...base.errors import InputError

SIMULATED_PREFIX = "simulated-"
WAVE_S = 0.5
SEARCH_S = 1.2
"""liblsl asks its known peers only after the first wave. With discovery kept on one machine, a search of one wave
finds only some of the streams."""


def is_numeric(info: StreamInfo) -> bool:
    return info.channel_format() != pylsl.cf_string


def is_eeg(info: StreamInfo) -> bool:
    return info.type().strip().lower() == "eeg" and is_numeric(info)


def answers_to(info: StreamInfo, wanted: str) -> bool:
    names = {info.name(), info.source_id()}
    return wanted in names or wanted in {f"{name}@{info.hostname()}" for name in names}


def listed(infos: Sequence[StreamInfo]) -> str:
    return "; ".join(
        sorted(f"`{i.name()}` ({i.type()}, host {i.hostname()}, source id `{i.source_id()}`)" for i in infos)
    )


def search(
    suits: Callable[[StreamInfo], bool], wanted: str | None, wait_s: float
) -> tuple[StreamInfo | None, list[StreamInfo]]:
    """Return the one stream that suits and answers to `wanted`, or None if none came in time, and all others seen."""
    if wanted and re.fullmatch(f"{SIMULATED_PREFIX}[0-9a-f]{{32}}", wanted):  # no second stream can have that id
        return next(filter(suits, pylsl.resolve_byprop("source_id", wanted, 1, max(wait_s, SEARCH_S))), None), []
    deadline_s = pylsl.local_clock() + wait_s
    earlier: list[StreamInfo] = []
    while True:
        seen = {info.uid(): info for info in [*earlier, *pylsl.resolve_streams(SEARCH_S)]}.values()
        found = [info for info in seen if suits(info) and (not wanted or answers_to(info, wanted))]
        if len(found) > 1:
            raise InputError(
                f"{len(found)} LSL streams could be meant: {listed(found)}. Stop all but one, or name it by its source "
                "id, with `@host` after it if need be (for EEG, in `amplifier.stream`)."
            )
        # A busy sender can miss one wave, so there is a second, unless a source id of its own has settled the matter.
        if found and not earlier and not wanted == found[0].source_id() != found[0].name():
            earlier = list(seen)
        elif found or pylsl.local_clock() >= deadline_s:
            return next(iter(found), None), [info for info in seen if info not in found]
