"""From whatever unit a source declares, or fails to declare, to microvolts."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_PREFIXES = {"": 1e6, "m": 1e3, "milli": 1e3, "u": 1.0, "μ": 1.0, "micro": 1.0, "n": 1e-3, "nano": 1e-3}


def unit_scale(unit: str) -> float | None:
    """Return the microvolts in one `unit`, such as `uV`, `microvolts` or `-6` (a power of ten). None if unknown."""
    unit = unit.strip().casefold()  # this also folds the micro sign into the Greek letter
    if re.fullmatch(r"0|-[369]", unit):
        return 10.0 ** (int(unit) + 6)
    volts = re.fullmatch(r"(.*?)[ -]?v(olts?)?", unit)
    return _PREFIXES.get(volts[1]) if volts else None


def factors_to_microvolts(raw: NDArray, scales: Sequence[float | None]) -> NDArray[np.float64]:
    """Return a factor for each row of `raw` (n_channels, n_times), given the scales of the declared units.

    Volts and microvolts are often undeclared or mixed up, and EEG tells them apart: from one sample to the next it
    moves by 0.1 to 100 microvolts, whatever its offset. A declared unit is overruled only on stronger evidence.
    """
    factors = np.array([scale or 1.0 for scale in scales])
    stride = raw.shape[1] // 512 + 1
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.abs(raw[:, 1::stride].astype(np.float64) - raw[:, :-1:stride])
    moved = np.isfinite(steps) & (steps > 0)
    if not (alive := moved.any(axis=1)).any():
        return factors
    step_uv = np.median((factors * steps.sum(axis=1, where=moved))[alive] / moved.sum(axis=1)[alive])
    if step_uv < (1e-3 if any(scales) else 1e-2):
        return factors * 1e6
    if step_uv > 5e4 and all(scale == 1e6 for scale in scales):
        return factors / 1e6
    return factors
