import numpy as np
import pytest

from dreamwalking.base.vectors import unit
from dreamwalking.retrieval.threshold import FALSE_SOLID_COST, best_threshold, derive_thresholds


def test_no_other_threshold_costs_less():
    random = np.random.default_rng(0)
    same, different = random.normal(0.5, 0.2, 300), random.normal(0, 0.1, 3000)

    def cost(threshold):
        return np.mean(same < threshold) + FALSE_SOLID_COST * np.mean(different >= threshold)

    assert cost(best_threshold(same, different)) <= min(map(cost, np.linspace(-1, 1, 1000)))


def test_well_separated_concepts_get_the_middle_of_the_gap():
    assert best_threshold(np.array([0.8, 0.9]), np.array([0.0, 0.2])) == pytest.approx(0.5)


def test_one_concept_alone_gets_a_default():
    assert 0 < derive_thresholds(unit(np.array([[1.0, 0.1], [1.0, 0.2]])), np.array([2])).picture < 0.9


def test_few_wrong_photos_pass_the_stored_threshold(photos):
    vectors = np.stack([photos.vector(photo) for photo in range(760)]).reshape(152, 5, -1)
    passes = vectors[:, 3] @ vectors[:, 4].T >= photos.same_picture_threshold
    assert np.diag(passes).mean() > 0.5 and passes[~np.eye(152, dtype=bool)].mean() < 0.015


def test_two_unlike_concepts_do_not_set_a_threshold_that_chance_would_pass(photos):
    rows = [photos.ids.index(concept) for concept in ("n02084071", "n07739125")]
    vectors = np.stack([photos.vector(photo) for row in rows for photo in photos.photos_of(photos.ids[row])])
    thresholds = derive_thresholds(vectors, np.array([5, 5]))
    unrelated = vectors @ unit(np.delete(photos.cls, rows, axis=0)).T
    assert np.mean(unrelated >= thresholds.picture) < 0.05
