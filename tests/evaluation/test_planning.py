"""Subsets, paired differences, the group's zero-shot test, and the numbers that a study would need."""

import numpy as np
import pytest
from scipy import stats

from dreamwalking.controls.closed_set import ClosedSet
from dreamwalking.controls.design import design_of
from dreamwalking.controls.scores import Score
from dreamwalking.evaluation.decoders import paired
from dreamwalking.evaluation.group import zero_shot_effect, zero_shot_verdict
from dreamwalking.evaluation.stats.power import people_needed, trials_needed

RANDOM = np.random.default_rng(0)


def test_the_trials_needed_give_the_power_that_is_promised():
    null = RANDOM.binomial(100, 0.25, 1000) / 100
    score = ClosedSet.model_construct(
        accuracy=0.35, low=0.24, chance=0.25, null_mean=0.25, null=null, trials=100, concepts="abcd"
    )
    needed = trials_needed(score)
    assert stats.binom.sf(stats.binom.isf(0.01, needed.as_seen, 0.25), needed.as_seen, 0.35) == pytest.approx(
        0.8, abs=0.05
    )
    assert needed.at_least is None


def test_the_people_needed_give_the_power_that_is_promised():
    needed = people_needed(0.05, 0.02, 0.08)
    for count, effect in ((needed.as_seen, 0.05), (needed.at_least, 0.02)):
        p = stats.ttest_1samp(RANDOM.normal(effect, 0.08, (4000, count)), 0, axis=1, alternative="greater").pvalue
        assert (p <= 0.01).mean() == pytest.approx(0.81, abs=0.03)
    assert people_needed(-0.01, -0.05, 0.08).as_seen is None


def test_a_paired_difference_agrees_with_mcnemars_test():
    concepts = tuple(np.concatenate([RANDOM.permutation(list("abcd")) for _ in range(30)]))
    design = design_of(concepts, np.zeros(120, int), np.arange(120) // 4)
    difference = paired("x", "y", RANDOM.permutation(np.repeat([1.0, -1, 0], [20, 8, 92])), design)
    assert (difference.mean, difference.p) == pytest.approx((0.1, stats.binomtest(20, 28).pvalue), abs=0.006)
    assert difference.high - 0.1 == pytest.approx(1.96 * np.sqrt(28 - 12**2 / 120) / 120, rel=0.03)


@pytest.mark.parametrize(("shared", "verdict"), [(0.0, "extends"), (0.05, "no-evidence")])
def test_a_likeness_that_everyone_shares_by_luck_is_no_zero_shot_decoding(shared, verdict):
    """Everyone scores 55%. With `shared`, another deal of the vectors would often favour them all as much."""
    luck = RANDOM.normal(0, shared, 1000)
    scores = [Score.of(np.r_[0.55 + k / 1e3, 0.5 + luck + RANDOM.normal(0, 0.03, 1000)], (0, 1), 0.5) for k in range(8)]
    assert zero_shot_verdict(zero_shot_effect(scores), "signal") == verdict
    assert zero_shot_verdict(zero_shot_effect(scores), "confounded") == "no-evidence"
