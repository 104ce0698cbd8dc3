"""A lab's own classifier under `evaluate`'s folds and controls, and the two that the package ships."""

import numpy as np
import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.controls.decoders import LiveTest
from dreamwalking.controls.design import design_of
from dreamwalking.controls.removal import Part
from dreamwalking.decoder.own.host import HOST, Training
from dreamwalking.decoder.own.permission import allow
from dreamwalking.decoder.settings import DecoderSettings
from dreamwalking.evaluation.decoders import held_to_controls
from dreamwalking.tests.needs import dev_group

XDAWN = "dreamwalking.decoder.examples.evoked:xdawn"
EARLY = {"window_s": (0, 1), "cue_s": -2}
MODULE = """
from dreamwalking.decoder.examples.evoked import xdawn
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
def brief(info):
    from dreamwalking.decoder.examples.eegnet import eegnet
    return eegnet(info, passes=12)
def hard(info): return LinearSVC()
def broken(info): return 1 / 0
def logits(info):
    return Logits(xdawn(info).steps)
class Logits(Pipeline):
    predict_proba = Pipeline.decision_function
"""


@pytest.fixture(scope="module", autouse=True)
def named(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("lab")).joinpath("theirs.py").write_text(MODULE)
    for recipe in (XDAWN, "absent:make", *(f"theirs:{name}" for name in ("brief", "hard", "broken", "logits"))):
        allow(recipe, folder)
    yield
    HOST.stop()


def wander(samples):
    """As in real EEG, the eyes make the strongest slow waves."""
    samples[:2] += 60 * np.sin(np.outer([0.031, 0.083], np.arange(samples.shape[1])))


def trials_of(studio, **signal):
    trials = studio.data(studio.shuffled(["dog", "cup"]), damage=wander, marker=EARLY, **signal).trials("imagine")
    return trials, design_of(trials.concepts, trials.recordings, trials.blocks).testable()


@pytest.mark.parametrize(("at", "verdict"), [(("O1", "O2"), "signal"), (("Fp1", "Fp2"), "confounded")])
def test_an_evoked_response_is_found_by_xdawn_and_counts_unless_it_is_the_eyes(studio, at, verdict):
    trials, design = trials_of(studio, evoked_uv=40, at=at, band=(25, 30))
    result = held_to_controls(trials, design, DecoderSettings(recipe=XDAWN), None, {})
    assert (result.score.accuracy > 0.9, result.verdict) == (True, verdict)


def test_eegnet_learns_and_is_the_same_when_it_is_fitted_again(studio):
    dev_group("braindecode")
    trials, design = trials_of(studio, evoked_uv=80)
    samples = np.array([each.window((0, 1)) for each in trials.excerpts])
    first, other = (Training("theirs:brief", trials.channels, 128, samples[:n], design.labels[:n], 0) for n in (48, 8))
    answers = [HOST.log_probabilities(each, samples[48:]) for each in (first, other, first)]
    assert (answers[0].argmax(axis=1) == design.labels[48:]).mean() > 0.8
    np.testing.assert_array_equal(answers[0], answers[2])


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("theirs:hard", "must return a classifier with predict_proba"),
        ("theirs:broken", r"line \d+ of .*theirs.py, with ZeroDivisionError"),
        ("theirs:logits", "must give probabilities"),
        ("absent:make", "beside the settings file"),
        ("theirs:unnamed", "never run because a stored file names it"),
    ],
)
def test_what_is_wrong_with_a_decoder_is_named(studio, recipe, cause):
    trials, design = trials_of(studio)
    with pytest.raises(InputError, match=cause):
        LiveTest.of(trials, design, DecoderSettings(recipe=recipe), None, Part.whole(trials))
