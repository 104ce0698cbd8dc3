from dataclasses import replace

import numpy as np
import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.decoder.anchors import choose_anchors
from dreamwalking.decoder.data import ConceptSpace, Trials
from dreamwalking.decoder.fitting.fit import fit, held_out_scores
from dreamwalking.decoder.fitting.held_out import block_folds
from dreamwalking.decoder.settings import DecoderSettings
from dreamwalking.decoder.tangent import Centre

SETTINGS, PLAIN = DecoderSettings(), DecoderSettings(recipe="plain")


def test_confidence_is_the_chance_of_being_right(person):
    places, confidences = person.results(person.model, person.test, person.anchors)
    hits, sure = places == 0, confidences > np.median(confidences)
    assert person.model.score.advice == "ready"
    assert person.model.score.low < hits.mean() < person.model.score.high
    assert confidences.mean() == pytest.approx(hits.mean(), abs=0.07)
    assert hits[sure].mean() > hits[~sure].mean() + 0.15


def test_concepts_without_trials_are_ranked_near_the_top_but_not_by_the_plain_recipe(person, space):
    others = person.trials(space.ids[6:], rounds=3)
    places, confidences = person.results(person.model, others)
    assert np.mean(places < 10) > 0.5
    assert confidences.mean() < 0.2
    plain = fit(person.calibration, space, PLAIN)
    places, confidences = person.results(plain, others)
    assert not np.any(places == 0) and confidences.mean() < 0.15
    places, confidences = person.results(plain, person.test, person.anchors)
    assert 0.4 < np.mean(places == 0) < person.accuracy(person.model, person.test)
    assert confidences.mean() == pytest.approx(np.mean(places == 0), abs=0.12)


def test_imagining_again_adds_accuracy_and_confidence(person):
    concepts = np.array(person.test.concepts)
    fours = [(c, four) for c in person.anchors for four in np.split(person.test.covariances[concepts == c], 10)]
    decodings = [(person.model.decode(four, person.anchors), concept) for concept, four in fours]
    accuracy = np.mean([person.model.ids[decoding.order[0]] == concept for decoding, concept in decodings])
    assert accuracy > person.accuracy(person.model, person.test) + 0.05
    assert np.mean([decoding.confidence for decoding, _ in decodings]) == pytest.approx(accuracy, abs=0.07)


def test_candidates_share_all_the_probability(person):
    decoding = person.model.decode(person.test.covariances[:1], ["c40", "c2", "c40"])
    assert sorted(decoding.order) == list(np.flatnonzero(decoding.probabilities)) == [2, 40]
    assert decoding.probabilities.sum() == pytest.approx(1) and decoding.confidence == decoding.probabilities.max()
    for candidates, message in (([], "no candidates"), (["unicorn"], "no concept 'unicorn'")):
        with pytest.raises(InputError, match=message):
            person.model.decode(person.test.covariances[:1], candidates)


def test_without_a_signal_every_set_of_candidates_stays_fog(new_person, space):
    person = new_person(strength=0).calibrated()
    assert person.model.score.advice == "no-signal"
    for count in (2, 10, 60):
        assert person.model.decode(person.covariances(["c0"] * 3), space.ids[:count]).confidence < 1.5 / count


def test_concepts_that_each_have_their_own_block_are_no_signal_however_distinct(person, space):
    blocked = replace(person.calibration, blocks=tuple(space.rows(person.calibration.concepts)))
    score = fit(blocked, space, SETTINGS).score
    assert score.advice == "no-signal" and "drift" in score.reason


@pytest.mark.parametrize("settings", [SETTINGS, PLAIN])
def test_a_held_out_trial_owes_nothing_to_its_own_label(person, space, settings):
    trials = person.calibration
    folds = block_folds(trials.days, trials.blocks)
    scrambled = replace(trials, concepts=tuple(np.where(folds == 0, np.roll(trials.concepts, 1), trials.concepts)))
    true, false = (held_out_scores(each, settings, folds, space)[folds == 0] for each in (trials, scrambled))
    assert np.mean(true.argmax(axis=1) == false.argmax(axis=1)) > 0.8
    assert np.mean(false.argmax(axis=1) == space.rows(scrambled.concepts)[folds == 0]) < 0.3


