import json
import shutil
import sys
from collections import Counter

import edfio
import h5py
import mne
import numpy as np
import pytest

from dreamwalking.acquisition.file_settings import ChannelSettings
from dreamwalking.acquisition.readers import read_recordings
from dreamwalking.base.errors import InputError
from dreamwalking.tests.needs import dev_group

NAMES, RATE = ["Fp1", "Cz", "P7", "Oz"], 128
EEG_UV = np.random.default_rng(0).normal(0, 20, (4, 20 * RATE))


def read(path):
    (recording,) = read_recordings(path, ChannelSettings())
    return recording


def marks(recording):
    return [(event.name, event.sample) for event in recording.events]


def make_raw(extra=(), first_samp=0):
    """`extra` holds (name, type, samples) for further channels."""
    info = mne.create_info(NAMES + [row[0] for row in extra], RATE, ["eeg"] * 4 + [row[1] for row in extra])
    raw = mne.io.RawArray([*EEG_UV * 1e-6, *(row[2] for row in extra)], info, first_samp, verbose="error")
    return raw.set_annotations(mne.Annotations([2, 10], 0, ["imagine/dog", "imagine/cup"]))


def save(raw, path):
    if path.suffix in (".fif", ".gz"):
        raw.save(path, verbose="error")
    else:
        raw.export(path, verbose="error")
    return path


@pytest.mark.parametrize(
    ("name", "channels", "rate_hz", "seconds", "events"),
    [
        ("ant/annotated.cnt", 64, 500, 16.432, 1),
        ("curry/short.dat", 3, 500, 10, 18),
        ("neuroscan/clipped.cnt", 1, 1000, 90, 12),
        ("text/muse-lsl.csv", 4, 256, 10, 16),
        ("text/openbci-gui-v5.txt", 8, 250, 4, 0),
        ("bdf/test.bdf", 66, 2048, 1, 1),
        ("bdf/test_bdf_stim_channel.bdf", 3, 500, 10, 9),
        ("bids/tiny_bids", 63, 5000, 2, 2),
        ("brainvision/test.vhdr", 26, 1000, 7.9, 13),
        ("brainvision/test.eeg", 26, 1000, 7.9, 13),
        ("edf/chtypes_edf.edf", 29, 200, 5, 8),
        ("edf/duplicate_channel_labels.edf", 3, 250, 10, 0),
        ("edf/test_utf8_annotations.edf", 10, 200, 10, 2),
        ("eeglab/test_epochs_onefile.set", 2, 50, 0.64, 4),
        ("fif/test_bin_raw.fif", 32, 1000, 7.9, 10),
        ("gtec/subject_0_noSignals_s3_r1.hdf5", 1, 256, 80058 / 256, 62),
        ("xdf/clock_resets.xdf", 8, 100, 278.15, 175),
        ("xdf/minimal.xdf", 3, 10, 0.9, 9),
        ("xdf/ssvep_example.xdf", 7, 300, 33002 / 300, 258),
        ("xdf/sub-P001_ses-S001_task-P300Checkboard_run-001_eeg.xdf", 16, 256, 74.5, 73),  # and one empty
    ],
)
def test_real_files_open_with_their_channels_rate_and_events(shared, name, channels, rate_hz, seconds, events):
    if name.startswith(("ant", "curry", "neuroscan")):
        dev_group("antio")
    recording = read(shared / "data/formats" / name)
    assert (len(set(recording.channels)), recording.rate_hz, len(recording.events)) == (channels, rate_hz, events)
    assert recording.seconds == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bids/ds004306-metadata-only", "no signal file"),
        ("eeglab/test_raw_h5.set", r"test_raw_h5\.fdt"),
        ("gdf/test_1ch.gdf", "no EEG channel: ECG"),
        ("gtec/sub-subject_0_ses-3_task-Default_run-001_no_signals.xdf", "markers only"),
        ("xdf/empty_streams.xdf", "no EEG stream"),
        ("xdf", "not a BIDS folder"),
    ],
)
def test_real_files_without_eeg_get_the_cause(shared, name, cause):
    with pytest.raises(InputError, match=cause):
        read(shared / "data/formats" / name)


@pytest.mark.parametrize("name", ["eegmmidb/S002R04.edf", "formats/edf/test_utf8_annotations.edf"])
def test_edf_samples_and_events_equal_those_of_another_library(shared, name):
    recording, other = read(shared / "data" / name), edfio.read_edf(shared / "data" / name)
    np.testing.assert_allclose(recording.samples_uv[0], other.signals[0].data, atol=1e-3)
    assert marks(recording) == [(note.text, round(note.onset * recording.rate_hz)) for note in other.annotations]


