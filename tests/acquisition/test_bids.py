import json
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import edfio
import mne_bids
import numpy as np
import pytest
from scipy.io import savemat

from dreamwalking.acquisition.events import find_cues, window_of
from dreamwalking.acquisition.file_settings import ChannelSettings, EventSettings
from dreamwalking.acquisition.formats.bids import write_bids
from dreamwalking.acquisition.readers import read_recordings
from dreamwalking.acquisition.recording import Event, Recording
from dreamwalking.base.errors import InputError
from dreamwalking.configs.load import DEFAULTS, load_settings

EXAMPLES = DEFAULTS.parent / "examples"
NOISE = np.random.default_rng(0).normal(0, 20, (4, 3000)).astype(np.float32)
MARKS = [("imagine/n02084071", 101), ("heard/caffè, latte", 101), ("imagine", 1777), ("1", 2999)]
RECORDING = Recording(
    Path("Ada-Lovelace/on-lab-pc.xdf"),
    ("Fp1", "Cz", "Oz"),
    300.0,
    NOISE[:3] + 5000,
    events=tuple(Event(name, sample / 300, sample) for name, sample in MARKS),
    breaks=(1500,),
    simulated=True,
    eye_uv=NOISE[3:],
    eye_names=("VEOG",),
)


def read(path):
    return read_recordings(path, ChannelSettings())


def marks(recording):
    return [(event.name, event.sample) for event in recording.events]


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_an_export_reads_back_equal_with_mne_bids_and_with_our_reader(tmp_path):
    paths = write_bids([RECORDING, replace(RECORDING, events=(), breaks=())], tmp_path, "01", "a", 60)
    raw = mne_bids.read_raw_bids(mne_bids.get_bids_path_from_fname(paths[0]), verbose="error")
    assert (raw.ch_names, raw.info["sfreq"], raw.info["line_freq"]) == (["Fp1", "Cz", "Oz", "VEOG"], 300, 60)
    np.testing.assert_array_equal((raw.get_data("eeg") * 1e6).astype(np.float32), RECORDING.samples_uv)
    written = {(note["description"], round(note["onset"] * 300)) for note in raw.annotations}
    assert written == {*MARKS, ("EDGE boundary", 1500)}
    first, second = read(tmp_path)
    assert (sorted(marks(first)), first.breaks, first.simulated) == (sorted(MARKS), (1500,), True)
    np.testing.assert_allclose(first.samples_uv, RECORDING.samples_uv, rtol=2e-7)
    np.testing.assert_allclose(first.eye_uv, RECORDING.eye_uv, rtol=2e-7)
    assert second.events == ()


def test_an_export_of_a_real_file_carries_no_name_date_or_path(shared, tmp_path):
    (recording,) = read(shared / "data/formats/gtec/subject_0_noSignals_s3_r1.hdf5")
    write_bids([recording, RECORDING], tmp_path / "out", "01", "a", 50)
    for content in contents(tmp_path / "out").values():
        for secret in ("Lovelace", "lab-pc", "subject_0", "HA-2023", "2025-12", "20251201", tmp_path.name):
            assert secret.encode() not in content


def test_an_export_adds_to_a_data_set_and_never_overwrites(tmp_path):
    write_bids([RECORDING], tmp_path, "01", "a", 50)
    (tmp_path / "README").write_text("Ours")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="already exists"):
        write_bids([RECORDING], tmp_path, "01", "a", 50)
    with pytest.raises(InputError, match="letters and digits"):
        write_bids([RECORDING], tmp_path, "../01", "a", 50)
    assert contents(tmp_path) == before
    write_bids([RECORDING], tmp_path, "02", "a", 50)
    after = contents(tmp_path)
    assert [path.name for path in before if after[path] != before[path]] == ["participants.tsv"]
    assert b"sub-01" in after[tmp_path / "participants.tsv"] and b"sub-02" in after[tmp_path / "participants.tsv"]