@pytest.mark.parametrize("bands_hz", [[(4, 7)], [(20, 24)], [(31, 44)], [(4, 7), (31, 44)]])
def test_the_persons_own_bands_are_found(new_person, bands_hz):
    person = new_person(bands_hz=bands_hz).calibrated()
    edges_hz = SETTINGS.band_edges_hz
    found = [(edges_hz[bank.start], edges_hz[bank.stop]) for bank in person.model.decoder.sources.banks]
    assert all(any(start < sum(band) / 2 < stop for start, stop in found) for band in bands_hz)
    assert person.accuracy(person.model, person.trials()) > 0.65


SPOILT = {
    "average reference": lambda samples: samples - samples.mean(axis=0),
    "flat channel": lambda samples: samples * (np.arange(16) != 3)[:, None],
    "bridged channels": lambda samples: samples[[0, *range(15)]],
    "volts": lambda samples: samples * 1e-6,
}


@pytest.mark.parametrize("fault", SPOILT)
@pytest.mark.parametrize("settings", [SETTINGS, PLAIN], ids=["default", "plain"])
def test_singular_or_tiny_covariances_decode(person, space, fault, settings):
    model = fit(person.trials(spoil=SPOILT[fault]), space, settings)
    assert person.accuracy(model, person.trials(spoil=SPOILT[fault])) > (0.65 if settings is SETTINGS else 0.4)


def test_the_reference_and_an_offset_change_no_decision(person):
    samples = person.epoch("c1")
    changes = (lambda _: samples, lambda _: samples - samples.mean(axis=0), lambda _: samples - samples[0] + 5000)
    first, *others = (person.model.decode(person.covariances([None], change)).probabilities for change in changes)
    np.testing.assert_allclose(others, [first, first], atol=1e-3)


def test_huge_artefacts_neither_spoil_a_calibration_nor_look_like_a_concept(person, space):
    def jolt(samples):
        samples[:, 200:260] += 500 * person.rng.normal(size=(16, 60))
        return samples

    trials = person.trials(spoil=lambda samples: jolt(samples) if person.rng.random() < 0.08 else samples)
    model = fit(trials, space, SETTINGS)
    assert person.accuracy(model, person.test) > person.accuracy(person.model, person.test) - 0.08
    for spoil in (jolt, np.zeros_like):
        assert person.results(model, person.trials(rounds=2, spoil=spoil), person.anchors)[1].max() < 0.35


@pytest.mark.parametrize("settings", [SETTINGS, PLAIN], ids=["default", "plain"])
def test_a_spike_of_volts_in_one_trial_does_not_stop_a_fit(person, space, settings):
    covariances, spike = person.calibration.covariances.copy(), 1e7 * person.rng.normal(size=16)
    covariances[5] += np.outer(spike, spike)
    assert (
        person.accuracy(fit(replace(person.calibration, covariances=covariances), space, settings), person.test) > 0.35
    )


def test_an_excluded_channel_is_never_read(person, space):
    model = fit(person.calibration, space, SETTINGS, excluded={"E3"})
    scale = np.where(np.arange(16) == 3, 1e4, 1).astype(np.float32)
    wild = replace(person.test, covariances=person.test.covariances * scale * scale[:, None])
    assert model.excluded == ("E3",)
    np.testing.assert_allclose(person.results(model, wild), person.results(model, person.test))
    assert person.accuracy(model, wild) > 0.65


def test_a_channel_that_is_often_dead_is_left_out_and_otherwise_its_trials_are(person, space):
    dead = (("E1",),) * 20 + (("E2",),) * 2 + ((),) * 38
    model = fit(replace(person.calibration, dead=dead), space, SETTINGS)
    assert model.excluded == ("E1",) and model.score.trials == 58


@pytest.mark.parametrize("rested", [True, False], ids=["from the chair", "from files"])
@pytest.mark.parametrize("referenced", [False, True], ids=["own reference", "average reference"])
def test_a_minute_of_rest_undoes_a_new_days_gains(person, space, rested, referenced):
    gains = np.exp(0.6 * person.rng.normal(size=(16, 1)))
    same = SPOILT["average reference"] if referenced else np.array

    def changed(samples):
        return same(gains * samples)

    rests = {"two": person.covariances([None] * 15, changed)}
    if rested:
        rests["one"] = person.covariances([None] * 15, same)
    model = fit(person.trials(spoil=same), space, SETTINGS, rests=rests, day="two")
    today, usual = person.trials(rounds=25, spoil=changed, day="two"), person.accuracy(person.model, person.test)

    def at_once(day):
        guesses = [replace(model, day=day).decode(epoch[None], model.anchors).order[0] for epoch in today.covariances]
        return np.mean(guesses == space.rows(today.concepts))

    assert at_once("one") < usual - 0.15
    assert at_once("two") > usual - 0.1


