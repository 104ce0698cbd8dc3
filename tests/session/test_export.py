"""A session in a lab's own analysis, and as an export that stands alone."""

import json
import shutil
from pathlib import Path

import mne_bids
import numpy as np
import pandas as pd
import pytest

from dreamwalking.acquisition.channels.layout import layout_of
from dreamwalking.acquisition.file_settings import ChannelSettings
from dreamwalking.acquisition.readers import read_recordings
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.session.export.derived import TABLE
from dreamwalking.session.export.writing import export_session
from dreamwalking.session.recorded import session_runs
from dreamwalking.session.store.participant import Participant, Profile
from dreamwalking.session.store.session import Session
from dreamwalking.session.training.calibrating import CalibrationData
from dreamwalking.session.trials import read_runs, settings_for


@pytest.fixture
def sessions(home):
    """A calibration of 20 trials with a blackout of 2 s, and a live session."""
    shutil.copytree(Path(__file__).parents[1] / "stored/format-1/home", home)
    return [Session(folder) for folder in Participant("P01").session_folders()]


def test_raw_epochs_and_table_hold_what_the_decoder_saw_and_need_no_consent(sessions):
    Participant("P01").keep_profile(Profile(consents=("recording",)))
    for session in sessions:
        raw, epochs, table = session.raw(), session.epochs(), session.table()
        placed = {t.logged.number: t for run in session_runs(session) for t in run.trials if t.logged.accepted}
        seen = [placed[number].epoch.samples_uv for number in epochs.metadata["trial"]]
        np.testing.assert_allclose(epochs.get_data("eeg", units="uV"), seen, rtol=1e-6)
        assert len(epochs) == table["rejection"].isna().sum() > 0
        assert {*epochs.metadata["truth_name"].dropna()} <= {each.get("concept") for each in raw.annotations.extras}
    assert len(sessions[0].epochs((-1, 1))["imagine"]) == 20
    assert (table["rank"] == 1).fillna(False).equals((table["guess"] == table["truth"]).astype("boolean"))
    (as_file,) = read_recordings(sessions[0].folder, ChannelSettings())
    np.testing.assert_allclose(as_file.samples_uv, sessions[0].raw().get_data(units="uV"), rtol=1e-6)


def test_each_session_adds_its_trials_and_explains_its_events(sessions, tmp_path):
    study = sessions[0].manifest.settings.changed("study", name="pilot", authors=("A lab",))
    headers = [export_session(each, tmp_path / "bids", print, study=study)[0] for each in sessions]
    table = pd.read_csv(tmp_path / "bids" / TABLE, sep="\t")
    for name, session in zip(("ses-01", "ses-02"), sessions, strict=True):
        rows = table.loc[table["session_id"] == name, ["trial", "onset_s", "cue_s"]].to_numpy()
        np.testing.assert_array_equal(rows, session.table()[["trial", "onset_s", "cue_s"]])
    assert set(table) == set(json.loads((tmp_path / "bids" / TABLE).with_suffix(".json").read_bytes()))
    about = json.loads((tmp_path / "bids/dataset_description.json").read_bytes())
    assert (about["Name"], about["Authors"]) == ("pilot", ["A lab"])
    where = mne_bids.get_bids_path_from_fname(headers[0])
    events = pd.read_csv(where.copy().update(suffix="events", extension=".tsv").fpath, sep="\t").dropna(subset="block")
    levels = json.loads(where.copy().update(suffix="events", extension=".json").fpath.read_bytes())["trial_type"]
    assert len(events) == 20 and (events["duration"] == 2).all()
    assert all(f"is {row.concept}." in levels["Levels"][row.trial_type] for row in events.itertuples())
    text = b"".join(path.read_bytes() for path in (tmp_path / "bids").rglob("*.*") if path.suffix in (".json", ".tsv"))
    assert sessions[0].manifest.day[:8].encode() not in text and str(tmp_path).encode() not in text


def test_a_calibration_from_an_export_has_the_very_samples_and_rest_of_its_session(sessions, tmp_path):
    def examples(path):
        data = CalibrationData(settings_for([path], None), Catalogue.open(STARTER))
        data.add_runs(read_runs([path], data.settings))
        return [(each.label.concept, each.label.block, each.samples_uv.tobytes()) for each in data.items]

    export_session(sessions[0], tmp_path / "bids", print)
    assert examples(tmp_path / "bids") == examples(sessions[0].folder)
    assert [concept for concept, *_ in examples(tmp_path / "bids")].count(None) == 1


def test_blocks_are_referenced_and_scaled_as_the_whole_is():
    volts = np.random.default_rng(0).normal(0, 1e-5, (4, 1000))
    volts[:, :100], volts[1, 500:], volts[3] = 0, 1e-4, 2e-4  # all frozen at first; one dies; one is dead
    layout = layout_of(["Fz", "Cz", "Pz", "Oz"], [""] * 4, [""] * 4, ChannelSettings(reference="average"))
    joined = np.hstack(list(layout.in_blocks(volts, 100)))
    np.testing.assert_allclose(joined[:3], 1e6 * (volts[:3] - volts[:3].mean(axis=0)), atol=1e-4)
    np.testing.assert_array_equal(joined, layout.microvolts(volts))
