import mne
import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from dreamwalking.base.errors import InputError
from dreamwalking.decoder.estimators import BandCovariances, ConceptDecoder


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
