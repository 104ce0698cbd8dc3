"""Is each electrode working, and can a trial be decoded? Nothing here depends on a channel's DC offset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from .electrodes import eye_channels, scalp_xy

Problem = Literal["flat", "frozen", "railed", "mains", "muscle", "bridged"]
Samples = NDArray[np.float32]

FLAT_UV = 0.5
"""Peak to peak. An amplifier's own noise is larger."""
FROZEN_S = 0.25
"""A channel that repeats a value for twice this long is always caught, and one that does for less than this never."""
CAP_FROZEN_S = 0.05
RAIL_UV = 100_000.0
CLIPPED_SHARE = 0.02
MAX_DEAD_SHARE = 0.25
MAINS_UV = 20.0
MUSCLE_UV2_PER_HZ = 5.0
BRIDGE_UV = 1.0
BLINK_UV = 100.0

ADVICE: dict[Problem, str] = {
    "flat": "No signal. Check that the electrode is plugged in, and is not the reference.",
    "frozen": "Its value is stuck or missing. Check the amplifier's power, battery and radio link.",
    "railed": "At the limit of its range. Press the electrode down, add gel, and check the ground.",
    "mains": "Mains hum. Add gel, and move power cables away. On every channel, check the ground and the reference.",
    "muscle": "Muscle activity. Ask for a relaxed jaw, brow and neck, and loosen the headset's strap.",
    "bridged": "Same signal as {}. Wipe away the gel between them.",
}


@dataclass(frozen=True)
class ChannelQuality:
    """`rms_uv` is taken above 1 Hz. `advice` is empty where there is no problem."""

    name: str
    problem: Problem | None
    advice: str
    rms_uv: float


@dataclass(frozen=True)
class Screening:
    """`rejected` is a sentence. `dead` names channels to mask; `flags` ("blink", "muscle") only describe the trial."""

    rejected: str | None
    dead: tuple[str, ...]
    flags: tuple[str, ...]


def channel_quality(samples_uv: Samples, rate_hz: float, names: Sequence[str], mains_hz: float) -> list[ChannelQuality]:
    """Judge a second or two of (n_channels, n_times). With less than half a second there is no verdict: []."""
    if samples_uv.shape[1] < rate_hz / 2:
        return []
    samples_uv = np.where(np.isfinite(samples_uv).all(axis=1, keepdims=True), samples_uv, np.float32(1))
    problems = _dead(samples_uv, rate_hz)
    frequencies, spectrum = _spectrum(samples_uv, rate_hz)
    power = np.abs(spectrum).astype(np.float64) ** 2
    alive = np.array([problem is None for problem in problems])
    partners = _bridges(spectrum[:, (frequencies >= 2) & (frequencies <= 40)], alive)
    # A sine stands out from the bins beside it, and muscle does not.
    distance = np.abs(frequencies - mains_hz)
    line, beside = power[:, distance <= 2], power[:, (distance > 2) & (distance <= 8)]
    hum = line.sum(axis=1) - 3 * line.shape[1] * np.median(beside, axis=1) if beside.size else np.zeros(len(power))
    tense = _tense(frequencies, power, alive)
    rms_uv = np.sqrt(power[:, frequencies >= 1].sum(axis=1))
    verdicts = []
    for index, name in enumerate(names):
        found: dict[Problem, bool] = {
            "mains": hum[index] > MAINS_UV**2,
            "bridged": index in partners,
            "muscle": tense[index],
        }
        problem = problems[index] or next(filter(found.get, found), None)
        advice = ADVICE[problem].format(names[partners.get(index, index)]) if problem else ""
        verdicts.append(ChannelQuality(name, problem, advice, float(rms_uv[index])))
    return verdicts


