"""From whatever unit a source declares, or fails to declare, to microvolts."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_PREFIXES = {"": 1e6, "m": 1e3, "milli": 1e3, "u": 1.0, "μ": 1.0, "micro": 1.0, "n": 1e-3, "nano": 1e-3}
SIZES_UV = (0.1, 2500.0)
"""What `size_uv` can be for EEG. Ordinary recordings give 3 to 60, so a thousand times more or less lies outside."""
WRONG_SIZE = "The signal cannot be EEG in these units"


def unit_scale(unit: str) -> float | None:
    """Return the microvolts in one `unit`, such as `uV`, `microvolts` or `-6` (a power of ten). None if unknown."""
    unit = unit.strip().casefold()  # this also folds the micro sign into the Greek letter
    if re.fullmatch(r"0|-[369]", unit):
        return 10.0 ** (int(unit) + 6)
    volts = re.fullmatch(r"(.*?)[ -]?v(olts?)?", unit)
    return _PREFIXES.get(volts[1]) if volts else None


def factors_to_microvolts(raw: NDArray, scales: Sequence[float | None], rows: list[int]) -> NDArray[np.float64]:
    """Return a factor for these `rows` of `raw` (n_channels, n_times), given the scales of the declared units.

    Volts and microvolts are often undeclared or mixed up, and EEG tells them apart: from one sample to the next it
    moves by 0.1 to 100 microvolts, whatever its offset. A declared unit is overruled only on stronger evidence.
    """
    factors = np.array([scale or 1.0 for scale in scales])
    stride = raw.shape[1] // 512 + 1
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.abs(raw[rows, 1::stride].astype(np.float64) - raw[rows, :-1:stride])
    moved = np.isfinite(steps) & (steps > 0)
    if not (alive := moved.any(axis=1)).any():
        return factors
    step_uv = np.median((factors * steps.sum(axis=1, where=moved))[alive] / moved.sum(axis=1)[alive])
    if step_uv < (1e-3 if any(scales) else 1e-2):
        return factors * 1e6
    if step_uv > 5e4 and all(scale == 1e6 for scale in scales):
        return factors / 1e6
    return factors


def size_uv(samples_uv: NDArray, rate_hz: float) -> float:
    """Return how far the typical channel of (n_channels, n_times) moves in 0.1 s, or NaN if most stand still.

    Offsets and slow drift hardly count over that time, and mains of 50 and of 60 Hz both come full circle.
    """
    lag, stride = max(1, round(0.1 * rate_hz)), samples_uv.shape[1] // 512 + 1
    with np.errstate(invalid="ignore", over="ignore"):
        moves = np.abs(samples_uv[:, lag::stride].astype(np.float64) - samples_uv[:, :-lag:stride])
    moved = np.isfinite(moves) & (moves > 0)
    rising, counts = np.sort(np.where(moved, moves, np.inf)), moved.sum(axis=1)
    rows = np.flatnonzero(counts)
    sizes = (rising[rows, (counts[rows] - 1) // 2] + rising[rows, counts[rows] // 2]) / 2  # each channel's median
    return float(np.median(sizes)) if 2 * len(sizes) > len(moves) else np.nan


def size_fault(samples_uv: NDArray, rate_hz: float) -> str | None:
    """Return a sentence about units if the samples (n_channels, n_times) have a size that EEG cannot have."""
    size = size_uv(samples_uv, rate_hz)
    # A pure test tone of 10 Hz also comes full circle, so the small are measured over another time as well.
    if size > SIZES_UV[1] or (size < SIZES_UV[0] and size_uv(samples_uv, rate_hz / 3) < SIZES_UV[0]):
        return (
            f"{WRONG_SIZE}: it moves by {size:,.{3 * (size < 1)}f} microvolts in 0.1 s, where EEG moves by 3 to 60. "
            'Set `unit` under [channels] in the settings to the true unit of its numbers: "V", "mV", "uV" or "nV". '
            "If the unit is right, check that the electrodes are on the head."
        )
    return None
