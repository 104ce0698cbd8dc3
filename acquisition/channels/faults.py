"""The faults that an electrode can have, each measured against its limit. None depends on offset or steady drift."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from .electrodes import scalp_xy
from .spectra import Samples, blocks, detrended, middle, spectrum_of

Dead = Literal["flat", "frozen", "railed"]
Fault = Literal["popping", "loose", "mains", "line", "faint", "bridged", "muscle"]
FAULTS: tuple[Fault, ...] = get_args(Fault)
"""One fault can pass for those after it, so a channel is named for the first that it has."""

ADVICE: dict[Dead | Fault, str] = {
    "flat": "No signal. Check that the electrode is plugged in, and is not the reference.",
    "frozen": "Its value is stuck or missing. Check the amplifier's power, battery and radio link.",
    "railed": "At the limit of its range. Press the electrode down, add gel, and check the ground.",
    "popping": "Sudden jumps. Reseat the electrode, add gel, and check its lead. On every channel, do so for the "
    "reference.",
    "loose": "Far too large for EEG. Press the electrode down, add gel, and fasten its lead. On every channel, check "
    "the reference and the units.",
    "mains": "Mains hum at {} Hz. Add gel, and move power cables away. On every channel, check the ground and the "
    "reference.",
    "line": "Interference at {} Hz. Move the headset, its cable and chargers away from the leads, and add gel.",
    "faint": "Too small for EEG. Check its lead, and that no gel joins it to the reference. On every channel, check "
    "the units.",
    "bridged": "Same signal as {}. Wipe away the gel between them.",
    "muscle": "Muscle activity. Ask for a relaxed jaw, brow and neck, and loosen the headset's strap.",
}

FLAT_UV = 0.5
"""Peak to peak. An amplifier's own noise is larger."""
FROZEN_S = 0.25
"""A channel that repeats a value for twice this long is always caught, and one that does for less than this never."""
RAIL_UV = 100_000.0
CLIPPED_SHARE = 0.02
LARGEST_UV = 1e12
"""Whose square still fits a float32."""
POP_UV, SHARED_POP_UV = 80.0, 500.0
POP_RISE_S = 0.012
LOOSE_UV, LONE_LOOSE_UV = 150.0, 60.0
MAINS_UV, LINE_UV = 20.0, 6.0
FLANK = 17
"""How many bins on each side a line is set against."""
ALPHA_HZ = (7.0, 14.0)
"""A brain's own rhythm can be as narrow as a machine's here, and as large as a fault."""
FAINT_UV = 1.0
BRIDGE_UV = 1.0
MUSCLE_UV2_PER_HZ = 15.0


@dataclass(frozen=True, eq=False)
class Measures:
    """What a few seconds say of each channel."""

    scores: NDArray
    """(n_faults, n_channels), in the order of FAULTS: an amplitude over its limit, so that 1 or more is a fault."""
    details: dict[Fault, NDArray[np.intp]]
    """(n_channels,): the hertz of `mains` and `line`, and the row of the channel that each is `bridged` to."""
    pops: NDArray[np.intp]
    """(n_pops, 2): the row and the sample of each."""
    frequencies_hz: NDArray
    power_uv2: NDArray
    """(n_channels, n_bins)."""


def dead_channels(samples_uv: Samples, rate_hz: float) -> list[Dead | None]:
    """Say which of (n_channels, n_times), all finite, carry no signal. Stored decisions depend on these answers."""
    high, low = samples_uv.max(axis=1), samples_uv.min(axis=1)
    same = samples_uv[:, 1:] == samples_uv[:, :-1]
    stuck = blocks(same, round(FROZEN_S * rate_hz)).all(axis=2).sum(axis=1) > 0
    thrice, most = same[:, 1:] & same[:, :-1], CLIPPED_SHARE * samples_uv.shape[1]
    problems: list[Dead | None] = [None] * len(samples_uv)
    flat = high <= low + FLAT_UV
    for row in np.flatnonzero(flat | stuck | thrice.any(axis=1)):
        held = samples_uv[row, 1:-1][thrice[row]]
        if flat[row]:
            constant = high[row] == low[row] != 0
            problems[row] = "railed" if abs(high[row]) >= RAIL_UV else "frozen" if constant else "flat"
        elif np.count_nonzero((held == high[row]) | (held == low[row])) > most:
            problems[row] = "railed"
        elif stuck[row]:
            problems[row] = "frozen"
    return problems


