"""Find LSL streams, and never guess between two."""

from collections.abc import Callable, Sequence

import pylsl
from pylsl import StreamInfo

from ..base.errors import InputError

WAVE_S = 0.5
"""liblsl may miss streams in a shorter search."""


def is_eeg(info: StreamInfo) -> bool:
    return info.type().strip().lower() == "eeg" and info.channel_format() != pylsl.cf_string


def answers_to(info: StreamInfo, wanted: str) -> bool:
    names = {info.name(), info.source_id()}
    return wanted in names or wanted in {f"{name}@{info.hostname()}" for name in names}


def listed(infos: Sequence[StreamInfo]) -> str:
    return "; ".join(
        sorted(f"`{i.name()}` ({i.type()}, host {i.hostname()}, source id `{i.source_id()}`)" for i in infos)
    )


def search(suits: Callable[[StreamInfo], bool], wait_s: float) -> tuple[StreamInfo | None, list[StreamInfo]]:
    """Return the one stream that suits, or None if none came in time, and every other stream seen."""
    deadline_s = pylsl.local_clock() + wait_s
    while True:
        seen = pylsl.resolve_streams(WAVE_S)
        found = [info for info in seen if suits(info)]
        if len(found) > 1:
            raise InputError(
                f"{len(found)} LSL streams could be meant: {listed(found)}. Stop all but one, or name it by its source "
                "id, with `@host` after it if need be (for EEG, in `amplifier.stream`)."
            )
        if found or pylsl.local_clock() >= deadline_s:
            return next(iter(found), None), [info for info in seen if not suits(info)]
