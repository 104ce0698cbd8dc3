"""A cap's spectrum, and what putting the headset on has changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..channels.faults import ALPHA_HZ, Measures
from .verdicts import ChannelQuality

HIGHEST_HZ = 250
NEW_LINE_DB, NEW_LINE_UV = 8.0, 0.7
NOISIER_DB = 6.0
BANDS_HZ = ((1, 4), (15, 30), (35, 95))
"""Theta and alpha are left out: they change with the eyes and the mind."""
NOTHING = "The headset adds no line, no noise and no fault."


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Some seconds of a cap."""

    spectrum_db: NDArray
    channels: Sequence[ChannelQuality]


def decibels(measures: Measures, rate_hz: float) -> NDArray:
    """Return (n_channels, n_hertz): decibels over 1 µV²/Hz at 1 Hz, 2 Hz and so on."""
    edges_hz = np.arange(0.5, min(rate_hz // 2, HIGHEST_HZ + 1))
    edges = np.searchsorted(measures.frequencies_hz, edges_hz)
    power_uv2 = np.add.reduceat(measures.power_uv2[:, : edges[-1]], edges[:-1], axis=1)
    return 10 * np.log10(power_uv2.clip(1e-6) / (np.diff(edges) * measures.frequencies_hz[1]))


def changes(off: Snapshot, on: Snapshot) -> list[str]:
    """Say in sentences what is worse with the headset on."""
    names = np.array([channel.name for channel in on.channels])
    working = np.array([channel.problem not in ("flat", "frozen", "railed", "faint") for channel in off.channels])
    rise_db = np.where(working[:, None], on.spectrum_db - off.spectrum_db, 0)
    sentences = _new_lines(rise_db, on.spectrum_db, names)
    for low_hz, high_hz in BANDS_HZ:
        band_db = np.median(rise_db[:, low_hz - 1 : high_hz], axis=1)
        # Blinks alone can double the slowest waves.
        if (noisier := band_db > NOISIER_DB * (2 if high_hz < ALPHA_HZ[0] else 1)).any():
            sentences.append(
                f"From {low_hz} to {min(high_hz, rise_db.shape[1])} Hz, up to {10 ** (band_db.max() / 20):.0f} times "
                f"the amplitude on {few(names[noisier])}."
            )
    turned: dict[str, list[str]] = {}
    for before, after in zip(off.channels, on.channels, strict=True):
        if after.problem and after.problem != before.problem:
            turned.setdefault(after.problem, []).append(after.name)
    return sentences + [f"Newly marked {problem}: {few(group)}." for problem, group in turned.items()] or [NOTHING]


def few(names: Sequence[str] | NDArray[np.str_]) -> str:
    """List the first of (n_names,), and count the rest."""
    return ", ".join(names[:6]) + f" and {len(names) - 6} more" * (len(names) > 6)


def _new_lines(rise_db: NDArray, on_db: NDArray, names: NDArray[np.str_]) -> list[str]:
    padded = np.pad(rise_db, ((0, 0), (3, 3)), "reflect")
    beside_db = np.maximum(np.minimum(padded[:, :-6], padded[:, 1:-5]), np.minimum(padded[:, 5:-1], padded[:, 6:]))
    hertz = np.arange(1, rise_db.shape[1] + 1)
    new = (rise_db - beside_db.clip(0) > NEW_LINE_DB) & (hertz > ALPHA_HZ[1])
    added_uv2 = np.where(new, 10 ** (on_db / 10) * (1 - 10 ** (-rise_db / 10)), 0)
    bins = np.flatnonzero(added_uv2.max(axis=0) > NEW_LINE_UV**2)
    sentences = []
    for line in filter(len, np.split(bins, np.flatnonzero(np.diff(bins) > 1) + 1)):
        sizes_uv = np.sqrt(added_uv2[:, line].sum(axis=1))
        worst_first = np.argsort(-sizes_uv)[: np.count_nonzero(sizes_uv > NEW_LINE_UV)]
        sentences.append(
            f"A line at {hertz[line[added_uv2[:, line].sum(axis=0).argmax()]]} Hz, of up to {sizes_uv.max():.0f} µV "
            f"rms, on {few(names[worst_first])}."
        )
    return sentences