def measure(samples_uv: Samples, rate_hz: float, names: Sequence[str], alive: NDArray[np.bool_]) -> Measures:
    """Measure half a second or more of (n_channels, n_times). Channels that are not `alive` (n_channels,) score 0."""
    samples_uv = samples_uv.clip(-LARGEST_UV, LARGEST_UV)
    samples_uv[~alive] = 0
    level = detrended(samples_uv)
    frequencies, spectrum = spectrum_of(level, rate_hz)
    power = np.abs(spectrum) ** 2
    eeg = _band(frequencies, 2, 40)
    hum, line, narrow_uv2 = _lines(frequencies, power)
    popping, pops = _pops(level, rate_hz)
    bridged, partners = _bridges(spectrum[:, eeg], alive)
    scores: dict[Fault, NDArray] = {
        "popping": popping,
        "loose": _loose(level, rate_hz, frequencies, power, narrow_uv2, loose_limits_uv(tuple(names)), alive),
        "mains": hum[0] / MAINS_UV,
        "line": line[0] / LINE_UV,
        "faint": _faint(np.sqrt(power[:, eeg].sum(axis=1)), alive),
        "bridged": bridged,
        "muscle": _muscle(frequencies, power, alive),
    }
    details: dict[Fault, NDArray] = {"mains": hum[1].astype(int), "line": line[1].astype(int), "bridged": partners}
    return Measures(np.array([scores[fault] for fault in FAULTS]) * alive, details, pops, frequencies, power)


def swing_uv(slow_uv: NDArray) -> NDArray:
    """Return the size (n_channels,) of (n_channels, n_times): the rms if it is noise, and hardly moved by a blink."""
    return 1.48 * middle(np.abs(slow_uv - middle(slow_uv)[:, None]))


@lru_cache(maxsize=8)
def loose_limits_uv(names: tuple[str, ...]) -> NDArray:
    """Return (n_channels,), with more room near the eyes."""
    return LOOSE_UV * np.array([1.5 if (scalp_xy(name) or (0, 0))[1] > 0.35 else 1 for name in names])


def _band(frequencies: NDArray, low_hz: float, high_hz: float) -> slice:
    return slice(*np.searchsorted(frequencies, (low_hz, high_hz)))


def _typical(values: NDArray, alive: NDArray[np.bool_]) -> float:
    return float(middle(values[alive])) if alive.any() else 0.0


