from dataclasses import replace

import numpy as np
import pytest

from dreamwalking.decoder.chain import Ridge, features_of
from dreamwalking.decoder.fitting.fit import fit
from dreamwalking.decoder.fitting.relevance import ridge_problem
from dreamwalking.decoder.learning.adapt import adapt
from dreamwalking.decoder.learning.lora import fit_adapter
from dreamwalking.decoder.model import Model
from dreamwalking.decoder.settings import AdaptationSettings, DecoderSettings
from dreamwalking.decoder.tangent import Centre

NEW = ("c6", "c7", "c8", "c9", "c10", "c11")


@pytest.fixture
def learn(person, space):
    def run(buffer, model=person.model, calibration=person.calibration, space=space, **settings):
        return adapt(model, calibration, [buffer], space, AdaptationSettings(**settings))

    return run


def test_new_concepts_are_learnt_from_the_eeg_and_the_anchors_are_kept(person, learn):
    words, later = person.trials(NEW, rounds=5), person.trials(NEW, rounds=20)
    adapted = learn(words, expect_repeats=False).model
    before, after = (np.mean(person.results(model, later)[0] == 0) for model in (person.model, adapted))
    assert after > before + 0.15
    assert person.accuracy(adapted, person.test) > person.accuracy(person.model, person.test) - 0.06


def test_the_adapter_reaches_the_balanced_ridge_solution_over_frozen_weights(person, space, learn):
    words = person.trials(NEW, rounds=3)
    ridge, frozen = learn(words).model.decoder.sources.ridge, person.model.decoder
    features, centre = [features_of(frozen.sources.banks, person.calibration.covariances)], Centre("one", 30)
    for epoch in words.covariances:
        found, centre = person.model.features(epoch[None], centre)
        features.append(frozen.split(found)[0])
    features, rows = np.vstack(features), space.rows(person.calibration.concepts + words.concepts)
    best = Ridge(np.linalg.lstsq(*ridge_problem(features, rows, space.directions[rows]))[0])
    assert np.array_equal(ridge.weights, frozen.sources.ridge.weights)
    assert ridge.down.shape[1] == len(ridge.up) == 16
    np.testing.assert_allclose(ridge.vectors(features), best.vectors(features), atol=1e-3)


def test_the_adapter_opens_directions_that_two_anchors_left_closed(person, space, learn):
    calibration = person.trials(("c0", "c1"), rounds=15)
    frozen = fit(calibration, space, DecoderSettings())
    adapted = learn(person.trials(NEW[2:], rounds=8), frozen, calibration).model
    assert frozen.decoder.sources.likelihood.readout.shape[1] == 1 < adapted.decoder.sources.likelihood.readout.shape[1]
    assert np.mean(person.results(adapted, person.trials(NEW[2:], rounds=20), NEW[2:])[0] == 0) > 0.7


@pytest.mark.parametrize("rank", [2, 9, 16])
def test_the_adapter_is_the_best_of_its_rank(rank):
    random = np.random.default_rng(0)
    inputs, targets = random.normal(size=(40, 9)) * random.uniform(0.1, 9, 9), random.normal(size=(40, 30))
    frozen = Ridge(random.normal(size=(9, 30)))
    # Reduced-rank regression, as the textbooks have it.
    free = np.linalg.lstsq(inputs, targets - inputs @ frozen.weights)[0]
    axes = np.linalg.svd(inputs @ free)[2][:rank]
    assert fit_adapter(frozen, inputs, targets, rank).merged == pytest.approx(frozen.weights + free @ axes.T @ axes)


def test_an_adapter_of_low_rank_leaves_every_feature_in_use(person, learn):
    words, later = person.trials(NEW, rounds=5), person.trials(NEW, rounds=20)
    narrow, wide = (learn(words, rank=rank, expect_repeats=False).model for rank in (3, 16))
    assert narrow.decoder.sources.ridge.down.shape == (16, 3)
    assert np.mean(person.results(narrow, later)[0] == 0) > np.mean(person.results(wide, later)[0] == 0) - 0.08


def test_words_establish_a_signal_that_a_short_calibration_left_in_doubt_but_not_one_in_noise(
    person, new_person, learn
):
    doubtful = replace(person.model, sharpness=0.3)
    assert learn(person.trials(rounds=3), doubtful).model.sharpness > 0.7
    unproven = replace(doubtful, score=replace(doubtful.score, advice="no-signal"))
    assert not learn(person.trials(rounds=3), unproven).accepted
    blank = new_person(strength=0).calibrated()
    assert "no signal" in learn(blank.trials(), blank.model, blank.calibration).reason


def test_repeated_words_come_to_be_expected_and_new_ones_do_not(person, space, learn):
    used, roaming = person.anchors + NEW, person.trials(space.ids[6:40], rounds=1)
    places, confidences = person.results(learn(person.trials(used, rounds=4)).model, person.trials(used))
    assert 0.3 < confidences.mean() < np.mean(places == 0) + 0.08
    update = learn(roaming)
    assert update.accepted and not update.model.log_prior.any()


def test_undoing_a_word_is_exact_and_the_adapter_survives_a_restart(person, learn, tmp_path):
    words = person.trials(NEW, rounds=4)
    before, heard, undone = (learn(words.select(range(count))).model for count in (23, 24, 23))
    assert before.identity == undone.identity != heard.identity != person.model.identity
    assert learn(words.select([])).model.identity == person.model.identity
    heard.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    assert loaded.identity == heard.identity
    np.testing.assert_allclose(person.results(loaded, words), person.results(heard, words))


def test_words_that_do_harm_are_not_kept(person, learn):
    words = person.trials()
    update = learn(replace(words, concepts=words.concepts[::-1]))
    assert not update.accepted and "anchors harder" in update.reason
    assert update.model.identity == person.model.identity


def test_a_word_outside_the_catalogue_is_learnt_from_its_truth_picture(person, space, learn):
    picture = np.random.default_rng(0).normal(size=(2, 48))
    wider = space.extended(["c3", "unicorn"], picture, picture)
    words = replace(person.trials(("c20",), rounds=8), concepts=("unicorn",) * 8)
    model = learn(words, space=wider).model
    assert model.ids == (*space.ids, "unicorn")
    assert model.decode(person.covariances(["c20"] * 4), ("unicorn", "c0", "c1", "c3")).order[0] == 60


def test_words_are_aligned_as_their_own_day_is(person, space, learn):
    words, gains = person.trials(NEW, rounds=4), np.linspace(0.3, 3, 16, dtype=np.float32)
    elsewhen = replace(words, covariances=words.covariances * gains * gains[:, None], days=("two",) * 24)
    model = replace(person.model, days=("one", "two"), alignments=np.array([np.eye(16), np.diag(1 / gains)]))
    ours, usual = (learn(buffer, model).model.decode(words.covariances[:1]) for buffer in (elsewhen, words))
    np.testing.assert_allclose(ours.probabilities, usual.probabilities, atol=1e-3)


def test_nothing_is_learnt_when_off_plain_without_signal_or_from_dead_channels(person, space, learn):
    words = person.trials(NEW, rounds=2)
    updates = {
        "switched off": learn(words, enabled=False),
        "baseline": learn(words, fit(person.calibration, space, DecoderSettings(recipe="plain"))),
        "no signal": learn(words, replace(person.model, sharpness=0.0)),
        "no words": learn(replace(words, dead=(("E1",),) * 12)),
    }
    for reason, update in updates.items():
        assert not update.accepted and reason in update.reason and update.model.log_prior is None
