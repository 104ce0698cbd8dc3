"""Events from trigger lines and from the samples of marker streams, for files and live streams alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..recording import Event

SETTLE_S = 0.002
"""How far apart the bits of one code may change. It is always at least one sample."""
LARGEST_CODE = 2**24


def trigger_events(values: NDArray, rate_hz: float, source: str) -> list[Event]:
    """Return an event, named by its code, wherever a trigger line (n_times,) settles on a code that is not idle."""
    import mne

    values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
    if np.abs(values).max() < 0.5:  # stored as microvolts and handed over as volts
        values *= 1e6
    codes = _from_idle(np.rint(values).astype(np.int64) & 0xFFFFFFFF)
    if not 0 < np.count_nonzero(np.diff(codes)) <= max(len(codes) / 4, 100):  # still, or an analogue signal
        return []
    groups = np.stack([_settled(codes & mask, settling(rate_hz)) for mask in _bit_groups(codes)])
    lines = mne.io.RawArray(groups, mne.create_info(len(groups), rate_hz, "stim"), verbose="error")
    found = mne.find_events(lines, lines.ch_names, consecutive=True, shortest_event=1, verbose="error")  # pyright: ignore
    return [
        Event(str(code), sample / rate_hz, sample, source=source)
        for sample, code in zip(found[:, 0].tolist(), found[:, 2].astype(np.int32).tolist(), strict=True)
    ]


def settling(rate_hz: float) -> int:
    """Return for how many samples a line may read as a code that was not sent."""
    return max(1, int(SETTLE_S * rate_hz))


def is_line(stamps_s: NDArray[np.float64], rate_hz: float) -> bool:
    """Say whether a stream of numbers with these stamps (n_times,) is sampled steadily, and not once an event."""
    return rate_hz > 0 and len(stamps_s) > 4 and bool(np.median(np.diff(stamps_s)) < min(2 / rate_hz, 0.2))


def marker_sources(stream: str, labels: Sequence[str]) -> list[str]:
    """Name each column of a marker stream."""
    if len(labels) > 1 and len({*labels, ""}) > len(labels):
        return list(labels)
    return [f"{stream}.{column + 1}" for column in range(len(labels))] if len(labels) > 1 else [stream]


def marker_texts(sample: Sequence[Any], rate_hz: float) -> list[str]:
    """Return each column's marker, or "". Zero is none in a stream that declares a rate."""
    texts = []
    for value in sample:
        if isinstance(value, str | bytes):
            texts.append((value.decode(errors="replace") if isinstance(value, bytes) else value).strip())
        else:
            is_time = len(sample) > 1 and not (abs(value) < LARGEST_CODE and value % 1 == 0)
            texts.append("" if is_time or (rate_hz and not value) else f"{value:.12g}")
    return texts


def _from_idle(codes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Unconnected inputs float high, so a line may rest on a level other than zero."""
    low, upper = codes & 0xFF, codes >> 8
    if (upper & 0xFF == 0xFF).all() or 2 * np.count_nonzero(upper[low == 0]) > np.count_nonzero(low == 0):
        codes = low if low.any() else codes
    levels, counts = np.unique(codes, return_counts=True)
    if levels[0] == 0 or counts.max() < 0.8 * len(codes):
        return codes
    idle = levels[counts.argmax()]
    return codes ^ idle if (levels & idle == idle).all() else np.where(codes == idle, 0, codes)


def _bit_groups(codes: NDArray[np.int64]) -> list[int]:
    """Return a mask for each bit that has a life of its own, as a button's has, and one for the rest.

    The bits of a code change together. Such a bit overlaps them, and next to never changes when they do.
    """
    rest, masks = 0xFFFFFFFF, []
    levels = _runs(_settled(codes, 1))[0]
    for bit in (1 << place for place in reversed(range(int(levels.max()).bit_length()))):
        own, others = levels & bit, levels & rest & ~bit
        overlaps = (own > 0) & (others > 0)
        together = (np.diff(own) != 0) & (np.diff(others) != 0)
        apart = (overlaps[1:] | overlaps[:-1]) & (np.diff(levels & rest) != 0) & ~together
        rests = _runs(others)[0] == 0
        pulsed = rests.sum() > max(2, len(rests) / 3)  # and not held until the next code
        released = (np.diff(own)[~together] < 0).any() or bit >= 16  # a low bit that stays is part of such a code
        if pulsed and released and apart.sum() > 4 * together.sum():
            rest &= ~bit
            masks.append(bit)
    return [rest, *masks]


def _settled(codes: NDArray[np.int64], longest: int) -> NDArray[np.int64]:
    """A brief level with no bit of its own is a code on its way up or down. A brief pulse from zero is a code."""
    levels, lengths = _runs(codes)
    between = levels[1:-1] & ~(levels[:-2] | levels[2:]) == 0
    for index in 1 + np.flatnonzero(between & (lengths[1:-1] <= longest) & (levels[1:-1] != 0))[::-1]:
        levels[index] = levels[index + 1]
    return np.repeat(levels, lengths)


def _runs(codes: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    starts = np.r_[0, np.flatnonzero(np.diff(codes)) + 1]
    return codes[starts], np.diff(starts, append=len(codes))