@pytest.fixture
def run(tmp_path):
    """A recording in a BIDS folder, with one marker of its own."""
    path = tmp_path / "sub-01/eeg/sub-01_task-x_run-2_eeg.edf"
    path.parent.mkdir(parents=True)
    (tmp_path / "dataset_description.json").write_text("{}")
    signals = [
        edfio.EdfSignal(row, 100, label=name) for row, name in zip(NOISE, ["Fp1", "Cz", "Oz", "E4"], strict=True)
    ]
    edfio.Edf(signals, annotations=[edfio.EdfAnnotation(1, None, "own")]).write(path)
    return path


@pytest.mark.parametrize(
    "table",
    [
        "onset\tduration\ttrial_type\n2.5\tn/a\tT1\n10\t0\tT2\n",
        '\ufeffOnset \tTrial_Type\t\r\n\r\n1e1\t"T2"\t\r\n 2.50\tT1 \t\r\n\t\t\r\n',
        "My events\n\nonset\ttrial_type\tvalue\n2.5\tn/a\tT1\n10\tT2\t2\nn/a\tT2\t2\n",
        "sample\ttrial_type\n250\tT1\n1000\tT2",
    ],
)
def test_events_tsv_as_people_save_it_replaces_the_files_markers(run, table):
    run.with_name("sub-01_task-x_run-2_events.tsv").write_bytes(table.encode())
    assert marks(read(run)[0]) == [("T1", 250), ("T2", 1000)]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (b"onset,trial_type\n2.5,T1\n", "tabs"),
        (b"onset\ttrial_type\n2,5\tT1\n", "Line 2.*'2,5'.*decimal point"),
        (b"onset\tduration\ttrial_type\n2\t30,5\tBAD_cable\n", "Line 2.*'30,5'.*duration"),
        (b"onset\ttrial_type\n2\t\tT1\n", "Line 2.*more cells"),
        (b"onset\ttrial_type\n2\tcaff\xe8\n", "UTF-8"),
        (b"", "header"),
    ],
)
def test_an_unclear_events_tsv_is_refused_with_the_cause(run, table, cause):
    run.with_name("sub-01_task-x_run-2_events.tsv").write_bytes(table)
    with pytest.raises(InputError, match=cause):
        read(run)


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ("trial_type\tvalue\tlatency\n1\tleft\t1\t700\n2\tright\t2\t300", [(100, "dog"), (200, "cup")]),
        ("trial_type\tvalue\n1\tStimulus/S  2\t1\n2\tNew Segment/\t2", [(100, "cup")]),
        ("event_type\tvalue\n1\tcue\t1\n2\tcue\t2\n3\tpress\t1", None),
    ],
)
def test_a_code_is_found_by_its_value_unless_that_is_only_a_numbering_or_is_shared(run, rows, labels):
    run.with_name("sub-01_task-x_run-2_events.tsv").write_text(f"onset\t{rows}")
    events, settings = read(run)[0].events, EventSettings(map={"1": "dog", "2": "cup"})
    if labels:
        assert [(event.sample, cue.label) for event, cue in find_cues(events, settings)] == labels
    else:
        with pytest.raises(InputError, match="press"):
            find_cues(events, settings)


def test_sidecars_are_inherited_and_give_types_and_bad_channels(run, tmp_path):
    (tmp_path / "task-x_events.tsv").write_text("onset\ttrial_type\tvalue\n1\tcue\t1\n2\tcue\t2\n")
    (tmp_path / "task-y_events.tsv").write_text("onset\ttrial_type\n1\tother\n")
    run.with_name("sub-01_channels.tsv").write_text("name\ttype\tstatus\nE4\tVEOG\tgood\nCZ\tEEG\tbad\n")
    (recording,) = read(run)
    assert (recording.channels, recording.eye_names) == (("Fp1", "Oz"), ("E4",))
    assert "bad" in recording.left_out["Cz"] and marks(recording) == [("cue/1", 100), ("cue/2", 200)]


