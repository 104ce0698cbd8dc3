import json
from types import SimpleNamespace

import mne
import numpy as np
import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.configs.settings import Settings
from dreamwalking.controls.design import design_of
from dreamwalking.controls.trials import Excerpt
from dreamwalking.evaluation.loading import EvaluationData
from dreamwalking.research.reading import FeatureChoice
from dreamwalking.research.time_course.time_course import Sliding, time_course
from dreamwalking.research.transfer.gain import shift_between
from dreamwalking.research.transfer.transfer import retention, transfer

WORDS = ["dog", "apple", "car", "hammer"]


def data_of(studio, files, reading):
    data = EvaluationData(Settings(), studio.vocabulary, window_for=reading.window_for, margin_s=Sliding().margin_s)
    data.add_paths(files)
    return data


def both_states(studio, folder, seen, imagined, words=WORDS):
    return [
        *studio.files(folder, studio.shuffled(WORDS, seed=1), "see", seed=1, **seen),
        *studio.files(folder, studio.shuffled(words, seed=2), "imagine", seed=2, **imagined),
    ]


def test_a_weaker_copy_of_the_viewing_code_transfers_in_part(cli, studio, tmp_path):
    files, report = both_states(studio, tmp_path, {"gain": 0.8}, {"gain": 0.15}), tmp_path / "transfer.html"
    result = json.loads(cli("transfer", *files, "--json", "--report", report).stdout)
    forward = result["see_to_imagine"]
    assert forward["across"]["p"] <= 0.01
    assert 0 < forward["retention"]["low"] < forward["retention"]["ratio"] < forward["retention"]["high"] < 1
    assert result["shift"]["favours"] != "altered-code"
    assert "A decoder of viewing decodes imagery" in report.read_text(encoding="utf-8")


def test_a_reversed_code_does_not_transfer(studio, tmp_path):
    reading = FeatureChoice("covariance")
    files = both_states(studio, tmp_path, {"gain": 0.6}, {"gain": -0.6})
    result = transfer(data_of(studio, files, reading), studio.catalogue, reading)
    for direction in (result.see_to_imagine, result.imagine_to_see):
        assert direction.within.accuracy > 0.8
        assert direction.across.p > 0.01
        assert direction.retention.high < 0.5
    assert result.shift.favours == "altered-code"


@pytest.mark.parametrize(
    ("family", "signal", "found"),
    [
        ("samples", {"evoked_uv": 25}, True),
        ("samples", {"gain": 0.4}, False),
        ("both", {"evoked_uv": 25}, True),
        ("both", {"gain": 0.4}, True),
    ],
)
def test_time_samples_read_the_evoked_response_and_not_the_rhythm(studio, tmp_path, family, signal, found):
    reading = FeatureChoice(family)
    data = data_of(studio, both_states(studio, tmp_path, signal, signal), reading)
    forward = transfer(data, studio.catalogue, reading).see_to_imagine
    assert (forward.across.p <= 0.01) == found
    assert (forward.retention is not None) == found


def test_the_retention_ratio_is_the_share_of_the_margin_over_chance():
    def score(accuracy, p=0.001):
        return SimpleNamespace(accuracy=accuracy, low=accuracy - 0.05, high=accuracy + 0.05, chance=0.5, p=p)

    assert retention(score(0.7), score(0.9)).ratio == pytest.approx(0.5)
    assert retention(score(0.7), score(0.6, p=0.2)) is None


@pytest.mark.parametrize(
    ("code", "favours"), [("gains", "shared-code"), ("new", "altered-code"), ("none", "undecided")]
)
def test_gain_only_against_refit_names_the_true_shift(code, favours):
    rng, designs, features = np.random.default_rng(0), [], []
    vectors, weights = rng.standard_normal((8, 20)), rng.standard_normal((8, 40))
    imagined = {"gains": 0.3 * weights * rng.random(40), "new": 0.3 * rng.standard_normal((8, 40)), "none": 0 * weights}
    for patterns in (weights, imagined[code]):
        labels = np.concatenate([rng.permutation(8) for _ in range(20)])
        designs.append(design_of(tuple(map(str, labels)), np.arange(160) // 32, np.arange(160)))
        values = patterns[labels] + rng.standard_normal((160, 40))
        features.append(values - values.mean(axis=0))
    assert shift_between(features[0], designs[0], features[1], designs[1], vectors).favours == favours


def test_what_cannot_transfer_is_refused_with_its_cause(studio, tmp_path):
    reading = FeatureChoice("covariance")
    files = both_states(studio, tmp_path, {}, {}, ["cat", "pear", "dog"])
    with pytest.raises(InputError, match="fewer than two concepts in common"):
        transfer(data_of(studio, files, reading), studio.catalogue, reading)
    with pytest.raises(InputError, match=r"no usable viewing trials.*viewing_blocks"):
        transfer(data_of(studio, files[3:], reading), studio.catalogue, reading)


def test_a_time_course_finds_each_signal_when_it_happens(studio, tmp_path):
    files = both_states(studio, tmp_path, {"evoked_uv": 25}, {"gain": 0.8, "during": (2, 3)})
    imagery, viewing = time_course(data_of(studio, files, FeatureChoice()), FeatureChoice(), Sliding()).curves
    for curve, (start_s, stop_s) in ((imagery, (2, 3)), (viewing, (0.2, 0.4))):
        found = [window for window in curve.windows if window.corrected_p <= 0.05]
        assert len(found) >= 3
        assert all(window.start_s < stop_s and window.stop_s > start_s for window in found)


def test_without_a_signal_the_command_finds_no_window(cli, studio, tmp_path):
    files = studio.files(tmp_path, studio.shuffled(WORDS), drift=0.5)
    shown = cli("time-course", *files, "--span", -3, 2, "--width", 1, "--step", 1, "--figures", tmp_path).stdout
    assert "No window of imagery beats shuffled labels, once all 5" in shown
    assert len((tmp_path / "simulated-imagine-time-course.csv").read_text().splitlines()) == 6


def test_time_samples_do_not_depend_on_the_rate_or_the_offset():
    def samples(rate_hz, offset_uv):
        wave = 10 * np.sin(2 * np.pi * 3 * (np.arange(-rate_hz, rate_hz) + 0.5) / rate_hz) + offset_uv
        trials = SimpleNamespace(task="see", excerpts=(Excerpt(wave[None].astype(np.float32), rate_hz, rate_hz),))
        return FeatureChoice().measure(trials).samples

    assert samples(1000, 5000) == pytest.approx(samples(200, 0), abs=0.2)


def test_noise_that_an_imagining_shares_with_its_own_picture_explains_nothing(studio, tmp_path):
    reading, files = FeatureChoice("covariance"), studio.files(tmp_path, studio.shuffled(WORDS, 5), "see", step_s=7)
    for path in files:
        raw = mne.io.read_raw(path, preload=True, verbose="error")
        seen = raw.annotations.copy()
        raw.annotations.append(seen.onset + 0.5, 4, [name.replace("see", "imagine") for name in seen.description])
        raw.save(path, overwrite=True, verbose="error")
    result = transfer(data_of(studio, files, reading), studio.catalogue, reading)
    assert result.shift.gain_only.low <= 0
    assert any("follows its own picture" in note for note in result.notes)