def test_trigger_codes_equal_mnes_and_the_markers_of_the_same_recording(shared):
    formats = shared / "data/formats"
    bdf = formats / "bdf/test_bdf_stim_channel.bdf"
    found = mne.find_events(mne.io.read_raw(bdf, verbose="error"), shortest_event=1, verbose="error")
    assert marks(read(bdf)) == [(str(code), sample) for sample, _, code in found]
    fif, brainvision = read(formats / "fif/test_bin_raw.fif"), read(formats / "brainvision/test.vhdr")
    assert set(marks(fif)) < {(name[-3:], sample) for name, sample in marks(brainvision)}
    np.testing.assert_allclose(fif.samples_uv[:26], brainvision.samples_uv, atol=1e-3)


def test_g_recorder_samples_and_events_are_those_stored(shared):
    path = shared / "data/formats/gtec/subject_0_noSignals_s3_r1.hdf5"
    recording = read(path)
    with h5py.File(path) as file:
        np.testing.assert_array_equal(recording.samples_uv, file["RawData/Samples"][()].T)
        pen_down = file["AsynchronData/Time"][()][file["AsynchronData/TypeID"][()] == 14]
    assert [sample for name, sample in marks(recording) if name == "Trigger 3/pendown"] == pen_down.tolist()


def test_gdf_opens_once_its_channel_is_eeg(shared, tmp_path):
    (tmp_path / "a.gdf").write_bytes((shared / "data/formats/gdf/test_1ch.gdf").read_bytes().replace(b"ECG", b"Cz ", 1))
    recording = read(tmp_path / "a.gdf")
    assert (recording.channels, recording.rate_hz, recording.seconds) == (("Cz",), 150, 30)


@pytest.mark.parametrize("name", ["a_raw.fif", "a.fif.gz", "a.edf", "a.bdf", "a.vhdr"])
def test_every_format_gives_the_same_microvolts_and_samples(tmp_path, name):
    path = save(make_raw(), tmp_path / name)
    if name == "a.edf":
        path = path.rename(tmp_path / "RUN 1.EDF")
    recording = read(path)
    np.testing.assert_allclose(recording.samples_uv, EEG_UV, atol=0.01)
    assert [(name.removeprefix("Comment/"), sample) for name, sample in marks(recording)] == [
        ("imagine/dog", 2 * RATE),
        ("imagine/cup", 10 * RATE),
    ]
    assert not recording.notes


@pytest.mark.parametrize("date", [None, 1_700_000_000])
def test_events_of_a_cropped_file_count_from_its_first_sample(tmp_path, date):
    raw = make_raw(first_samp=5000).set_meas_date(date).crop(1)
    assert [sample for _, sample in marks(read(save(raw, tmp_path / "a_raw.fif")))] == [RATE, 9 * RATE]


def test_a_trigger_that_is_also_a_marker_or_one_line_of_the_port_counts_once(tmp_path):
    codes = np.zeros(20 * RATE)
    codes[100:110], codes[900] = 1, 2
    raw = make_raw([("STI 014", "stim", codes), ("STI 001", "stim", 5.0 * (codes == 1))]).set_annotations(None)
    assert marks(read(save(raw, tmp_path / "a_raw.fif"))) == [("1", 100), ("2", 900)]
    raw.set_annotations(mne.Annotations([100 / RATE, 900 / RATE], 0, ["Stimulus/S  1", "Stimulus/S  2"]))
    assert marks(read(save(raw, tmp_path / "b_raw.fif"))) == [("Stimulus/S  1", 100), ("Stimulus/S  2", 900)]


def test_a_setting_names_the_trigger_channel(tmp_path):
    codes = np.zeros(20 * RATE)
    codes[100:110] = 1
    raw = make_raw([("Status", "stim", codes), ("X7", "eeg", np.roll(codes, 50) * 3e-6)]).set_annotations(None)
    path = save(raw, tmp_path / "a_raw.fif")
    (recording,) = read_recordings(path, ChannelSettings(trigger="x7"))
    assert (marks(recording), recording.channels) == ([("3", 150)], tuple(NAMES))
    with pytest.raises(InputError, match="Status, X7"):
        read_recordings(path, ChannelSettings(trigger="X8"))


@pytest.mark.parametrize("name", ["a_raw.fif", "a.edf", "a.vhdr"])
def test_a_span_marked_bad_spoils_the_trials_that_it_touches(tmp_path, name):
    raw = make_raw()
    raw.annotations.append([5.5, 9, 11], [1, 1, 1], ["BadMovement", "bad_blink", "badger"])
    recording = read(save(raw, tmp_path / name))
    assert [bool(recording.epoch(second * RATE, (0, 4)).fault) for second in (1, 2, 10)] == [False, True, False]


