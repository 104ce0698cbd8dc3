"""How many trials, or people, it would take to find an effect of the size that was seen."""

from math import ceil, sqrt

import numpy as np
from scipy import stats

from ...controls.checks import SIGNAL_P
from ...controls.closed_set import ClosedSet
from ...controls.design import FEWEST_A_CONCEPT, FEWEST_TRIALS
from ...controls.scores import Finding

POWER = 0.8
FEWEST_PEOPLE = 7
"""With fewer, flipping signs cannot reach p <= 0.01 however strong the signal."""
MOST = 5000


class Needed(Finding):
    """For a power of 80% at p <= 0.01. None where the effect is too small for any practical number, or is none."""

    unit: str
    as_seen: int | None
    at_least: int | None
    """For an effect at the low end of its 95% interval."""

    def __str__(self) -> str:
        if self.as_seen is None:
            return f"No practical number of {self.unit} would find an effect of the size seen."
        cautious = f"and one at the low end of its interval {self.at_least}" if self.at_least else None
        return (
            f"For a power of {POWER:.0%} at p <= {SIGNAL_P}, an effect of the size seen needs about {self.as_seen} "
            f"{self.unit}, {cautious or 'but its interval also allows next to none'}."
        )


def trials_needed(score: ClosedSet) -> Needed:
    """A normal approximation, which takes the accuracy to stay as it is. A fit to fewer trials would score less."""
    chance, fewest = max(score.chance, score.null_mean), max(FEWEST_TRIALS, FEWEST_A_CONCEPT * len(score.concepts))
    # Cross-validation and streaks make accuracy vary more than independent trials would, as the shuffles show.
    inflation = max(score.null.var() * score.trials / (chance * (1 - chance)), 1.0)

    def count(accuracy: float) -> int | None:
        spread = stats.norm.isf(SIGNAL_P) * sqrt(chance * (1 - chance))
        spread += stats.norm.ppf(POWER) * sqrt(max(accuracy * (1 - accuracy), 0))
        trials = ceil(inflation * (spread / max(accuracy - chance, 1e-9)) ** 2)
        return max(trials, fewest) if trials <= MOST else None

    return Needed(unit="trials", as_seen=count(score.accuracy), at_least=count(score.low))


def people_needed(mean: float, low: float, deviation: float) -> Needed:
    """By the one-sided t test, which flipping signs approaches. `deviation` is that between people."""

    def count(effect: float) -> int | None:
        people = np.arange(FEWEST_PEOPLE, MOST + 1)
        shift = np.minimum(effect / max(deviation, 1e-9) * np.sqrt(people), 20)
        enough = stats.nct.sf(stats.t.isf(SIGNAL_P, people - 1), people - 1, shift) >= POWER if effect > 0 else []
        return int(people[np.argmax(enough)]) if np.any(enough) else None

    return Needed(unit="people", as_seen=count(mean), at_least=count(low))
