"""Tests in which the person is the unit."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from scipy import stats

from ..controls.checks import CONTROL_P, SIGNAL_P
from ..controls.scores import Finding, Score, p_value
from .decoders import Difference
from .stats.power import FEWEST_PEOPLE

GroupVerdict = Literal["signal", "no-signal", "confounded", "inconclusive", "too-few-people"]
ZeroShotVerdict = Literal["extends", "no-evidence", "not-tested"]


class Effect(Finding):
    """A mean over people, its t interval within what is possible, and a one-sided test that flips each one's sign."""

    people: int
    mean: float
    low: float
    high: float
    p: float

    def __str__(self) -> str:
        return (
            f"{100 * self.mean:+.1f} points (95% interval {100 * self.low:+.1f} to {100 * self.high:+.1f}; "
            f"{self.people} people; p = {self.p:.2g})"
        )


def group_verdict(above: Effect | None, controls: Mapping[str, Effect]) -> tuple[GroupVerdict, list[str]]:
    """Return the verdict, and the controls that stand in its way by the same rules as for one person."""
    if above is None or above.people < FEWEST_PEOPLE:
        return "too-few-people", []
    if above.p > SIGNAL_P:
        return "no-signal", []
    suspects = {name: effect for name, effect in controls.items() if name != "remainder"}
    if vetoes := [name for name, effect in suspects.items() if effect.p < CONTROL_P and effect.mean >= above.mean / 2]:
        return "confounded", vetoes
    if (left := controls.get("remainder")) and left.p > SIGNAL_P:
        return "confounded" if left.high < above.mean / 2 else "inconclusive", ["remainder"]
    return "signal", []


def zero_shot_effect(scores: Sequence[Score]) -> Effect | None:
    """People share their concepts, so a lucky likeness of pictures and EEG would be everyone's.

    So p is the larger of two: from flipping people's signs, and from dealing the vectors anew to all at once.
    """
    if (effect := above_chance(scores)) is None:
        return None
    dealt = np.mean([np.append(score.accuracy, score.null) for score in scores], axis=0)
    return effect.model_copy(update={"p": max(effect.p, p_value(dealt))})


def zero_shot_verdict(effect: Effect | None, verdict: GroupVerdict) -> ZeroShotVerdict:
    """An artefact can follow the pictures too, so the map counts only where the group has a signal."""
    if effect is None or effect.people < FEWEST_PEOPLE:
        return "not-tested"
    return "extends" if effect.p <= SIGNAL_P and verdict == "signal" else "no-evidence"


def mean_differences(people: Sequence[Sequence[Difference]]) -> tuple[Difference, ...]:
    """Take each person's differences between decoders."""
    found = []
    for first, second in dict.fromkeys((each.first, each.second) for person in people for each in person):
        means = [each.mean for person in people for each in person if (each.first, each.second) == (first, second)]
        if (better := effect_of(means)) and (worse := effect_of([-mean for mean in means])):
            interval, p = better.model_dump(include={"mean", "low", "high"}), min(2 * better.p, 2 * worse.p, 1)
            found.append(Difference(first=first, second=second, p=p, **interval))
    return tuple(found)


def above_chance(scores: Sequence[Score]) -> Effect | None:
    chance = sum(score.chance for score in scores) / max(len(scores), 1)
    return effect_of([score.accuracy - score.chance for score in scores], (-chance, 1 - chance))


def effect_of(differences: Sequence[float], possible: tuple[float, float] = (-1, 1)) -> Effect | None:
    if len(differences) < 2:
        return None
    values = np.array(differences)
    reach = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    test = stats.permutation_test(
        (values,), np.mean, permutation_type="samples", alternative="greater", n_resamples=2**16, rng=0
    )
    low, high = np.clip((values.mean() - reach, values.mean() + reach), *possible)
    return Effect(people=len(values), mean=values.mean(), low=low, high=high, p=float(test.pvalue))