def _lines(frequencies: NDArray, power: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Return the rms and the hertz (2, n_channels) of the hum and of the largest other line, and all lines' power.

    A line towers over the bins on both sides of it, which neither muscle nor the spectrum's slope does.
    """
    last = power.shape[1] - 1
    rows, bins = np.divmod(np.flatnonzero(power > LINE_UV**2 / 8), last + 1)
    mirror = np.pad(np.arange(last + 1), FLANK, "reflect")

    def near(offsets: NDArray[np.intp]) -> NDArray:
        return power.take((rows * (last + 1))[:, None] + mirror[bins[:, None] + offsets + FLANK])

    hertz = frequencies[bins]
    kept = (bins > 3) & (hertz >= 3) & ((hertz < ALPHA_HZ[0]) | (hertz > ALPHA_HZ[1]))
    rows, bins = rows[kept], bins[kept]
    far_below, below, peak, above, far_above = near(np.array([-4, -1, 0, 1, 4])).T
    kept = (peak > below) & (peak >= above) & (peak > 3 * (far_below + far_above))  # few pass, which saves time
    rows, bins = rows[kept], bins[kept]
    hertz, around = frequencies[bins], near(np.arange(-FLANK, FLANK + 1))
    floor = np.maximum(middle(around[:, : FLANK - 2]), middle(around[:, FLANK + 3 :]))
    narrow = around[:, FLANK] > np.where(hertz < 30, 40, 22) * floor  # theta and beta have peaks of their own
    found, total = np.zeros((2, 2, len(power))), np.zeros(len(power))
    sizes = around[:, FLANK - 2 : FLANK + 3].sum(axis=1) - 5 * floor
    for index in np.flatnonzero(narrow)[np.argsort(sizes[narrow])]:  # so that the largest is kept
        mains_hz = 50 if hertz[index] < 55 else 60
        is_hum = abs(hertz[index] - mains_hz) <= max(1, frequencies[1])
        found[int(not is_hum), :, rows[index]] = np.sqrt(sizes[index]), mains_hz if is_hum else np.rint(hertz[index])
        total[rows[index]] += sizes[index]
    return found[0], found[1], total


def _pops(level: Samples, rate_hz: float) -> tuple[NDArray, NDArray[np.intp]]:
    """Test each second's largest jump. A pop is abrupt, unlike a blink; single, unlike muscle; and on one channel."""
    lag, near = max(round(POP_RISE_S * rate_hz), 1), max(round(0.05 * rate_hz), 2)
    jumps = level[:, lag:] - level[:, :-lag]
    np.abs(jumps, out=jumps)
    seconds = blocks(jumps, jumps.shape[1] // max(round(jumps.shape[1] / rate_hz), 1))
    samples = seconds.argmax(axis=2) + np.arange(seconds.shape[1]) * seconds.shape[2]
    sizes = np.take_along_axis(jumps, samples, axis=1)
    inside = (samples >= near) & (samples < jumps.shape[1] - near)
    rows, columns = np.nonzero(
        inside & (sizes > POP_UV) & (sizes > 5 * np.einsum("cst->cs", seconds) / seconds.shape[2])
    )
    samples, sizes = samples[rows, columns], sizes[rows, columns]
    beside = (samples[:, None] + np.linspace(-4 * near, 4 * near, 128).astype(int)).clip(0, jumps.shape[1] - 1)
    swing = np.ptp(level[rows[:, None], samples[:, None] + np.arange(-near, near + lag)], axis=1)
    sudden = (sizes > 6 * np.sort(jumps[rows[:, None], beside])[:, 96]) & (sizes > 0.5 * swing)
    rows, samples, sizes = rows[sudden], samples[sudden], sizes[sudden]
    others = np.sort(jumps[:, samples], axis=0)[max(-3 - len(level) // 16, -len(level))]
    sizes = sizes / np.where((sizes > 3 * others) | (len(level) == 1), POP_UV, SHARED_POP_UV)
    scores = np.zeros(len(level))
    np.maximum.at(scores, rows, sizes)
    return scores, np.column_stack([rows, samples])[sizes >= 1]


def _loose(
    level: Samples,
    rate_hz: float,
    frequencies: NDArray,
    power: NDArray,
    narrow_uv2: NDArray,
    limits_uv: NDArray,
    alive: NDArray[np.bool_],
) -> NDArray:
    """Eyes move many channels together, in bursts. A loose electrode swings most of the time, and mostly alone."""
    length = round(0.1 * rate_hz)  # a mean over this long holds little alpha, and little mains
    slow = np.einsum("cbt->cb", blocks(level, length)) / length
    slow_uv = swing_uv(slow)
    fast_uv2 = power[:, _band(frequencies, 4, 95)].sum(axis=1) - 1.2 * narrow_uv2
    fast_uv2 -= 0.45 * power[:, _band(frequencies, *ALPHA_HZ)].sum(axis=1)
    size_uv = np.sqrt(np.maximum(slow_uv**2 - 0.01 * narrow_uv2, fast_uv2).clip(0))
    lone_uv = max(LONE_LOOSE_UV, 3 * _typical(slow_uv, alive))
    suspects = np.flatnonzero(slow_uv > lone_uv / 2)
    shapes = slow / (np.linalg.norm(slow, axis=1, keepdims=True) + 1e-9)
    likeness = np.abs(np.einsum("st,ct->sc", shapes[suspects], shapes))
    lone = suspects[(likeness > 0.7).sum(axis=1) == 1]
    scores = size_uv / limits_uv
    scores[lone] = np.maximum(scores[lone], np.minimum(slow_uv, size_uv)[lone] / lone_uv)
    return scores


def _faint(rms_uv: NDArray, alive: NDArray[np.bool_]) -> NDArray:
    return np.clip(_typical(rms_uv, alive) / 10, FAINT_UV, 2 * FAINT_UV) / (rms_uv + 1e-9)


def _bridges(spectrum: NDArray, alive: NDArray[np.bool_]) -> tuple[NDArray, NDArray[np.intp]]:
    """A channel's twin differs from it by very little, in microvolts and beside its own size."""
    step = max(spectrum.shape[1] // 36, 1)  # a sample of the bins tells as much
    parts = np.hstack([np.real(spectrum[:, ::step]), np.imag(spectrum[:, ::step])]).astype(np.float64)
    products = step * np.einsum("if,jf->ij", parts, parts)  # BLAS would wake its threads twice a second
    own = np.diag(products)
    distances = own[:, None] + own - 2 * products
    distances[:, ~alive] = np.inf
    np.fill_diagonal(distances, np.inf)
    allowed = np.minimum(BRIDGE_UV**2, 0.02 * own)
    return np.sqrt(allowed / distances.min(axis=1).clip(1e-9)), distances.argmin(axis=1)


def _muscle(frequencies: NDArray, power: NDArray, alive: NDArray[np.bool_]) -> NDArray:
    """Muscle is broad, so its measure is the median from 35 to 95 Hz, which lines do not move."""
    band = power[:, _band(frequencies, 35, 95)]
    if not band.size:
        return np.zeros(len(power))
    density = middle(band) / np.log(2) / frequencies[1]
    return np.sqrt(density / np.clip(10 * _typical(density, alive), MUSCLE_UV2_PER_HZ / 6, MUSCLE_UV2_PER_HZ))
