import json
import subprocess
import sys

import mne
import numpy as np
import pytest

from dreamwalking.configs.settings import Settings
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.session.offline.decode import decode_recordings
from dreamwalking.session.store.participant import Participant
from dreamwalking.session.training.calibrating import CalibrationData
from dreamwalking.session.training.models import ModelBuilder
from dreamwalking.session.trials import read_runs

EVENTS = ("--event", "T1=dog", "--event", "T2=cup")
SETTINGS = Settings().model_copy(update={"events": Settings().events.with_options(EVENTS[1::2])})


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def run(shared, number):
    return shared / f"data/eegmmidb/S002R{number:02}.edf"


def calibrated(paths, pseudonym="S002"):
    collection, participant = CalibrationData(SETTINGS, Catalogue.open(STARTER)), Participant(pseudonym)
    collection.add_runs(read_runs(paths, SETTINGS))
    with participant.claimed():
        return ModelBuilder(collection.calibrate(participant).calibration, collection.catalogue)


def decoded(path, models, choice="anchors"):
    return list(decode_recordings(read_runs([path], SETTINGS), models, SETTINGS, choice))


def test_real_imagined_movements_are_decoded_on_held_out_runs(shared):
    results = []
    for held_out in (4, 8, 12):
        models = calibrated([run(shared, number) for number in (4, 8, 12) if number != held_out])
        results += decoded(run(shared, held_out), models)
    assert len(results) == 45
    assert sum(result.ranking[:1] == (result.truth,) for result in results) >= 32


def test_trials_that_the_model_was_fitted_to_are_marked(shared):
    models = calibrated([run(shared, 4), run(shared, 8)])
    assert {result.held_out for result in decoded(run(shared, 4), models)} == {False}
    assert {result.held_out for result in decoded(run(shared, 12), models)} == {True}


def test_a_played_recording_is_decided_live_as_it_is_offline_and_in_replay(shared, cli, start, tmp_path):
    (config := tmp_path / "lab.toml").write_text(
        'server.port = 0\namplifier.stream = "played"\namplifier.wait_s = 60\n'
        "speech.enabled = false\nadaptation.enabled = false"
    )
    options = ("--participant", "S002", *EVENTS, "--json")
    cli("calibrate", "--from", run(shared, 4), run(shared, 8), *options)
    options += ("--candidates", "anchors")
    # A live session is on another day than these files, which lowers the confidence. So is the file that is compared.
    later = mne.io.read_raw_edf(run(shared, 12), verbose="error").set_meas_date(1_700_000_000)
    later.save(tmp_path / "later_raw.fif", fmt="double", verbose="error")
    offline = lines(cli("replay", tmp_path / "later_raw.fif", *options).stdout)
    live = start("live", "--trials", 15, "--config", config, *options)
    cli("play", run(shared, 12), "--speed", 40, "--name", "played")
    facts, *online = lines(live.communicate(timeout=120)[0])
    replayed = lines(cli("replay", facts["session"], "--verify", "--json").stdout)
    for results in (online, replayed):
        for key in ("truth", "ranking", "start", "stop", "model"):
            assert [result[key] for result in results] == [result[key] for result in offline]
        assert [result["confidence"] for result in results] == pytest.approx([r["confidence"] for r in offline], 1e-6)


def test_decisions_ignore_channel_order_spelling_and_offset_and_outlive_a_flat_channel(shared, tmp_path):
    def variant(name, change):
        raw = mne.io.read_raw_edf(run(shared, 12), preload=True, verbose="error")
        change(raw).save(tmp_path / f"{name}_raw.fif", fmt="double", verbose="error")
        return decoded(tmp_path / f"{name}_raw.fif", models)

    models = calibrated([run(shared, 4), run(shared, 8)])
    clean = decoded(run(shared, 12), models)
    for results in (
        variant("order", lambda raw: raw.reorder_channels(raw.ch_names[::-1])),
        variant("spelling", lambda raw: raw.rename_channels(lambda name: f"EEG {name.strip('.').upper()}-Ref")),
        variant("offset", lambda raw: raw.apply_function(lambda volts: volts + 5000e-6)),
    ):
        assert [result.ranking for result in results] == [result.ranking for result in clean]
        assert [result.confidence for result in results] == pytest.approx([r.confidence for r in clean], abs=1e-3)
    flat = variant("flat", lambda raw: raw.apply_function(lambda volts: volts * 0, picks=["Oz.."]))
    assert {(result.mask, result.rejected) for result in flat} == {(("Oz",), None)}


def test_faults_in_the_input_name_their_cause(shared, cli, tmp_path):
    calibrated([run(shared, 4), run(shared, 8)])
    raw = mne.io.read_raw_edf(run(shared, 12), verbose="error").drop_channels(["C3.."])
    raw.save(tmp_path / "short_raw.fif", verbose="error")
    for arguments, cause in {
        ("replay", tmp_path / "short_raw.fif", "--participant", "S002", *EVENTS): "missing: C3",
        ("replay", run(shared, 12), "--participant", "S002"): "The markers are T0, T1, T2",
        ("replay", run(shared, 12), "--participant", "nobody"): "has no calibration",
        ("replay", run(shared, 12)): "--participant",
        ("calibrate", "--participant", "../up", "--from", run(shared, 4)): "cannot be a participant id",
        ("calibrate", "--participant", "S002", "--from", run(shared, 4), run(shared, 4), *EVENTS): "given twice",
    }.items():
        assert cause in cli(*arguments, fails=True).stderr
    assert Participant("S002").calibration_numbers() == [1]


def test_a_virtual_participant_is_scored_and_their_test_labels_change_nothing(
    shared, cli, photo_catalogue, virtual_participant, tmp_path
):
    folder, person = virtual_participant(), ("--participant", "V0")
    cli("calibrate", *person, "--catalogue", photo_catalogue, "--from", *sorted(folder.glob("calibration-*")))
    output = cli("replay", *sorted(folder.glob("anchors-*")), *person, "--candidates", "anchors", "--json").stdout
    tool = [sys.executable, shared / "tools/score_replay.py"]
    score = json.loads(subprocess.run(tool, input=output, capture_output=True, text=True, check=True).stdout)
    assert (score["trials"], score["rejected"]) == (144, 0)
    assert score["top1"] > 0.3

    raw = mne.io.read_raw_fif(folder / "anchors-1_raw.fif", verbose="error")
    raw.annotations.description[:] = np.random.default_rng(0).permutation(raw.annotations.description)
    raw.save(tmp_path / "scrambled_raw.fif", verbose="error")
    scrambled = lines(
        cli("replay", tmp_path / "scrambled_raw.fif", *person, "--candidates", "anchors", "--json").stdout
    )
    assert [line["ranking"] for line in scrambled] == [line["ranking"] for line in lines(output)[:24]]
    assert [line["truth"] for line in scrambled] != [line["truth"] for line in lines(output)[:24]]


def test_another_catalogue_needs_no_new_calibration(shared, photo_catalogue):
    calibration = calibrated([run(shared, 4), run(shared, 8)]).calibration
    photos = Catalogue.open(photo_catalogue)
    results = decoded(run(shared, 12), ModelBuilder(calibration, photos), "all")
    assert {result.chance for result in results} == {1 / 152}
    assert {concept for result in results for concept in result.ranking} <= set(photos.ids)
