import numpy as np
import pytest

from dreamwalking.acquisition.file_settings import ChannelSettings
from dreamwalking.acquisition.readers import read_recordings
from dreamwalking.base.errors import InputError

EEG_UV = np.random.default_rng(0).normal(0, 20, (1600, 4)).round(2)
ROWS = [
    (n, 1.7e9 + n / 200 + (n >= 1000), ",".join(map(str, row)), {50: 1, 700: 2}.get(n, 0))
    for n, row in enumerate(EEG_UV)
]
TABLES = {
    "muse.csv": "timestamps,TP9,AF7,AF8,TP10,Right AUX,Marker0\n"
    + "".join(f"{at:.3f},{eeg},0.5,{code}\n" for _, at, eeg, code in ROWS),
    "OpenBCI-RAW.txt": "%OpenBCI Raw EXG Data\n%Number of channels = 4\n%Sample Rate = 200 Hz\n"
    "Sample Index, EXG Channel 0, EXG Channel 1, EXG Channel 2, EXG Channel 3, Accel Channel 0, Other, Other, "
    "Timestamp, Marker Channel, Timestamp (Formatted)\n"
    + "".join(
        f"{n % 200},{eeg}, 0.1, 192.0, 0.0, {at:.12E}, {code}.0, 2023-11-14 22:13:20.000\n" for n, at, eeg, code in ROWS
    ),
}
SAVED = {
    "as written": lambda text: text,
    "by Notepad": lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n",
    "by a spreadsheet": lambda text: text.replace("\n", ",,\n") + ",,,,\n",
    "in quotes": lambda text: '"' + text.replace(", ", ",").replace(",", '","').replace("\n", '"\n"')[:-1],
    "cut short": lambda text: text + "7,3.2,1",
}


def read(path, content):
    path.write_bytes(content)
    return read_recordings(path, ChannelSettings())[0]


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("way", SAVED)
def test_a_table_gives_its_samples_markers_and_pauses_however_it_was_saved(tmp_path, name, way):
    recording = read(tmp_path / name, SAVED[way](TABLES[name]).encode())
    np.testing.assert_allclose(recording.samples_uv, EEG_UV.T, rtol=1e-6)
    assert [(event.name, event.sample) for event in recording.events] == [("1", 50), ("2", 700)]
    assert (recording.rate_hz, recording.breaks, bool(recording.notes)) == (200, (1000,), way == "cut short")


@pytest.mark.parametrize("name", TABLES)
def test_decimal_commas_and_utf_16_are_refused_with_the_form_that_is_read(tmp_path, name):
    for content in (TABLES[name].replace(",", ";").replace(".", ",").encode(), TABLES[name].encode("utf-16")):
        with pytest.raises(InputError, match="UTF-8 with commas between columns and decimal points"):
            read(tmp_path / name, content)


def test_markers_may_be_words_and_rounded_stamps_are_refused(tmp_path):
    recording = read(tmp_path / "a.csv", TABLES["muse.csv"].replace(",0.5,1\n", ",0.5,imagine/dog\n").encode())
    assert [event.name for event in recording.events] == ["imagine/dog", "2"]
    with pytest.raises(InputError, match="spreadsheet"):
        read(tmp_path / "a.csv", b"timestamps,TP9\n" + b"1.7E+09,3\n" * 900)