def screen_epoch(samples_uv: Samples, rate_hz: float, names: Sequence[str]) -> Screening:
    """Judge one trial of shape (n_channels, n_times)."""
    if samples_uv.shape[1] < 4:
        return Screening("The trial holds no EEG.", (), ())
    finite = np.isfinite(samples_uv).all(axis=1)
    if not finite.all():
        holders = ", ".join(np.asarray(names)[~finite][:5])
        return Screening(f"The trial holds samples that are not numbers (NaN or infinite), in {holders}.", (), ())
    problems = _dead(samples_uv, rate_hz)
    dead = tuple(name for name, problem in zip(names, problems, strict=True) if problem)
    if len(dead) > MAX_DEAD_SHARE * len(names):
        worst: Problem = max(ADVICE, key=problems.count)
        return Screening(f"{len(dead)} of {len(names)} channels are {worst}. {ADVICE[worst]}", dead, ())
    if len(names) >= 4 and _cap_froze(samples_uv, rate_hz):
        return Screening(f"Every channel was frozen for part of the trial. {ADVICE['frozen']}", dead, ())
    alive = np.array([problem is None for problem in problems])
    eyes = [row for row in _eye_rows(tuple(names)) if alive[row]]
    frequencies, spectrum = _spectrum(samples_uv, rate_hz, up_to_hz=95)
    tense = _tense(frequencies, np.abs(spectrum) ** 2, alive)
    flags = {"blink": _blinked(samples_uv[eyes], rate_hz), "muscle": tense.sum() >= max(1, len(names) // 32)}
    return Screening(None, dead, tuple(flag for flag, raised in flags.items() if raised))


def alpha_ratio(open_uv: Samples, closed_uv: Samples, rate_hz: float, names: Sequence[str]) -> float:
    """Return 8-13 Hz power with the eyes closed over that with them open: the median at the back of the head.

    Where no working channel is known to lie there, all are used. Above about 1.5, the cap is seeing a brain.
    """
    second = round(rate_hz)
    if min(open_uv.shape[1], closed_uv.shape[1]) < second:
        raise InputError("The alpha check needs at least a second each with the eyes open and closed.")
    powers = []
    for samples in (open_uv, closed_uv):
        seconds = samples[:, : samples.shape[1] // second * second].reshape(len(samples), -1, second)
        frequencies, spectrum = _spectrum(np.nan_to_num(seconds, posinf=0, neginf=0), rate_hz, up_to_hz=13)
        powers.append(np.median((np.abs(spectrum[..., frequencies >= 8]) ** 2).sum(axis=-1), axis=1))
    working = np.minimum(*powers) > 1e-4
    behind = working & np.array([(scalp_xy(name) or (0, 0))[1] < -0.5 for name in names])
    chosen = behind if behind.any() else working
    return float(np.median(powers[1][chosen] / powers[0][chosen])) if chosen.any() else 1.0


def _dead(samples: Samples, rate_hz: float) -> list[Problem | None]:
    high, low = samples.max(axis=1), samples.min(axis=1)
    same = samples[:, 1:] == samples[:, :-1]
    stuck = _blocks(same, round(FROZEN_S * rate_hz)).all(axis=2).sum(axis=1)
    inner = samples[:, 1:-1]
    at_limit = same[:, 1:] & same[:, :-1] & ((inner == high[:, None]) | (inner == low[:, None]))
    clipped = [np.count_nonzero(row) > CLIPPED_SHARE * samples.shape[1] for row in at_limit]
    problems: list[Problem | None] = []
    for row, is_flat in enumerate(high <= low + FLAT_UV):
        if is_flat:
            constant = high[row] == low[row] != 0
            problems.append("railed" if abs(high[row]) >= RAIL_UV else "frozen" if constant else "flat")
        else:
            problems.append("railed" if clipped[row] else "frozen" if stuck[row] else None)
    return problems


def _cap_froze(samples: Samples, rate_hz: float) -> bool:
    same = (samples[:, 1:] == samples[:, :-1]).all(axis=0, keepdims=True)
    return bool(_blocks(same, round(CAP_FROZEN_S * rate_hz)).all(axis=2).any())


def _blocks(rows: NDArray, length: int) -> NDArray:
    """Cut (n_rows, n_times) into (n_rows, n_blocks, length), leaving out what is over."""
    count = rows.shape[1] // max(length, 1)
    return rows[:, : count * length].reshape(len(rows), count, length)


def _spectrum(samples: Samples, rate_hz: float, up_to_hz: float = np.inf) -> tuple[NDArray, NDArray]:
    """Return frequencies, and a detrended, tapered spectrum of the last axis whose squares add up to the variance."""
    from scipy.fft import rfft

    trends, taper = _trends_and_taper(samples.shape[-1])
    with np.errstate(over="ignore", invalid="ignore"):
        level = samples - samples[..., :1]
        level -= np.einsum("...t,t->...", level, trends[0])[..., None] * trends[0][0]
        level -= np.einsum("...t,t->...", level, trends[1])[..., None] * trends[1]
        level *= taper
    frequencies = np.fft.rfftfreq(samples.shape[-1], 1 / rate_hz)
    kept = int(np.searchsorted(frequencies, up_to_hz, side="right"))
    return frequencies[:kept], np.asarray(rfft(level))[..., :kept]


@lru_cache(maxsize=8)
def _trends_and_taper(length: int) -> tuple[Samples, Samples]:
    trends = np.array([np.ones(length), np.linspace(-1, 1, length)])
    taper = np.hanning(length)
    return (
        (trends / np.linalg.norm(trends, axis=1, keepdims=True)).astype(np.float32),
        (taper * np.sqrt(2 / length / (taper @ taper))).astype(np.float32),
    )


def _tense(frequencies: NDArray, power: NDArray, alive: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Muscle is broad, so its measure is the median from 35 to 95 Hz, which mains lines do not move."""
    band = power[:, (frequencies >= 35) & (frequencies <= 95)]
    if not band.size or not alive.any():
        return np.zeros(len(power), bool)
    middle = band.shape[1] // 2
    density = np.partition(band, middle, axis=1)[:, middle] / np.log(2) / frequencies[1]
    stands_out = (density > MUSCLE_UV2_PER_HZ / 4) & (density > 10 * np.median(density[alive]))
    return alive & ((density > MUSCLE_UV2_PER_HZ) | stands_out)


def _bridges(spectrum: NDArray, alive: NDArray[np.bool_]) -> dict[int, int]:
    """Map each channel to its twin: one whose difference from it is tiny, in microvolts and beside its own size."""
    parts = np.hstack([np.real(spectrum), np.imag(spectrum)]).astype(np.float64)
    products = np.einsum("if,jf->ij", parts, parts)  # BLAS would wake its threads twice a second
    own = np.diag(products)
    distances = own[:, None] + own - 2 * products
    distances[:, ~alive] = np.inf
    np.fill_diagonal(distances, np.inf)
    twins = distances.min(axis=1) < np.minimum(BRIDGE_UV**2, 0.02 * own)
    return {int(row): int(distances[row].argmin()) for row in np.flatnonzero(twins & alive)}


@lru_cache(maxsize=8)
def _eye_rows(names: tuple[str, ...]) -> list[int]:
    return [names.index(name) for name in eye_channels(names)]


def _blinked(eyes_uv: Samples, rate_hz: float) -> bool:
    """A blink is a bump of a few tenths of a second, which drift is not."""
    smooth = _blocks(eyes_uv, round(0.05 * rate_hz)).mean(axis=2)
    bump = smooth[:, 4:-4] - (smooth[:, :-8] + smooth[:, 8:]) / 2
    return bool((np.abs(bump) > BLINK_UV).any())
