"""A score with its chance level, its interval and its permutation test."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from ..base.intervals import binomial_interval

PERMUTATIONS = 1000
Z_95 = 1.959964

Floats = NDArray[np.floating]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Finding(BaseModel):
    """The base of every result. Its JSON holds all fields but the excluded ones, which are for the figures."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True, allow_inf_nan=False)


class Score(Finding):
    accuracy: float
    low: float
    high: float
    chance: float
    p: float
    null_mean: float
    """What shuffled labels score. Where this is not `chance`, it is the fair comparison."""
    null: np.ndarray = Field(exclude=True, repr=False)

    @classmethod
    def of(cls, values: Floats, interval: tuple[float, float], chance: float, **more: object) -> Self:
        """`values` (1 + n_shuffles,) is the score of the true labels, from 0 to 1, and then that of each shuffle."""
        fields = {"accuracy": values[0], "low": interval[0], "high": interval[1], "chance": chance}
        return cls.model_validate(
            fields | {"p": p_value(values), "null_mean": values[1:].mean(), "null": values[1:]} | more
        )

    def __str__(self) -> str:
        return (
            f"{self.accuracy:.1%} (95% interval {self.low:.0%} to {self.high:.0%}; chance {self.chance:.1%}; "
            f"p = {self.p:.2g})"
        )


def p_value(values: Floats) -> float:
    """Return the share of (1 + n_shuffles,) that reach the first, the true labels'. It counts itself, as do ties."""
    return float(np.mean(values >= values[0] - 1e-6 * max(1.0, abs(values[0]))))


def corrected_p(values: Floats) -> Floats:
    """Return a p for each column of (1 + n_shuffles, n_tests), against the best column of each shuffle."""
    standard = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)
    return np.mean(standard.max(axis=1)[:, None] >= standard[0] - 1e-6, axis=0)


def shuffles(strata: Ints, count: int = PERMUTATIONS) -> Ints:
    """Return (1 + count, n) orders that move no item out of its stratum. The first changes nothing."""
    rng = np.random.default_rng(0)
    orders = np.tile(np.arange(len(strata)), (1 + count, 1))
    for stratum in np.unique(strata):
        orders[1:, strata == stratum] = rng.permuted(orders[1:, strata == stratum], axis=1)
    return orders


def rotations(runs: Ints, count: int = PERMUTATIONS) -> Ints:
    """Return (1 + count, n) orders that turn and mirror each run. The first changes nothing.

    Where neighbours have alike labels and alike EEG, a free shuffle would make that coincidence look like signal.
    """
    random, orders = np.random.default_rng(0), np.tile(np.arange(len(runs)), (1 + count, 1))
    for run in np.unique(runs):
        rows = np.flatnonzero(runs == run)
        turns, ways = random.integers(len(rows), size=(count, 1)), random.choice((-1, 1), (count, 1))
        orders[1:, rows] = rows[(turns + ways * np.arange(len(rows))) % len(rows)]
    return orders


def wilson(share: float, count: float) -> tuple[float, float]:
    return binomial_interval(share * count, count)


def codes(*columns: NDArray) -> Ints:
    """Return (n_rows,) numbers from 0, one for each distinct row of these columns, in sorted order."""
    ranks = [np.unique(column, return_inverse=True)[1] for column in columns]
    return np.unique(np.column_stack(ranks), axis=0, return_inverse=True)[1].ravel()