@pytest.mark.parametrize(("name", "unit"), [("a_raw.fif", "mV"), ("a.edf", "nV"), ("a.bdf", "nV"), ("a.vhdr", "nV")])
def test_a_wrong_unit_is_refused_and_the_setting_overrules_it(tmp_path, name, unit):
    path = save(make_raw().apply_function(lambda volts: volts * 1000), tmp_path / name)
    with pytest.raises(InputError, match="`unit`"):
        read(path)
    np.testing.assert_allclose(read_recordings(path, ChannelSettings(unit=unit))[0].samples_uv, EEG_UV, atol=0.01)


def test_a_reader_that_is_not_installed_is_named(shared, monkeypatch):
    monkeypatch.setitem(sys.modules, "antio", None)
    with pytest.raises(InputError, match=r"antio.*\[formats\]"):
        read(shared / "data/formats/ant/annotated.cnt")


def test_a_counter_or_clock_under_an_electrodes_name_is_left_out(tmp_path):
    ticks = np.arange(20 * RATE)
    clock = np.cumsum(np.random.default_rng(1).uniform(0.5, 1, len(ticks)))
    raw = make_raw([("F3", "eeg", ticks % 256 * 1e-6), ("F4", "eeg", clock), ("VEOG", "eog", EEG_UV[0] * 1e-5)])
    recording = read(save(raw, tmp_path / "a_raw.fif"))
    assert (recording.channels, list(recording.left_out)) == (tuple(NAMES), ["F3", "F4", "VEOG"])
    np.testing.assert_allclose(recording.eye_uv, EEG_UV[:1] * 10, rtol=1e-6)


def test_a_bad_channel_is_left_out_but_can_be_had_as_a_dead_one(tmp_path):
    raw = make_raw()
    raw.info["bads"] = ["Cz"]
    recording = read(save(raw, tmp_path / "a_raw.fif"))
    assert "Cz" not in recording.channels
    np.testing.assert_allclose(recording.with_channels(["Oz", "Cz"]).samples_uv, EEG_UV[[3, 1]] * [[1], [0]], rtol=1e-6)
    with pytest.raises(InputError, match="missing: C3"):
        recording.with_channels(["C3"])


def test_one_nan_touches_only_its_own_trial(tmp_path):
    raw = make_raw()
    raw[1, 3 * RATE] = np.nan
    recording = read(save(raw, tmp_path / "a_raw.fif"))
    first, second = (recording.epoch(event.sample, (0, 4)).samples_uv for event in recording.events)
    assert np.isnan(first).sum() == 1
    np.testing.assert_allclose(second, EEG_UV[:, 10 * RATE : 14 * RATE], rtol=1e-6)


def test_a_trial_across_a_join_or_past_the_end_is_faulty(tmp_path):
    recording = read(save(mne.concatenate_raws([make_raw(), make_raw()]), tmp_path / "a_raw.fif"))
    assert (recording.breaks, len(recording.events)) == ((20 * RATE,), 4)
    onsets = [-1, 0, 16 * RATE, 16 * RATE + 1, 20 * RATE, 36 * RATE, 36 * RATE + 1]
    assert [bool(recording.epoch(onset, (0, 4)).fault) for onset in onsets] == [1, 0, 0, 1, 0, 0, 1]


@pytest.mark.parametrize("start_s", [-0.5, 0, 0.5])
def test_stored_epochs_are_cut_at_their_events_and_never_into_each_other(tmp_path, start_s):
    epochs = mne.Epochs(make_raw(), tmin=start_s, tmax=2, baseline=None, preload=True, verbose="error")
    recording = read(save(epochs, tmp_path / "any name.fif"))
    assert [name for name, _ in marks(recording)] == ["imagine/dog", "imagine/cup"]
    epoch = recording.epoch(recording.events[1].sample, (0.5, 2))
    assert epoch.fault is None
    np.testing.assert_allclose(epoch.samples_uv, EEG_UV[:, round(10.5 * RATE) : 12 * RATE], rtol=1e-6)
    assert recording.epoch(recording.events[0].sample, (0.5, 2.1)).fault


def test_a_faster_side_channel_does_not_change_the_rate_and_markers_alone_are_refused(tmp_path):
    signals = [edfio.EdfSignal(EEG_UV[0], RATE, label="Cz"), edfio.EdfSignal(EEG_UV.ravel(), 4 * RATE, label="ECG")]
    edfio.Edf(signals).write(tmp_path / "a.edf")
    recording = read(tmp_path / "a.edf")
    assert (recording.rate_hz, list(recording.left_out)) == (RATE, ["ECG"])
    np.testing.assert_allclose(recording.samples_uv, EEG_UV[:1], atol=0.01)
    edfio.Edf([], annotations=[edfio.EdfAnnotation(1, None, "go")]).write(tmp_path / "b.edf")
    with pytest.raises(InputError, match="markers only"):
        read(tmp_path / "b.edf")


