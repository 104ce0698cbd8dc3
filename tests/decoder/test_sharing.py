from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

from dreamwalking.decoder.data import ConceptSpace
from dreamwalking.decoder.fitting.gains import USUAL_GAINS, fit_gains
from dreamwalking.decoder.sharing import Sharing

BRANCHES = [(f"broad {row // 20}", f"narrow {row // 10}") for row in range(60)]
EVEN = Sharing.of(BRANCHES, 60)
ANCHORS = np.arange(0, 60, 6)
UNTRIED = ~np.isin(np.arange(60), ANCHORS)


def test_sharing_moves_evidence_only_among_concepts_without_trials():
    logits = np.random.default_rng(0).normal(size=60) + (np.arange(60) < 20)
    np.testing.assert_allclose(replace(EVEN, untried=UNTRIED).shared(logits), logits)
    shared = replace(EVEN, untried=UNTRIED, gains=USUAL_GAINS).shared(logits)
    assert shared[ANCHORS].tolist() == logits[ANCHORS].tolist()
    assert logsumexp(shared[UNTRIED]) == pytest.approx(logsumexp(logits[UNTRIED]))
    assert logsumexp(shared[:20]) > logsumexp(logits[:20]) + 0.2


def test_words_take_their_concepts_out_of_the_sharing_and_lower_its_gains():
    after = replace(EVEN, untried=UNTRIED, gains=USUAL_GAINS).after(np.r_[ANCHORS, 1:6, 60], 61)
    assert after.untried.sum() == 45
    assert 1 < after.gains[0] < USUAL_GAINS[0]
    assert np.isfinite(after.shared(np.linspace(-2000, 0, 61))).all()


@pytest.mark.parametrize(("follows_kinds", "low", "high"), [(True, 0.9, 2), (False, 0, 0.4)])
def test_kinds_are_trusted_as_far_as_held_out_anchors_bear_them_out(follows_kinds, low, high):
    rows, rng = ANCHORS.repeat(12), np.random.default_rng(0)
    looks_like = rows if follows_kinds else (rows + rng.integers(60, size=10).repeat(12)) % 60

    def score_others(chosen, _space, places):
        assert not set(places[chosen]) & set(places[~chosen])
        return 2.0 * (np.arange(60) // 20 == looks_like[~chosen, None] // 20)

    space = ConceptSpace.unrelated([str(row) for row in range(60)])
    assert low < fit_gains(EVEN, score_others, rows, space).gains[0] / USUAL_GAINS[0] < high