def test_a_folder_gives_its_runs_in_order_and_no_derivatives(run, tmp_path):
    (tmp_path / "derivatives").mkdir()
    for copy in (run.with_name("sub-01_task-x_run-10_eeg.edf"), tmp_path / "derivatives" / run.name):
        shutil.copyfile(run, copy)
    assert [recording.path.name[14:-8] for recording in read(tmp_path)] == ["run-2", "run-10"]


def test_the_gao_example_reads_codes_that_differ_by_file(cli, tmp_path):
    folder = tmp_path / "sub-01/ses-01/eeg"
    folder.mkdir(parents=True)
    for task, codes in {"AVI": [1, 2, 3, 5], "FVI": [3, 2, 1], "OVI": [1, 2, 3, 4]}.items():
        status = np.zeros(20_000)
        onsets = 1000 + 4100 * np.arange(len(codes))
        status[onsets] = codes
        signals = [edfio.BdfSignal(np.resize(NOISE[i], 20_000), 1000, label=n) for i, n in enumerate(["Cz", "Oz"])]
        signals.append(edfio.BdfSignal(status, 1000, label="Status", physical_range=(-(2**23), 2**23 - 1)))
        edfio.Bdf(signals).write(folder / f"sub-01_ses-01_task-{task}_eeg.bdf")
        if task != "FVI":  # that one has only its trigger channel
            rows = "".join(f"{onset}\t{code}\n" for onset, code in zip(onsets, codes, strict=True))
            (folder / f"sub-01_ses-01_task-{task}_events.tsv").write_text("latency\tvalue\n" + rows)
    facts = json.loads(cli("inspect", tmp_path, "--json", "--config", EXAMPLES / "gao.toml").stdout)
    words = [sorted(name.removeprefix("imagine/") for name in one["trials"]) for one in facts["recordings"]]
    assert words == [["bird", "dog", "fish"], ["circle", "square", "star"], ["chair", "cup", "scissors", "watch"]]
    assert (facts["eeg_channels"], facts["seconds"], sum(facts["trials"].values())) == (["Cz", "Oz"], 60, 10)
    settings = load_settings(EXAMPLES / "gao.toml")
    first = read_recordings(tmp_path, settings.channels, settings.events)[0]
    assert [event.sample for event in first.events] == [1000, 5100, 9200, 13300]
    with pytest.raises(InputError, match="sample_column"):
        read(tmp_path)


def test_the_wilson_example_finds_the_imagined_pictures_in_the_real_events(shared, tmp_path):
    for sidecar in (shared / "data/formats/bids/ds004306-metadata-only").glob("sub-013/ses-01/eeg/*"):
        shutil.copyfile(sidecar, tmp_path / sidecar.name)
    stem, rate_hz, names = "sub-013_ses-01_task-experiment_run-01", 16.0, ["Fp1", "HEOGR", "TPP9h"]
    samples = np.resize(NOISE, (3, 4664 * 16))
    samples.T.tofile(tmp_path / f"{stem}_eeg.fdt")
    eeg = {"data": f"{stem}_eeg.fdt", "nbchan": 3, "pnts": samples.shape[1], "trials": 1, "srate": rate_hz, "xmin": 0}
    eeg["chanlocs"] = np.rec.fromarrays([names], names=["labels"])
    eeg["event"] = np.rec.fromarrays([["boundary", "x"], [800.5, 900.0]], names=["type", "latency"])
    savemat(tmp_path / f"{stem}_eeg.set", {"EEG": eeg})
    settings = load_settings(EXAMPLES / "wilson.toml")

    (recording,) = read_recordings(tmp_path, settings.channels)
    trials = [(cue, event) for event, cue in find_cues(recording.events, settings.events, recording.path)]
    assert Counter(cue.label for cue, _ in trials) == {"flower": 50, "guitar": 50, "penguin": 50}
    assert (trials[0][1].onset_s, window_of(settings.events, recording.path)) == (178.9248046875, (0, 4))
    assert (recording.channels, recording.breaks) == (("Fp1", "TPP9h"), (800,))
    np.testing.assert_allclose(recording.samples_uv, samples[[0, 2]], rtol=2e-7)