def test_markers_after_a_pause_in_a_discontinuous_edf_keep_their_samples(tmp_path):
    signals = [edfio.EdfSignal(row[: 9 * RATE], RATE, label=name) for row, name in zip(EEG_UV, NAMES, strict=True)]
    notes = [edfio.EdfAnnotation(onset, None, text) for onset, text in [(1, "before"), (4.5, "pause"), (7, "after")]]
    content = bytearray(edfio.Edf(signals, annotations=notes).to_bytes().replace(b"EDF+C", b"EDF+D"))
    for second in (8, 7, 6, 5, 4):  # these records began a second later
        content = content.replace(b"+%d\x14\x14" % second, b"+%d\x14\x14" % (second + 1))
    (tmp_path / "a.edf").write_bytes(content)
    recording = read(tmp_path / "a.edf")
    assert recording.breaks == (4 * RATE,)
    assert [(event.name, event.sample) for event in recording.events if not event.fault] == [
        ("before", RATE),
        ("after", 6 * RATE),
    ]


@pytest.mark.parametrize("name", ["a_raw.fif", "a.edf", "a.bdf", "a.vhdr"])
def test_a_file_cut_anywhere_gives_its_start_and_says_so_or_names_the_cause(tmp_path, name):
    path = save(make_raw(), tmp_path / name)
    whole = read(path).samples_uv
    cut = path.with_suffix(".eeg") if name == "a.vhdr" else path
    content, outcomes = cut.read_bytes(), Counter()
    for size in [0, 3, 100, 300, 1500, *range(3001, len(content) * 2 // 5, 2203)]:
        cut.write_bytes(content[:size])
        try:
            recording = read(path)
        except InputError as error:
            assert name in str(error) and "\n" not in str(error)
            outcomes["refused"] += 1
        else:
            np.testing.assert_array_equal(recording.samples_uv, whole[:, : recording.samples_uv.shape[1]])
            assert "cut short" in recording.notes[0]
            outcomes["opened"] += 1
    assert outcomes["opened"] >= 2 and outcomes["refused"] >= 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.edf", None, "does not exist"),
        ("a.xdf", b"", "empty"),
        ("a.fif", b"time,Cz\n0,1\n", r"as a \.fif file.*export it as EDF"),
        ("a.csv", b"time,Cz\n0,1\n", "muse-lsl.*`timestamps`"),
        ("a.xyz", b"Brain Vision", "export it as EDF"),
        ("a.set", b"MATLAB 5.0" + bytes(300), r"as a \.set file"),
        ("a.hdf5", b"\x89HDF" + bytes(300), "g.Recorder"),
        ("a.gdf", b"GDF 2.10" + bytes(30), r"as a \.gdf file"),
        ("a.cnt", b"\x01" * 3000, "Neuroscan or ANT"),
        ("a.dat", b"\x01" * 300, "^(?!.*vhdr).*Curry or BCI2000"),
        ("a.eeg", b"\x01" * 300, r"Nihon Kohden.*\.vhdr"),
    ],
)
def test_an_unreadable_file_gets_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


def test_a_header_without_its_samples_names_the_missing_file(shared, tmp_path):
    for name in ("test.vhdr", "test.vmrk"):
        shutil.copyfile(shared / "data/formats/brainvision" / name, tmp_path / name)
    with pytest.raises(InputError, match=r"test\.eeg is missing"):
        read(tmp_path / "test.vhdr")


def test_inspect_prints_json_alone_with_trials_under_the_map(cli, shared):
    done = cli("inspect", shared / "data/formats/brainvision/test.vhdr", "--json", "--event", "Stimulus/S253=dog")
    facts = json.loads(done.stdout)
    assert (facts["eeg_channels"][:2], facts["sampling_rate"], facts["seconds"]) == (["Fp1", "Fp2"], 1000, 7.9)
    assert (facts["events"]["Stimulus/S255"], facts["trials"], facts["gaps_s"]) == (5, {"imagine/dog": 2}, [])
    assert sum(facts["unusable_trials"].values()) == 1 and "HL" in facts["left_out"]


def test_inspect_shows_markers_as_plain_text(cli, tmp_path):
    raw = make_raw().set_annotations(mne.Annotations([1], 0, ["[/bold] \x1b[2J"]))
    shown = cli("inspect", save(raw, tmp_path / "a_raw.fif")).stdout
    assert "4 channels at 128 Hz, 20.0 s" in shown and "[/bold] ?[2J" in shown and "--event" in shown
