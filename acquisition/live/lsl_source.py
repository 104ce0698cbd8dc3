"""EEG from any LSL stream."""

import time
from contextlib import suppress

from pylsl import local_clock

from ...base.errors import InputError
from ..settings import AmplifierSettings
from .discovery import is_eeg, is_numeric, listed, search
from .source import Chunk, SourceError
from .subscription import PULL_SAMPLES, Subscription

LOWEST_RATE_HZ = 100
MOST_CHANNELS = 1024
PATIENCE_S = 1.0
FIRST_CHUNK_S = 0.5
"""How long connecting waits to see the sender's stamps."""
FOREIGN_CLOCK_S = 1e8
"""Stamps this far from now count from 1970. No sender that merely hurries, as a player can, gets so far ahead."""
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
        self._first: Chunk | None = None
        with suppress(SourceError):  # the next pull says it again
            self._first = self._pull(FIRST_CHUNK_S)
        if self._first and (refusal := self._refusal(self._first)):
            self.close()
            raise InputError(refusal)

    def pull(self, timeout_s: float) -> Chunk | None:
        chunk, self._first = self._first or self._pull(timeout_s), None
        if chunk and (refusal := self._refusal(chunk)):
            raise SourceError(refusal)
        return chunk

    def clock_offset_s(self) -> float:
        return self._link.clock_offset_s()

    def close(self) -> None:
        self._link.close()

    def _pull(self, timeout_s: float) -> Chunk | None:
        if (early_s := min(self._next_s - time.perf_counter(), timeout_s)) > 0:
            time.sleep(early_s)
        if (pulled := self._link.pull(timeout_s)) is None:
            return None
        chunk = Chunk(*pulled)
        self._next_s = time.perf_counter() + (PACE_S if len(chunk.stamps_s) < PULL_SAMPLES else 0)
        return chunk

    def _refusal(self, chunk: Chunk) -> str | None:
        """Both ends of the chunk must be off, since one absurd stamp is only a break."""
        now_s = local_clock()
        if not all(chunk.stamps_s[end] - now_s > FOREIGN_CLOCK_S for end in (0, -1)):
            return None
        if chunk.stamps_s[-1] + self.clock_offset_s() - now_s < FOREIGN_CLOCK_S:
            return None  # the sender's LSL clock itself counts from 1970
        return (
            f"The LSL stream `{self.description.name}` is stamped with the time of day (Unix time), so no event could "
            "be placed in it. Have the sender stamp with LSL's `local_clock`; muse-lsl needs `--lsltime`."
        )
