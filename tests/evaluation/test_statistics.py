"""The maths, against independent implementations and against known values."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import brier_score_loss, roc_auc_score

from dreamwalking.base.intervals import binomial_interval
from dreamwalking.base.vectors import unit
from dreamwalking.controls.classifier import held_out_logits
from dreamwalking.controls.closed_set import Classification, category_alone
from dreamwalking.controls.design import design_of
from dreamwalking.controls.features import centred
from dreamwalking.controls.scores import p_value, shuffles
from dreamwalking.evaluation.claims import score_claims
from dreamwalking.evaluation.live import reliability
from dreamwalking.evaluation.stats.retrieval import CatalogueSearch, effective_rank, kept_share
from dreamwalking.evaluation.stats.ridge import HeldOutRidge
from dreamwalking.evaluation.stats.zero_shot import leave_pair_out, zero_shot
from dreamwalking.session.engine.events import DecidedClaim


def design_for(runs):
    recordings = np.repeat(np.arange(len(runs)), [len(run) for run in runs])
    return design_of(tuple(f"{label:03}" for run in runs for label in run), recordings, np.arange(len(recordings)))


def interleaved(concepts, runs=5, repeats=2):
    rng = np.random.default_rng(0)
    return design_for([rng.permutation(np.tile(np.arange(concepts), repeats)) for _ in range(runs)])


def test_leave_pair_out_equals_a_refit_for_every_pair_and_shuffle():
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(33) % 5)
    features, vectors = rng.standard_normal((33, 50)) + 3, unit(rng.standard_normal((5, 16)))
    ridge, pairs, deals = (
        HeldOutRidge(features, 7.0),
        np.array(list(combinations(range(5), 2))),
        shuffles(labels[:5] * 0, 2),
    )
    scores = leave_pair_out(ridge, labels, pairs, vectors @ vectors.T, deals)
    for column, dealt in enumerate(vectors[deals]):
        for row, (a, b) in enumerate(pairs):
            held = np.isin(labels, (a, b))
            predicted = Ridge(7.0).fit(features[~held], dealt[labels[~held]]).predict(features[held])
            np.testing.assert_allclose(ridge.blend(np.flatnonzero(held)) @ dealt[labels], predicted, atol=1e-10)
            margins = unit(predicted) @ (dealt[a] - dealt[b])
            own = labels[held] == a
            assert scores[0, row, column] == pytest.approx((np.mean(margins[own] > 0) + np.mean(margins[~own] < 0)) / 2)


def test_on_noise_leave_one_out_is_far_below_chance_and_leave_pair_out_is_not():
    rng, design = np.random.default_rng(0), interleaved(10)
    result = zero_shot(HeldOutRidge(rng.standard_normal((100, 200))), design, unit(rng.standard_normal((10, 384))))
    assert result.leave_one_out.null_mean < 0.25
    assert result.null_mean == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("geometry_matters", [True, False])
def test_zero_shot_needs_the_geometry_and_not_just_concepts_that_differ(geometry_matters):
    rng, design = np.random.default_rng(1), interleaved(12)
    vectors = unit(rng.standard_normal((60, 4)))
    means = (vectors[:12] if geometry_matters else vectors[12:24]) @ rng.standard_normal((4, 30))
    ridge = HeldOutRidge(means[design.labels] + 0.5 * rng.standard_normal((120, 30)))
    search = CatalogueSearch(ridge, design, vectors, np.arange(12))
    assert (zero_shot(ridge, design, vectors[:12]).p <= 0.01) == geometry_matters
    assert (search.unseen().median.p <= 0.01) == geometry_matters


def test_a_decoder_of_category_alone_depends_on_the_eeg_between_categories_but_not_within():
    rng, design, categories = np.random.default_rng(0), interleaved(6, repeats=4), np.arange(6) // 2
    features = 3 * np.eye(3, 12)[categories[design.labels]] + rng.standard_normal((120, 12))
    vectors = unit(3 * np.eye(3, 40)[categories] + 0.3 * rng.standard_normal((6, 40)))
    search = CatalogueSearch(HeldOutRidge(features), design, vectors, np.arange(6))
    between, within = search.dependence(), search.dependence(categories)
    assert between.p <= 0.001 < 0.05 < within.p
    assert between.normalised > 0.8 > 0.1 > within.normalised
    split = Classification(dict.fromkeys(range(5), features[:, None]), design, 200).categories(categories)
    assert split.across.p <= 0.01 < 0.05 < split.within.p
    assert split.pairwise == pytest.approx(split.category_alone, abs=0.03)


def test_no_label_of_a_held_out_fold_reaches_its_logits():
    design = interleaved(4)
    changed = np.where(design.folds == 2, (design.labels + 1) % 4, design.labels)
    features = dict.fromkeys(range(5), np.random.default_rng(0).standard_normal((40, 3, 5)))
    ((_, (before, after)),) = held_out_logits(features, design.folds, np.array([design.labels, changed]))
    np.testing.assert_allclose(before[:, design.folds == 2], after[:, design.folds == 2], atol=1e-5)
    assert not np.allclose(before, after, atol=1e-3)


@pytest.mark.parametrize("streak", [1, 4])
def test_p_is_uniform_under_drift_that_differs_by_recording(streak):
    rng, ps = np.random.default_rng(0), []
    for _ in range(40):
        design = design_for([np.repeat(rng.permutation([0, 0, 1, 2] * (6 // streak + 1)), streak) for _ in range(3)])
        features = centred(rng.standard_normal((len(design.labels), 2, 6)).cumsum(axis=0), design.stretches)
        ps.append(Classification(dict.fromkeys(design.folds, features), design, 99).closed_set().p)
    assert np.sum(np.array(ps) <= 0.05) <= 5
    assert 0.38 < np.mean(ps) < 0.7


def test_p_is_uniform_for_balanced_blocks_in_one_recording():
    rng, ps, blocks = np.random.default_rng(0), [], np.arange(60) // 10
    for _ in range(40):
        design = design_of(tuple(np.hstack([rng.permutation(10) for _ in range(6)]).astype(str)), 0 * blocks, blocks)
        features = centred(rng.standard_normal((60, 2, 6)).cumsum(axis=0), design.stretches)
        assert all(len(set(design.folds[blocks == block])) == 1 for block in range(6))
        ps.append(Classification(dict.fromkeys(design.folds, features), design, 99).closed_set().p)
    assert np.sum(np.array(ps) <= 0.05) <= 5
    assert 0.38 < np.mean(ps) < 0.7


def test_a_shuffle_keeps_streaks_whole_and_labels_in_their_stretch():
    design = design_for([np.repeat([0, 1, 0, 1, 2, 0], 5), np.repeat([3, 4, 3, 4], 6)])
    for labels in design.labellings(20):
        assert (labels == labels[design.first_trials][design.episodes]).all()
        assert (set(labels[:30]), set(labels[30:])) == ({0, 1, 2}, {3, 4})


def test_p_counts_ties_and_is_never_zero():
    assert (p_value(np.array([1.0, 0, 0, 0])), p_value(np.array([0.3, 0.1 + 0.2, 0.3, 0.3]))) == (0.25, 1)


def test_the_interval_is_wilsons_and_takes_effective_counts():
    assert binomial_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe 1998, Table II
    assert binomial_interval(0.3, 0.3) == pytest.approx((0.2065, 1), abs=1e-4)


@pytest.mark.parametrize(("share", "expected"), [(1 / 2, 0.75), (1 / 5, 0.9), (1 / 10, 0.95), (5 / 17, 0.853)])
def test_category_alone_gives_the_reviews_worked_values(share, expected):
    assert category_alone(share, across=1) == pytest.approx(expected, abs=5e-4)


def test_collapse_counts_axes_and_what_lies_outside_them():
    training = np.vstack([np.eye(3, 5), -np.eye(3, 5)])
    assert effective_rank(training) == pytest.approx(3)
    assert kept_share(np.array([[3.0, 0, 0, 0, 1]]), training) == (3, pytest.approx(0.9))


def test_reliability_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    confidences = rng.random(200).round(1)
    right = rng.random(200) < confidences
    result = reliability(confidences, right)
    assert (result.auc, result.brier) == pytest.approx(
        (roc_auc_score(right, confidences), brier_score_loss(right, confidences))
    )
    assert sum(each.trials for each in result.bins) == 200
    assert result.p <= 0.001


def test_claims_are_scored_against_their_own_base_rates_and_a_habit_gains_nothing():
    dog, cat, cup = "n02084071", "n02121620", "n03147509"
    animal = DecidedClaim(name="", probability=0.7, chance=0.2, coherence=0.6, example=dog, roots=("n00015388",))
    orders = shuffles(np.zeros(40, np.intp))
    varied = score_claims([animal, None, None, None, None] * 8, (cat, cup), np.tile([0, 1, 1, 1, 1], 8)[orders])
    assert (varied.claims, varied.accuracy, varied.chance, varied.probability) == pytest.approx((8, 1, 0.2, 0.7))
    assert varied.gain == pytest.approx(0.8 * 8 / 40, abs=0.005) and varied.p < 0.01
    habit = score_claims([animal] * 40, (cat, dog), np.tile([0, 1], 20)[orders])
    assert (habit.accuracy, habit.gain, habit.p) == (1, 0, 1)
    assert score_claims([None] * 40, (cat, dog), np.tile([0, 1], 20)[orders]) is None
