"""Columns that are recognised by their samples: trigger codes, and counters that pass for EEG."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..recording import Event


def trigger_events(values: NDArray, rate_hz: float) -> list[Event]:
    """Return an event, named by its code, wherever a trigger channel (n_times,) steps to a code that is not idle."""
    values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
    if np.abs(values).max() < 0.5:  # stored as microvolts and handed over as volts
        values *= 1e6
    codes = np.rint(values).astype(np.int64)
    steps = np.flatnonzero(np.diff(codes)) + 1
    if len(steps) > max(len(codes) / 4, 100):  # an analogue signal
        return []
    levels, counts = np.unique(codes, return_counts=True)
    # Unconnected trigger lines float high, so some amplifiers idle at a level other than zero.
    idle = levels[counts.argmax()] if counts.max() > 0.8 * len(codes) and 0 not in levels else 0
    return [Event(str(codes[step]), step / rate_hz, step) for step in steps.tolist() if codes[step] != idle]


def without_repeats(triggers: Sequence[Event], markers: Sequence[Event]) -> list[Event]:
    """Drop the triggers that are also stored as markers, such as 1 beside `Stimulus/S  1`: a trial counts once."""
    coded = ((re.search(r"(?:^|/|S *)0*(\d+)$", marker.name), marker.sample) for marker in markers)
    known = {(code[1], sample + slack) for code, sample in coded if code for slack in (-1, 0, 1)}
    return [trigger for trigger in triggers if (trigger.name, trigger.sample) not in known]


def counts_upwards(values: NDArray) -> bool:
    """Say whether a column (n_times,) is a clock, which never falls, or a counter, which rises evenly and wraps."""
    with np.errstate(invalid="ignore"):
        steps = np.diff(values[:4096].astype(np.float64))
    rises = steps[steps > 0]
    if len(rises) < 100 or not np.isfinite(steps).all():
        return False
    even = np.isclose(rises, np.median(rises), rtol=1e-3, atol=0).mean() > 0.95
    return bool(even and len(rises) > 10 * (steps < 0).sum()) or (len(steps) > 1000 and bool((steps > 0).all()))
