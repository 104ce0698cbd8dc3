import mne
import numpy as np
import pytest
from pydantic import ValidationError

from dreamwalking.acquisition.channels.electrodes import eye_channels, normalise, scalp_xy
from dreamwalking.acquisition.channels.layout import layout_of, pick
from dreamwalking.acquisition.channels.montage import PRESETS
from dreamwalking.acquisition.file_settings import ChannelSettings
from dreamwalking.base.errors import InputError

NAMES = ["Fp1", "Cz", "P7", "Oz"]
EEG_UV = np.random.default_rng(0).normal(0, 20, (4, 500))


def layout(labels=NAMES, types=None, unit="", **settings):
    return layout_of(labels, types or [""] * len(labels), [unit] * len(labels), ChannelSettings(**settings))


@pytest.mark.parametrize(
    ("label", "name"),
    {
        "FP1": "Fp1",
        "Fc5.": "FC5",
        "Cz..": "Cz",
        "EEG Oz-Ref": "Oz",
        "EEG T5-LE": "P7",
        "T3": "T7",
        "C3-A2": "C3",
        "fcc3H": "FCC3h",
        "AFPZ": "AFpz",
        "Fp1-F7": "Fp1-F7",
        " EEG 001 ": "EEG 001",
        "C11": "C11",
    }.items(),
)
def test_a_label_gets_its_standard_spelling(label, name):
    assert normalise(label) == name


def test_names_and_places_agree_with_mne():
    builtin = mne.channels.get_builtin_montages()
    kind = "spherical_1005" if "spherical_1005" in builtin else "easycap-M1"
    for name, (x, y, z) in mne.channels.make_standard_montage(kind).get_positions()["ch_pos"].items():
        radius = np.arctan2(np.hypot(x, y), z) / (np.pi / 2)
        if radius < 1.01:
            assert normalise(name.upper()) == name
            assert np.hypot(*(np.array([x, y]) / (np.hypot(x, y) or 1) * radius - scalp_xy(name))) < 0.25, name
    assert scalp_xy("EEG 001") is None
    assert eye_channels(["Cz", "Fp1", "AF8", "Fz", "F7", "Oz", "Ch1"]) == ("Fp1", "AF8", "F7")


@pytest.mark.parametrize("offset_uv", [0, 5000])
@pytest.mark.parametrize(
    ("unit", "factor"),
    [(unit, factor) for unit in ("uV", "µV", "microvolts", "-6", "", "V", "0", "a.u.") for factor in (1, 1e-6)]
    + [("mV", 1e-3), ("-3", 1e-3), ("nV", 1e3)],
)
def test_volts_and_microvolts_give_the_same_samples_whatever_is_declared(unit, factor, offset_uv):
    raw = ((EEG_UV + offset_uv) * factor).astype(np.float32)
    before = raw.copy()
    samples = layout(unit=unit).microvolts(raw)
    assert samples.dtype == np.float32
    np.testing.assert_allclose(samples, EEG_UV + offset_uv, rtol=2e-7)
    np.testing.assert_array_equal(raw, before)


def test_the_unit_setting_settles_millivolts():
    found = layout_of(NAMES, [""] * 4, [""] * 4, ChannelSettings(unit="mV"))
    np.testing.assert_allclose(found.microvolts(EEG_UV / 1000), EEG_UV, rtol=1e-6)


def test_dead_channels_and_nan_do_not_mislead_the_unit():
    raw = EEG_UV.copy()
    raw[:2], raw[2, 7] = 0, np.nan
    raw[3, 3:] = raw[3, 3]
    for factor in (1, 1e-6):
        np.testing.assert_allclose(layout().microvolts(raw * factor), raw, rtol=1e-6)
    assert layout().microvolts(np.zeros((4, 0))).shape == (4, 0)


def test_columns_that_only_claim_to_be_eeg_are_left_out_and_listed():
    others = ["Counter", "Timestamp", "TRG", "ACC_X", "Gyroscope Y", "Battery Level", "VEOG", "STI 014", "Right AUX"]
    found = layout([others[0], *NAMES, *others[1:]], ["EEG"] * 13)
    assert (found.names, found.columns, list(found.left_out)) == (tuple(NAMES), (1, 2, 3, 4), others)
    assert dict(found.eyes) == {"VEOG": 10}


