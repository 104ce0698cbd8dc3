import numpy as np
import pytest
from scipy.signal import welch

from dreamwalking.simulator.brain import Brain
from dreamwalking.simulator.noise import Noise
from dreamwalking.tests.lab import CATALOGUE, CONCEPT


def spectrum(brain, channel):
    return welch(brain.take(256 * 120)[brain.channels.index(channel)], 256, nperseg=256)[1]


def test_the_eeg_has_a_falling_background_alpha_mains_and_blinks():
    brain = Brain(CATALOGUE, signal_uv=0)
    assert len(brain.channels) == 64
    central = spectrum(brain, "Cz")
    assert np.polyfit(np.log(np.arange(2, 40)), np.log(central[2:40]), 1)[0] == pytest.approx(-1, abs=0.3)
    assert central[50] > 2 * central[46]
    eyes_open = spectrum(brain, "O1")
    assert eyes_open[10] > 1.5 * eyes_open[6]
    assert brain.take(256 * 60)[brain.channels.index("Fpz")].max() > 90
    brain.eyes_closed = True
    assert spectrum(brain, "O1")[10] > 4 * eyes_open[10]


@pytest.mark.parametrize(("signal_uv", "differs"), [(0, False), (3, True)])
def test_what_is_imagined_shows_only_if_there_is_a_signal_and_only_while_it_lasts(signal_uv, differs):
    def record(word):
        brain = Brain(CATALOGUE, signal_uv)
        brain.imagine(CONCEPT[word], 1)
        return brain.take(512)

    dog, cup = record("dog"), record("cup")
    assert np.array_equal(dog[:, :256], cup[:, :256]) != differs
    assert np.array_equal(dog[:, 256:], cup[:, 256:])


def test_seeing_moves_the_rhythms_as_imagining_does_but_further_and_evokes_a_response_for_half_a_second():
    def trials(word, seen):
        brain, picture = Brain(CATALOGUE, 40, rate_hz=128), CATALOGUE.key(CATALOGUE.photos_of(CONCEPT[word])[0])
        for _ in range(60):
            brain.see(picture, 2) if seen else brain.imagine(CONCEPT[word], 2)
            yield brain.take(256)

    samples = np.array([[list(trials(word, seen)) for word in ("dog", "cup")] for seen in (False, True)])
    imagined, seen = np.diff(np.log(samples[..., 64:].var(axis=(2, 4))), axis=1)[:, 0]
    assert np.corrcoef(imagined, seen)[0, 1] > 0.9
    assert seen.std() > 1.2 * imagined.std()
    imagined, seen = np.diff(samples.mean(axis=2), axis=1)[:, 0]
    assert seen[:, :64].std() > 3 * max(seen[:, 64:].std(), imagined[:, :64].std())


def test_noise_has_unit_power_throughout_and_does_not_depend_on_how_it_is_taken():
    whole, pieces = (Noise(200, 100, lambda hz: 1 / (1 + hz), np.random.default_rng(0)) for _ in range(2))
    samples = whole.take(2000)
    assert np.array_equal(samples, np.hstack([pieces.take(count) for count in (1, 399, 400, 3, 1197)]))
    assert samples.reshape(200, 20, 100).var(axis=(0, 2)) == pytest.approx(np.ones(20), abs=0.15)
    assert np.abs(np.diff(samples)).mean(axis=0).max() < 1.25 * np.abs(np.diff(samples)).mean()  # no seams
