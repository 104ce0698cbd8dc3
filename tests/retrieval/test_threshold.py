import numpy as np
import pytest

from dreamwalking.retrieval.threshold import FALSE_SOLID_COST, against_means, best_threshold, derive_thresholds, unit


def test_a_photo_is_left_out_of_its_own_mean():
    vectors = np.eye(6, dtype=np.float32)
    counts = np.array([3, 1, 2])
    means = np.stack([group.mean(axis=0) for group in np.split(vectors, [3, 4])])
    same, different = against_means(vectors, means, counts)
    assert (len(same), len(different)) == (5, 10)
    np.testing.assert_allclose(same, 0, atol=1e-6)


def test_no_other_threshold_costs_less():
    random = np.random.default_rng(0)
    same, different = random.normal(0.5, 0.2, 300), random.normal(0, 0.1, 3000)

    def cost(threshold):
        return np.mean(same < threshold) + FALSE_SOLID_COST * np.mean(different >= threshold)

    assert cost(best_threshold(same, different)) <= min(map(cost, np.linspace(-1, 1, 1000)))


def test_well_separated_concepts_get_the_middle_of_the_gap():
    assert best_threshold(np.array([0.8, 0.9]), np.array([0.0, 0.2])) == pytest.approx(0.5)


def test_one_concept_alone_gets_a_default_and_claims_no_rates():
    vectors = unit(np.array([[1.0, 0.1], [1.0, 0.2]]))
    thresholds = derive_thresholds(vectors, vectors.mean(axis=0, keepdims=True), np.array([2]))
    assert 0 < thresholds.mean < 0.9
    assert thresholds.false_solid is None


def test_in_the_starter_only_the_spoken_thing_turns_solid(starter):
    vectors = np.stack([starter.vector(photo) for photo in range(starter.photo_count)])
    solid = vectors @ unit(starter.cls).T >= starter.same_concept_threshold
    np.testing.assert_array_equal(solid, np.eye(len(vectors), dtype=bool))


def test_the_stored_error_rates_of_the_photos_are_true(photos):
    vectors = np.stack([photos.vector(photo) for photo in range(760)]).reshape(152, 5, -1)
    others = unit(vectors.sum(axis=1, keepdims=True) - vectors)
    dissolved = np.sum(vectors * others, axis=-1) < photos.same_concept_threshold
    solid = (vectors @ unit(photos.cls).T >= photos.same_concept_threshold).mean(axis=1)[~np.eye(152, dtype=bool)]
    stored = photos.manifest.thresholds
    assert (dissolved.mean(), solid.mean()) == pytest.approx((stored.false_dissolve, stored.false_solid), abs=3e-3)
    assert dissolved.mean() < 0.25 and solid.mean() < 0.01


def test_two_unlike_concepts_do_not_set_a_threshold_that_chance_would_pass(photos):
    rows = [photos.ids.index(concept) for concept in ("n02084071", "n07739125")]
    vectors = np.stack([photos.vector(photo) for row in rows for photo in photos.photos_of(photos.ids[row])])
    thresholds = derive_thresholds(vectors, photos.cls[rows], np.array([5, 5]))
    unrelated = vectors @ unit(np.delete(photos.cls, rows, axis=0)).T
    assert np.mean(unrelated >= min(thresholds.mean, thresholds.picture)) < 0.05
