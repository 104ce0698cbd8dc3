"""A calibration is held to the controls, and EEG that it has seen is known again by its content."""

import json

import mne
import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.configs.load import settings_from
from dreamwalking.configs.settings import Settings
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.session.offline.decode import decode_recordings, learn_from_recordings
from dreamwalking.session.store.participant import Participant
from dreamwalking.session.training.advice import summary
from dreamwalking.session.training.calibrating import CalibrationData
from dreamwalking.session.training.models import ModelBuilder, without
from dreamwalking.session.trials import read_runs

SETTINGS = Settings()


def calibrate(paths, earlier=None, pseudonym="P01", settings=SETTINGS):
    data, participant = CalibrationData(settings, Catalogue.open(STARTER)), Participant(pseudonym)
    if earlier:
        data.add_calibration(earlier.calibration)
    data.add_runs(read_runs(paths, settings))
    with participant.claimed():
        return data.calibrate(participant)


def models_of(done):
    return ModelBuilder(done.calibration, Catalogue.open(STARTER))


def decoded(path, done):
    return list(decode_recordings(read_runs([path], SETTINGS), models_of(done), SETTINGS, "anchors"))


def changed(source, folder, change):
    raw = mne.io.read_raw(source, preload=True, verbose="error")
    with mne.use_log_level("error"):
        change(raw).save(path := folder / f"copy-{len(list(folder.glob('copy-*')))}_raw.fif")
    return path


def test_a_calibration_on_eye_movements_says_what_to_tell_the_participant_and_stays_fog(confounds):
    *files, later = confounds("eyes")
    done = calibrate(files)
    assert done.model.score.accuracy > 0.5
    assert "Confounded" in summary(done.model.score) and "keep a steady gaze" in done.model.score.reason
    assert [result.confidence for result in decoded(later, done)] == pytest.approx([0.25] * 24)
    models = models_of(done)
    refitted = models.get(without(done.calibration.spec(SETTINGS, models.catalogue.identity), ["O1"]))
    assert (refitted.score.advice, refitted.sharpness) == ("confounded", 0)
    with models:
        assert "nothing is learnt" in learn_from_recordings(read_runs([later], SETTINGS), models, SETTINGS)[1]
    with pytest.raises(InputError, match="without --more"):
        calibrate([later], done)

    stored = json.loads((path := done.calibration.folder / "calibration.json").read_text())
    del stored["objection"]  # as release 0.1.0 wrote it
    path.write_text(json.dumps(stored))
    old = ModelBuilder(Participant("P01").calibration(), models.catalogue)
    spec = old.calibration.spec(SETTINGS, models.catalogue.identity).model_copy(update={"words": ()})
    assert old.refit(spec).model.score.advice == "confounded"


@pytest.mark.parametrize(("design", "cause"), [("length", "trial's length"), ("carry-over", "previous trial")])
def test_the_design_checks_reach_trials_that_were_stored_earlier(confounds, tmp_path, design, cause):
    first, *others = confounds(design)
    few = calibrate([changed(first, tmp_path, lambda raw: raw.crop(0, 85))])
    assert few.model.score.advice in ("record-more", "no-signal")
    score = calibrate(others[:2], few).model.score
    assert score.advice == "confounded" and cause in score.reason


def test_real_imagery_in_a_partly_predictable_order_is_doubted_but_not_fogged(shared):
    files = [shared / f"data/eegmmidb/S002R{run}.edf" for run in ("04", "08")]
    model = calibrate(files, settings=settings_from(None, ["T1=dog", "T2=cup"])).model
    assert model.score.advice == "record-more" and "previous trial" in model.score.reason and model.sharpness > 0.9


def test_overlapping_markers_count_once(confounds, tmp_path):
    def four_times(raw):
        once = raw.annotations.copy()
        for step_s in (0, 0.05, 1.2):
            raw.annotations.append(once.onset + step_s, once.duration, once.description)
        return raw

    done = calibrate([changed(confounds("none")[0], tmp_path, four_times)])
    assert (done.model.score.trials, done.model.score.advice) == (24, "no-signal")
    assert "Copies count once" in done.notes[-1]


def test_a_changed_copy_is_never_new_or_held_out(confounds, tmp_path):
    first, second, third, _ = confounds("signal")
    done = calibrate([first, second])
    assert done.model.score.advice == "ready"
    copies = [
        changed(first, tmp_path, change)
        for change in (
            lambda raw: raw.filter(8, 30, method="iir", phase="forward"),
            lambda raw: raw.set_eeg_reference().resample(128).crop(40),
        )
    ]
    assert [decoded(path, done)[-1].held_out for path in (*copies, third)] == [False, False, True]
    with pytest.raises(InputError, match="no new trial"):
        calibrate(copies[:1], done)
    with pytest.raises(InputError, match="already learnt"):
        learn_from_recordings(read_runs(copies[1:], SETTINGS), models_of(done), SETTINGS)
    more = calibrate([copies[0], third], done).model.score
    assert (more.trials, more.advice) == (72, "ready")