@pytest.mark.parametrize(
    ("eeg", "others"),
    [
        (NAMES, ["RAW_CQ", "EQ_Cz", "SYNC", "FwBufferSize", "POW.Cz.Theta", "POW.Cz.Alpha", "HL", "Ch9", "X1", "Q0"]),
        ([*(f"E{n}" for n in range(1, 33)), "Cz"], ["VREF"]),
        (["1Z", "2Z", "3LA", "M1", "M2"], ["Light"]),
        (["Fp1-F7", "F7-T7", "Cz", "CB1"], ["Belt"]),
    ],
)
def test_where_a_source_names_scalp_positions_those_are_the_eeg(eeg, others):
    assert layout([*eeg, *others]).names == tuple(eeg)
    assert layout([*eeg, *others], include=others[-1]).names == (*eeg, others[-1])


def test_a_motion_file_has_no_eeg():
    with pytest.raises(InputError, match="no EEG channel"):
        layout(["COUNTER_MEMS", "Q0", "Q1", "Q2", "Q3", "ACCX", "MOT.MagZ"])


def test_biosemis_banks_are_all_eeg_and_none_is_a_scalp_position():
    banks = [f"{bank}{n}" for bank in "ABCD" for n in range(1, 33)]
    found = layout([*banks, "EXG1", "Status"], reference="A1", exclude="C4")
    assert (len(found.names), found.reference, any(map(scalp_xy, found.names))) == (126, (0,), False)


def test_the_rules_of_the_first_release_keep_its_channels_and_units():
    found = layout([*NAMES, "RAW_CQ", "SYNC", "A3", "A4", "A5"], unit="uV", rules=1)
    assert (len(found.names), found.size_fault(EEG_UV * 1000, 128)) == (9, None)
    for rules, factor in ((1, 1), (2, 1000)):
        found = layout_of(NAMES, [""] * 4, ["uV"] * 4, ChannelSettings(unit="mV", rules=rules))
        np.testing.assert_allclose(found.microvolts(EEG_UV), EEG_UV * factor, rtol=1e-6)


def test_a_thousand_times_too_much_or_little_is_no_eeg_but_hum_drift_and_a_dead_cap_are_not_about_units():
    time_s = np.arange(500) / 250
    signals = EEG_UV * 1000, EEG_UV / 1000, EEG_UV + 9000 * np.sin(100 * np.pi * time_s) + 5000 * time_s, EEG_UV * 0
    assert [bool(layout().size_fault(samples, 250)) for samples in signals] == [True, True, False, False]


def test_declared_types_select_unlabelled_columns():
    found = layout(["", "", "", ""], ["EEG", "digital", "EEG", "ValidationIndicator"])
    assert (found.names, found.named, list(found.left_out)) == (("Ch1", "Ch3"), False, ["Ch2", "Ch4"])


def test_scalp_names_count_where_nothing_is_declared_as_eeg():
    assert layout([*NAMES, "light"], ["misc"] * 5).names == tuple(NAMES)


def test_reordered_and_respelt_channels_give_the_same_samples():
    found = layout(["EEG Oz-Ref", "T5", "FP1", "Cz.."])
    samples = found.microvolts(EEG_UV[[3, 2, 0, 1]])[pick(found.names, NAMES)]
    np.testing.assert_array_equal(samples, layout().microvolts(EEG_UV))


@pytest.mark.parametrize("labels", [["Fp1", "Cz"], ["", "", "", ""]])
def test_missing_channels_are_named_with_the_cure(labels):
    with pytest.raises(InputError, match=r"P7, Oz.*`montage` under \[channels\]"):
        pick(layout(labels).names, NAMES)


def test_a_montage_names_numbered_inputs_but_never_renames_scalp_positions():
    found = layout(["1", "2", "3", "4", "Trigger"], montage=["-", "fp1", "T5", "HEOG"])
    assert (found.names, found.columns, found.named) == (("Fp1", "P7"), (1, 2), True)
    assert list(found.left_out) == ["1", "HEOG", "Trigger"]
    assert layout(montage="gtec64").names == tuple(NAMES)


def test_a_montage_of_the_wrong_length_is_refused_until_the_extra_input_is_excluded():
    with pytest.raises(InputError, match=r"names 64 channels.*has 65"):
        layout([""] * 65, montage="gtec64")
    assert layout([""] * 65, montage="gtec64", exclude=["Ch65", "A1"]).names[-2:] == ("F10", "A2")


