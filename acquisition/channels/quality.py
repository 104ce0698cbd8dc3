"""Can a trial be decoded, and does the cap see a brain?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import get_args

import numpy as np

from ...base.errors import InputError
from .electrodes import eye_channels, scalp_xy
from .faults import ADVICE, FAULTS, Dead, dead_channels, measure
from .spectra import Samples, blocks, detrended, spectrum_of

CAP_FROZEN_S = 0.05
MAX_DEAD_SHARE = 0.25
BLINK_UV = 100.0
SHORTEST_S = 0.5
"""A shorter trial has too coarse a spectrum to be flagged."""


@dataclass(frozen=True)
class Screening:
    """`rejected` is a sentence. `dead` names channels to mask; `flags` ("blink" and FAULTS) only describe the trial."""

    rejected: str | None
    dead: tuple[str, ...]
    flags: tuple[str, ...]


def screen_epoch(samples_uv: Samples, rate_hz: float, names: Sequence[str]) -> Screening:
    """Judge one trial of shape (n_channels, n_times)."""
    if samples_uv.shape[1] < 4:
        return Screening("The trial holds no EEG.", (), ())
    finite = np.isfinite(samples_uv).all(axis=1)
    if not finite.all():
        holders = ", ".join(np.asarray(names)[~finite][:5])
        return Screening(f"The trial holds samples that are not numbers (NaN or infinite), in {holders}.", (), ())
    problems = dead_channels(samples_uv, rate_hz)
    dead = tuple(name for name, problem in zip(names, problems, strict=True) if problem)
    if len(dead) > MAX_DEAD_SHARE * len(names):
        worst = max(get_args(Dead), key=problems.count)
        return Screening(f"{len(dead)} of {len(names)} channels are {worst}. {ADVICE[worst]}", dead, ())
    if len(names) >= 4 and _cap_froze(samples_uv, rate_hz):
        return Screening(f"Every channel was frozen for part of the trial. {ADVICE['frozen']}", dead, ())
    alive = np.array([problem is None for problem in problems])
    flags = ["blink"] * _blinked(samples_uv[[row for row in _eye_rows(tuple(names)) if alive[row]]], rate_hz)
    if len(names) and samples_uv.shape[1] >= SHORTEST_S * rate_hz:
        found = measure(samples_uv, rate_hz, names, alive).scores >= 1
        flags += [FAULTS[index] for index in np.unique(found.argmax(axis=0)[found.any(axis=0)])]
    return Screening(None, dead, tuple(flags))


def alpha_ratio(open_uv: Samples, closed_uv: Samples, rate_hz: float, names: Sequence[str]) -> float:
    """Return 8-13 Hz power with the eyes closed over that with them open: the median at the back of the head.

    Where no working channel is known to lie there, all are used. Well above 1, the cap is seeing a brain.
    """
    second = round(rate_hz)
    if min(open_uv.shape[1], closed_uv.shape[1]) < second:
        raise InputError("The alpha check needs at least a second each with the eyes open and closed.")
    powers = []
    for samples in (open_uv, closed_uv):
        seconds = samples[:, : samples.shape[1] // second * second].reshape(len(samples), -1, second)
        frequencies, spectrum = spectrum_of(detrended(np.nan_to_num(seconds, posinf=0, neginf=0)), rate_hz)
        alpha = spectrum[..., (frequencies >= 8) & (frequencies <= 13)]
        powers.append(np.median((np.abs(alpha) ** 2).sum(axis=-1), axis=1))
    working = np.minimum(*powers) > 1e-4
    behind = working & np.array([(scalp_xy(name) or (0, 0))[1] < -0.5 for name in names])
    chosen = behind if behind.any() else working
    return float(np.median(powers[1][chosen] / powers[0][chosen])) if chosen.any() else 1.0


def _cap_froze(samples: Samples, rate_hz: float) -> bool:
    same = (samples[:, 1:] == samples[:, :-1]).all(axis=0, keepdims=True)
    return bool(blocks(same, round(CAP_FROZEN_S * rate_hz)).all(axis=2).any())


@lru_cache(maxsize=8)
def _eye_rows(names: tuple[str, ...]) -> list[int]:
    return [names.index(name) for name in eye_channels(names)]


def _blinked(eyes_uv: Samples, rate_hz: float) -> bool:
    """A blink is a bump of a few tenths of a second, which drift is not."""
    smooth = blocks(eyes_uv, round(0.05 * rate_hz)).mean(axis=2)
    bump = smooth[:, 4:-4] - (smooth[:, :-8] + smooth[:, 8:]) / 2
    return bool((np.abs(bump) > BLINK_UV).any())
