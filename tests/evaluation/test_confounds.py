"""Real EEG with no imagery in it, in designs that can pass for some; and real imagery, which must not be mistaken."""

import shutil

import mne
import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.controls.checks import TITLES
from dreamwalking.tests.evaluation.test_evaluate import PAIR, evaluate


@pytest.mark.parametrize(
    ("design", "control", "cause"),
    [
        ("cue", "cue_response", "response to the cue"),
        ("length", "length", "length depends on its concept"),
        ("carry-over", "carry_over", "previous trial"),
        ("neck", "muscle", "muscle activity"),
        ("eyes-hidden", "eyes", "movements of the eyes"),
    ],
)
def test_a_confound_is_named(confounds, tmp_path, design, control, cause):
    (config := tmp_path / "window.toml").write_text(f"decoder.window_s = [0, {1.5 if design == 'cue' else 4}]")
    result = evaluate(*confounds(design), "--config", config)
    assert (result["verdict"], result["controls"][control]["outcome"]) == ("confounded", "vetoes")
    assert cause in result["reasons"][0]
    assert list(result["controls"]) == list(TITLES)


def test_with_no_durations_a_trial_lasts_until_the_next_marker(confounds, tmp_path):
    for file in confounds("length"):
        raw = mne.io.read_raw(file, verbose="error")
        trials = raw.annotations
        names = [*trials.description, *["rest"] * len(trials)]
        raw.set_annotations(mne.Annotations([*trials.onset, *(trials.onset + trials.duration)], 0, names))
        raw.save(tmp_path / file.name, verbose="error")
    assert evaluate(*sorted(tmp_path.glob("*.fif")))["controls"]["length"]["outcome"] == "vetoes"


def test_a_filtered_copy_counts_once(confounds):
    result = evaluate(*confounds("twice"))
    assert (result["verdict"], result["trials"]) == ("no-signal", 96)
    assert any("3b-epo.fif shares the samples of 24 trials with run-3a" in reason for reason in result["reasons"])


def test_real_imagery_survives_and_each_decoder_has_its_own_score(shared, tmp_path):
    (config := tmp_path / "window.toml").write_text("decoder.window_s = [0, 3.4]")
    result = evaluate(*sorted(shared.glob("data/real/hands/H1/day-02*")), "--config", config)
    assert (result["verdict"], result["rejected"]) == ("signal", {})
    assert min(result["closed_set"]["accuracy"], result["live_decoder"]["accuracy"]) > 0.7
    assert result["closed_set"]["confusion"] != result["live_decoder"]["confusion"]
    assert result["controls"]["eyes"]["stand_in"] and result["controls"]["before_cue"]["stand_in"]


def test_a_folder_of_several_people_is_not_pooled(studio, tmp_path):
    for subject in ("sub-01", "sub-02"):
        (folder := tmp_path / "set" / subject / "eeg").mkdir(parents=True)
        (file,) = studio.files(tmp_path, studio.shuffled(PAIR, runs=1), seed=int(subject[-1]))
        shutil.move(file, folder / f"{subject}_task-imagery_eeg.fif")
    with pytest.raises(InputError, match=r"2 people \(sub-01, sub-02\)"):
        evaluate(tmp_path / "set")
    assert evaluate(tmp_path / "set/sub-02")["trials"] == 24
