"""EEG from any LSL stream."""

import time

from ...base.errors import InputError
from ..settings import AmplifierSettings
from .discovery import is_eeg, is_numeric, listed, search
from .source import Chunk
from .subscription import PULL_SAMPLES, Subscription

LOWEST_RATE_HZ = 100
MOST_CHANNELS = 1024
PATIENCE_S = 1.0
PACE_S = 0.003
"""The least time between two chunks. Without it, a sender of single samples costs a wake-up and a write for each."""


class LslSource:
    def __init__(self, settings: AmplifierSettings) -> None:
        wanted = settings.stream
        info, others = search(is_numeric if wanted else is_eeg, wanted, settings.wait_s)
        if info is None:
            missing = f"No LSL stream of samples is called `{wanted}`" if wanted else "No LSL stream of type EEG came"
            seen = f"These are there: {listed(others)}. Name one in `amplifier.stream`, or start" if others else "Start"
            raise InputError(
                f"{missing} within {settings.wait_s:g} s. {seen} the amplifier's LSL connector. "
                "`dreamwalking streams` lists what this machine can see."
            )
        if info.nominal_srate() < LOWEST_RATE_HZ:
            raise InputError(
                f"The LSL stream {listed([info])} declares {info.nominal_srate():g} Hz, and decoding needs a regular "
                f"rate of at least {LOWEST_RATE_HZ} Hz. Raise it in the sender, or name another in `amplifier.stream`."
            )
        if info.channel_count() > MOST_CHANNELS:
            raise InputError(
                f"The LSL stream {listed([info])} has {info.channel_count()} channels, and the limit is "
                f"{MOST_CHANNELS}. Send fewer, or name another in `amplifier.stream`."
            )
        self._link = Subscription(info, others, PATIENCE_S)
        self._next_s = 0.0
        self.description = self._link.description

    def pull(self, timeout_s: float) -> Chunk | None:
        if (early_s := min(self._next_s - time.perf_counter(), timeout_s)) > 0:
            time.sleep(early_s)
        if (pulled := self._link.pull(timeout_s)) is None:
            return None
        chunk = Chunk(*pulled)
        self._next_s = time.perf_counter() + (PACE_S if len(chunk.stamps_s) < PULL_SAMPLES else 0)
        return chunk

    def clock_offset_s(self) -> float:
        return self._link.clock_offset_s()

    def close(self) -> None:
        self._link.close()