def test_the_presets_follow_real_caps(shared):
    formats = shared / "data/formats"
    assert PRESETS["biosemi64"].split() == mne.channels.make_standard_montage("biosemi64").ch_names
    recorded = mne.io.read_raw(next(formats.glob("bids/tiny_bids/**/*.vhdr")), verbose="error")
    assert PRESETS["acticap64"].split() == recorded.ch_names[:64]
    assert len({scalp_xy(name) for name in PRESETS["gtec64"].split()} - {None}) == 64


def test_reference_electrodes_are_subtracted_and_a_dead_channel_stays_flat():
    raw = EEG_UV.copy()
    raw[1] = 7
    found = layout(["Fp1", "Cz", "A1", "A2"], reference=["a1", "a2"])
    assert found.names == ("Fp1", "Cz")
    np.testing.assert_allclose(found.microvolts(raw), [raw[0] - raw[2:].mean(axis=0), raw[1]], atol=1e-4)
    averaged = layout(reference="average").microvolts(raw)
    np.testing.assert_allclose(averaged[[0, 2, 3]].sum(axis=0), 0, atol=1e-4)
    assert np.ptp(averaged[1]) == 0


def test_a_reference_without_a_column_is_the_amplifiers_own_but_a_typo_is_refused():
    np.testing.assert_array_equal(layout(reference="CPz").microvolts(EEG_UV), EEG_UV.astype(np.float32))
    with pytest.raises(InputError, match="avrage"):
        layout(reference="avrage")


MONTAGES = {
    "plain.txt": "Fp1\nCz\nP7\nOz\n",
    "notepad.txt": "\ufeffFP1 \r\n\r\ncz\r\nT5\r\nOz",
    "one-line.txt": "Fp1, Cz, P7, Oz\n",
    "spaces.txt": "Fp1 Cz P7 Oz\n",
    "numbered.txt": "1 Fp1\n2 Cz\n3 P7\n4 Oz\n",
    "excel.csv": 'Our cap;;\n;;\nChannel;Name;Note\n3;P7;\n1;"Fp1";"left; front"\n2;Cz;\n4;Oz;\n;;\n',
    "channels.tsv": "name\ttype\treference\nFp1\tEEG\tFCz\nCz\tEEG\tFCz\nP7\tEEG\tFCz\nOz\tEEG\tFCz\n",
    "eeglab.locs": "1\t-18\t.511\t   Fp1.\n2\t0\t0\tCz..\n3\t-126\t.5\tP7..\n4\t180\t.5\tOz..\n",
    "besa.sfp": "FidNz 0 9 -2\nFp1 -2 8 0\nCz 0 0 9\nP7 -7 -5 0\nOz 0 -9 0\n",
    "ant.elc": "NumberPositions= 4\nPositions\n1 2 3\nLabels\nFp1\tCz\nP7\tOz\n",
    "cap.bvef": "<Electrodes><Electrode><Name>GND</Name></Electrode>"
    + "".join(f"<Electrode><Name>{n}</Name><Number>{i + 1}</Number></Electrode>" for i, n in enumerate(NAMES))
    + "</Electrodes>",
}


@pytest.mark.parametrize("name", MONTAGES)
def test_montage_files_as_labs_have_them_give_the_same_names(tmp_path, name):
    (tmp_path / name).write_bytes(MONTAGES[name].encode())
    settings = ChannelSettings.model_validate({"montage": name}, context={"folder": tmp_path})
    (tmp_path / name).unlink()
    assert ChannelSettings.model_validate(settings.model_dump(mode="json")).montage == tuple(NAMES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "gtec64"),
        (b"", "no channel names"),
        (b"Fp1\nCz\nFP1\n", "Fp1 twice"),
        ("Fp1\nCz".encode("utf-16"), "UTF-8"),
        (b"Fp1,Fp2\nC3,C4\n", "several columns"),
        (b"1,Fp1\n2,Cz\n4,Oz\n", "numbers"),
    ],
)
def test_an_unclear_montage_file_is_refused_with_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "cap.txt").write_bytes(content)
    with pytest.raises(ValidationError, match=cause):
        ChannelSettings(montage=str(tmp_path / "cap.txt"))
