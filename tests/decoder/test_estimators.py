import mne
import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.validation import validate_data

from dreamwalking.base.errors import InputError
from dreamwalking.decoder.estimators import BandCovariances, ConceptDecoder
from dreamwalking.decoder.settings import DecoderSettings

ONE_BAND = DecoderSettings(band_edges_hz=(8, 30))


class OnTables(ConceptDecoder):
    """scikit-learn's checks make only tables. Each column becomes the log power of a channel."""

    def _checked(self, X, reset=False):
        if not reset:
            estimator_checks.check_is_fitted(self)
        powers = np.exp(2 * np.tanh(validate_data(self, X, reset=reset, dtype=float) / 4))
        powers = np.pad(powers, ((0, 0), (0, 2)), constant_values=1)
        return (100 * powers[:, None, :, None] * np.eye(powers.shape[1])).astype(np.float32)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = True
        return tags


def test_a_pipeline_on_mne_epochs_decodes_real_imagined_movement(shared):
    runs = [mne.io.read_raw_edf(shared / f"data/eegmmidb/S002R{run:02}.edf", preload=True) for run in (4, 8, 12)]
    raw = mne.concatenate_raws(runs)
    epochs = mne.Epochs(raw, *mne.events_from_annotations(raw, {"T1": 1, "T2": 2}), 0, 4, None, preload=True)
    labels, split = epochs.events[:, 2], PredefinedSplit(np.arange(45) // 15)
    guesses = cross_val_predict(make_pipeline(BandCovariances(), ConceptDecoder()), epochs, labels, cv=split)
    assert np.sum(guesses == labels) >= 32


def test_epochs_and_arrays_give_the_same_covariances_without_bad_or_other_channels(person):
    samples = np.array([person.epoch() for _ in range(3)])
    info = mne.create_info(list(person.channels), 128, ["eeg"] * 15 + ["eog"])
    info["bads"] = ["E14"]
    from_epochs = BandCovariances().transform(mne.EpochsArray(samples * 1e-6, info))
    np.testing.assert_allclose(from_epochs, BandCovariances(rate_hz=128).transform(samples[:, :14]), atol=1e-4)
    with pytest.raises(InputError, match="rate_hz"):
        BandCovariances().transform(samples)


def test_the_estimator_decides_as_the_product_does(person, space):
    calibration, test = person.calibration, person.test.covariances[:20]
    decoder = ConceptDecoder(space).fit(calibration.covariances, calibration.concepts, calibration.blocks)
    decodings = [person.model.decode(epoch[None], person.anchors) for epoch in test]
    np.testing.assert_allclose(decoder.predict_proba(test), [decoding.probabilities[:6] for decoding in decodings])
    np.testing.assert_allclose(decoder.vectors(test), [decoding.vector for decoding in decodings])
    assert np.array_equal(decoder.predict(test), decoder.classes_[decoder.decision_function(test).argmax(axis=1)])
    assert decoder.transform(test).shape == (20, 15 + 5 * 120)


def test_the_decoder_passes_scikit_learns_checks():
    estimator_checks.check_estimator(OnTables(settings=ONE_BAND), on_skip=None)


@pytest.mark.parametrize("estimator", [BandCovariances(rate_hz=128), ConceptDecoder()])
def test_both_pass_the_checks_that_need_no_table(estimator):
    checks = "estimator_cloneable estimator_repr valid_tag_types no_attributes_set_in_init get_params_invariance"
    for name in f"{checks} set_params parameters_default_constructible mixin_order".split():
        getattr(estimator_checks, f"check_{name}")(type(estimator).__name__, estimator)
