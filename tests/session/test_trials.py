"""The one loader: sessions, damaged or not, and their exports."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dreamwalking.acquisition.readers import read_recordings
from dreamwalking.acquisition.timing.segments import find_small_losses
from dreamwalking.acquisition.xdf.recovery import repair
from dreamwalking.base.errors import InputError
from dreamwalking.configs.settings import Settings
from dreamwalking.session.export.writing import export_session
from dreamwalking.session.recorded import session_runs
from dreamwalking.session.store.participant import Participant
from dreamwalking.session.store.session import Session
from dreamwalking.session.trials import read_runs, settings_for
from dreamwalking.tests.lab import calibrate


@pytest.fixture
def session(home):
    """A calibration of 20 trials, with a blackout of 2 s."""
    shutil.copytree(Path(__file__).parents[1] / "stored/format-1/home", home)
    return Session(Participant("P01").session_folders()[0])


def cued(path, config=None):
    (run,) = read_runs([path], settings_for([path], config), config)
    return run.of_task("imagine")


@pytest.mark.parametrize("share", [0.5, 0.61, 0.83])
def test_zeros_in_the_file_lose_the_trials_that_they_hit_and_move_no_other(session, tmp_path, share):
    whole = {trial.logged.number: trial.epoch.samples_uv for trial in cued(session.folder)}
    content = bytearray(session.eeg_path(1).read_bytes())
    start = round(share * len(content))
    content[start : start + 16384] = bytes(16384)
    session.eeg_path(1).write_bytes(content)
    assert repair(session.eeg_path(1)) == 0
    trials, said = cued(session.folder), []
    kept = [trial for trial in trials if not trial.epoch.fault]
    assert 18 <= len(kept) < 20
    as_file = [trial.epoch.samples_uv for trial in cued(session.eeg_path(1)) if not trial.epoch.fault]
    np.testing.assert_array_equal(as_file, [trial.epoch.samples_uv for trial in kept])
    export_session(session, tmp_path / "bids", said.append)
    assert all(str(trial.logged.number) in said[-1] for trial in trials if trial.epoch.fault)
    for trial, exported in zip(kept, cued(tmp_path / "bids"), strict=True):
        np.testing.assert_array_equal(trial.epoch.samples_uv, whole[trial.logged.number])
        np.testing.assert_allclose(exported.epoch.samples_uv, whole[trial.logged.number], atol=1e-3)


def test_an_export_gives_its_sessions_trials_and_both_take_lags_from_a_settings_file(session, tmp_path):
    def facts(path, config=None):
        return [(t.label, t.window_s, t.epoch.start, replace(t.event, onset_s=0)) for t in cued(path, config)]

    export_session(session, tmp_path / "bids", print)
    assert facts(tmp_path / "bids") == facts(session.folder)
    (config := tmp_path / "lags.toml").write_text("clock = { display_lag_s = 0.125, amplifier_lag_s = 0.25 }")
    assert facts(tmp_path / "bids", config) == facts(session.folder, config)
    moved = {
        late[2] - early[2] for late, early in zip(facts(session.folder, config), facts(session.folder), strict=True)
    }
    assert moved == {0.375 * next(session_runs(session)).rate_hz}
    for path in (tmp_path / "bids", session.folder, session.eeg_path(1)):
        with pytest.raises(InputError, match=r"blackouts of .* end at 2 s"):
            list(read_runs([path], Settings()))


@pytest.mark.parametrize("lost_s", [0, 0.02, 0.09])
@pytest.mark.parametrize("jitter_s", [0, 0.02])
def test_a_small_loss_is_told_from_jitter(lost_s, jitter_s):
    stamps_s = np.arange(60_000) / 500
    stamps_s[30_000:] += lost_s
    stamps_s += np.repeat(np.random.default_rng(0).exponential(jitter_s, 12_000), 5)  # late by the chunk
    found = find_small_losses(stamps_s, 500)
    assert all(abs(index - 30_000) < 250 for index in found)
    assert bool(found) == bool(lost_s)


def test_a_live_trial_that_lost_a_few_samples_is_flagged(lab, tmp_path):
    calibrate(blocks=3)
    lab.live()
    lab.imagine("dog")
    with lab.lock:
        state = lab.press("dog")
        lab.hurry(1)
        lab.amplifier.lose(0.03)
        lab.hurry(3.2)
    lab.scene.after(state, "cloud")
    assert ["gap" in line["flags"] for line in lab.end()] == [False, True]
    assert [trial.epoch.has_gap for trial in next(session_runs(lab.session)).trials] == [False, True]
    export_session(lab.session, tmp_path / "bids", print)
    (exported,) = read_recordings(tmp_path / "bids", Settings().channels)
    assert [exported.epoch(event.sample, (0, 4)).has_gap for event in exported.events] == [False, True]