def test_trials_from_two_days_without_rest_are_fitted_together(person, space):
    gains = np.exp(0.6 * person.rng.normal(size=(16, 1)))
    second, later = (person.trials(rounds=rounds, spoil=lambda x: gains * x, day="two") for rounds in (4, 30))
    model = fit(Trials.join([person.calibration, second]), space, SETTINGS)
    assert model.day == "two"
    assert person.accuracy(model, later) > person.accuracy(person.model, person.test) - 0.1


@pytest.mark.parametrize(("channels", "rate_hz"), [(4, 4800), (256, 128)])
def test_small_and_large_caps_decode_two_concepts_from_a_single_run(new_person, space, channels, rate_hz):
    person = new_person(channels=channels, rate_hz=rate_hz, strength=2)
    trials = person.trials(("c0", "c1"), rounds=10)
    model = fit(replace(trials, blocks=(0,) * 20), space, SETTINGS)
    assert model.score.trials == 20
    assert person.accuracy(model, person.trials(("c0", "c1"))) >= 0.8


@pytest.mark.parametrize("settings", [SETTINGS, PLAIN], ids=["default", "plain"])
@pytest.mark.parametrize("concepts", ["0011", "0101", "01012345", "0000001111112"])
def test_a_handful_of_trials_is_never_called_ready(person, space, settings, concepts):
    count = len(concepts)
    few = replace(
        person.calibration.select(range(count)), concepts=tuple(f"c{c}" for c in concepts), blocks=(0,) * count
    )
    model = fit(few, space, settings)
    assert model.score.advice != "ready"
    assert model.decode(few.covariances[:1]).confidence < 0.2


def test_what_cannot_be_fitted_is_refused_with_the_cause(person, space):
    trials = person.calibration
    cases = [
        (trials.select([]), SETTINGS, {}, "two concepts"),
        (trials.select(range(6)), SETTINGS, {}, "two trials each"),
        (replace(trials, concepts=("c0",) * 60), SETTINGS, {}, "two concepts"),
        (replace(trials, covariances=trials.covariances * 0), SETTINGS, {}, "Fewer than two channels"),
        (replace(trials, covariances=trials.covariances * np.nan), SETTINGS, {}, "not finite"),
        (trials, DecoderSettings(band_edges_hz=(8, 13)), {}, "band_edges_hz"),
        (trials, SETTINGS, {"two": trials.covariances * 0}, "rest recorded on two"),
    ]
    for given, settings, rests, message in cases:
        with pytest.raises(InputError, match=message):
            fit(given, space, settings, rests=rests)


def test_another_catalogue_is_a_refit_of_the_same_trials(person):
    vectors = np.random.default_rng(0).normal(size=(3000, 20))
    model = fit(person.calibration, ConceptSpace(tuple(f"c{row}" for row in range(3000)), vectors, vectors), SETTINGS)
    assert model.decode(person.test.covariances[:1]).vector.shape == (20,)
    assert person.accuracy(model, person.test) == pytest.approx(person.accuracy(person.model, person.test), abs=0.04)
    assert person.results(model, person.test.select(range(20)))[1].max() < 0.1


def test_chosen_anchors_are_eligible_and_cover_every_kind(space):
    eligible = np.arange(60) >= 30
    rows = space.rows(choose_anchors(space, 6, eligible, seed=0))
    assert eligible[rows].all() and sorted(rows % 6) == list(range(6))
    assert len(set(choose_anchors(space, 30, eligible, seed=0))) == 30
    with pytest.raises(InputError, match="30 suitable"):
        choose_anchors(space, 31, eligible, seed=0)


def test_no_single_epoch_is_certain_and_a_day_without_trials_is_trusted_less(person):
    model, epochs = person.model, person.test.covariances
    sure = replace(model, sharpness=1000.0)
    once, thrice = (sure.decode(epochs[[0] * count], model.anchors).confidence for count in (1, 3))
    assert once == pytest.approx(0.96 + 0.04 / len(model.anchors)) and thrice > 0.999
    today, tomorrow = (
        np.mean([model.decode(epoch[None], model.anchors, Centre(day, 30)).confidence for epoch in epochs])
        for day in (model.day, "another")
    )
    assert 1 / len(model.anchors) < tomorrow < today - 0.02
