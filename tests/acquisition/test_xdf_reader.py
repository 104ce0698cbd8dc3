import gzip
import struct

import numpy as np
import pytest
import pyxdf

from dreamwalking.acquisition.description import StreamDescription
from dreamwalking.acquisition.events import find_cues
from dreamwalking.acquisition.file_settings import ChannelSettings, EventSettings
from dreamwalking.acquisition.live.source import Chunk
from dreamwalking.acquisition.readers import read_recordings
from dreamwalking.acquisition.xdf.writer import BOUNDARY, XdfWriter
from dreamwalking.base.errors import InputError

RATE = 128
NOISE = np.random.default_rng(0).normal(0, 20, (40 * RATE, 2)).astype(np.float32)
STAMPS = 1_400_000 + np.arange(len(NOISE)) / RATE


def chunk(tag, content):
    return struct.pack("<BIH", 4, len(content) + 2, tag) + content


def header(number, name="amp", kind="EEG", rate=RATE, form="float32", count=2):
    facts = {"name": name, "type": kind, "nominal_srate": rate, "channel_format": form, "channel_count": count}
    facts |= {"source_id": f"id{number}", "hostname": f"host{number}"}
    xml = "".join(f"<{key}>{value}</{key}>" for key, value in facts.items())
    return chunk(2, struct.pack("<I", number) + f"<info>{xml}</info>".encode())


def marker_header(number, kind="Markers", rate=0):
    return header(number, "cues", kind, rate, "string", 1)


def samples(number, stamps, values):
    records = np.zeros(len(stamps), [("width", "u1"), ("stamp", "<f8"), ("values", values.dtype, values.shape[1:])])
    records["width"], records["stamp"], records["values"] = 8, stamps, values
    return chunk(3, struct.pack("<IBI", number, 4, len(stamps)) + records.tobytes())


def marker(number, stamp, text):
    return chunk(3, struct.pack("<IBBBdBB", number, 1, 1, 8, stamp, 1, len(text)) + text.encode())


def offset(number, time_s, offset_s):
    return chunk(4, struct.pack("<Idd", number, time_s, offset_s))


@pytest.fixture
def read(tmp_path):
    def read(*chunks, **settings):
        (tmp_path / "a.xdf").write_bytes(b"XDF:" + b"".join(chunks))
        return read_recordings(tmp_path / "a.xdf", ChannelSettings(**settings))[0]

    return read


def marks(recording):
    return [(event.name, event.sample) for event in recording.events]


def test_markers_are_found_in_the_second_stream_of_one_name_whatever_its_type(read):
    headers = marker_header(1), marker_header(2, kind="Unity"), header(3), marker_header(4)
    recording = read(*headers, samples(3, STAMPS, NOISE), *(marker(n, STAMPS[77], "see/dog") for n in (2, 4)))
    assert marks(recording) == [("see/dog", 77)]
    assert recording.left_out == {'stream 1 "cues"': "empty"}
    np.testing.assert_array_equal(recording.samples_uv, NOISE.T)


def test_markers_of_a_stream_that_declares_a_rate_are_not_regularised(read):
    onsets = [10, 30, 45, 200, 210, 400]
    markers = [marker(2, STAMPS[onset], "go") for onset in onsets]
    recording = read(header(1), marker_header(2, rate=1), samples(1, STAMPS, NOISE), *markers)
    assert [event.sample for event in recording.events] == onsets


def test_numeric_markers_and_trigger_lines_are_named_by_their_codes(read):
    line = np.zeros((len(STAMPS), 1), np.int32)
    line[300:320] = 7
    headers = header(1), header(2, "a", "codes", 0, "int32", 1), header(3, "b", "Trigger", RATE, "int32", 1)
    codes = samples(2, STAMPS[[5, 9]], np.array([[1], [1]], np.int32))
    recording = read(*headers, samples(1, STAMPS, NOISE), codes, samples(3, STAMPS, line))
    assert marks(recording) == [("1", 5), ("1", 9), ("7", 300)]


def test_markers_from_another_computer_are_brought_to_the_eegs_clock(read):
    offsets = [offset(n, STAMPS[i] + ahead, -ahead) for i in (0, 640, 1280) for n, ahead in ((1, 0), (2, 500))]
    chunks = samples(1, STAMPS, NOISE), marker(2, STAMPS[900] + 500, "go")
    assert marks(read(header(1), marker_header(2), *offsets, *chunks)) == [("go", 900)]


def test_an_amplifier_slower_than_it_declares_keeps_events_on_their_samples(read):
    """Ten minutes at six times the error of 499.83 Hz for 500 drift as far as an hour does: 1.2 s."""
    stamps = 1000 + np.arange(600 * RATE) / (RATE * (1 - 6 * 0.17 / 500))
    onsets = [100, len(stamps) // 2, len(stamps) - 600]
    markers = [marker(2, stamps[onset], "go") for onset in onsets]
    recording = read(header(1), marker_header(2), samples(1, stamps, np.tile(NOISE, (15, 1))), *markers)
    assert ([event.sample for event in recording.events], recording.breaks) == (onsets, ())


@pytest.mark.parametrize("declared_hz", [0, 125, 256, 64])
def test_the_stamps_give_the_rate_where_none_or_a_wrong_one_is_declared(read, declared_hz):
    kept = np.r_[: 10 * RATE, 11 * RATE : len(STAMPS)]
    late = STAMPS + np.random.default_rng(0).uniform(0, 0.002, len(STAMPS))
    chunks = samples(1, late[kept], NOISE[kept]), marker(2, STAMPS[30 * RATE], "go")
    recording = read(header(1, rate=declared_hz), marker_header(2), *chunks)
    assert (recording.rate_hz, recording.breaks, recording.events[0].onset_s) == (RATE, (10 * RATE,), 29)


def test_lost_packets_do_not_change_the_rate(read):
    kept = np.arange(len(STAMPS)) % 100 >= 4
    assert read(header(1), samples(1, STAMPS[kept], NOISE[kept])).rate_hz == RATE


def test_streams_of_one_name_are_two_sources(read):
    chunks = samples(1, STAMPS, NOISE), marker(2, STAMPS[5], "1"), marker(3, STAMPS[50], "1")
    recording = read(header(1), marker_header(2), marker_header(3), *chunks)
    assert [event.source for event in recording.events] == ["cues", "cues#3"]


def test_a_unicorns_combined_stream_gives_its_eight_electrodes(read):
    stamps, values = 1000 + np.arange(600) / 250, np.resize(NOISE, (600, 17))
    recording = read(header(1, "UN-2019.05.51", "Data", 250, count=17), samples(1, stamps, values))
    np.testing.assert_array_equal(recording.samples_uv, values.T[:8])


def test_a_trial_across_a_gap_or_in_it_is_faulty_and_later_ones_keep_their_samples(read):
    kept = np.r_[: 10 * RATE, 11 * RATE : len(STAMPS)]
    markers = [marker(2, STAMPS[round(second * RATE)], "go") for second in (1, 8, 10.5, 20)]
    recording = read(header(1), marker_header(2), samples(1, STAMPS[kept], NOISE[kept]), *markers)
    epochs = [recording.epoch(event.sample, (0.5, 4)) for event in recording.events]
    assert [bool(epoch.fault) for epoch in epochs] == [False, True, True, False]
    np.testing.assert_array_equal(epochs[3].samples_uv, NOISE[round(20.5 * RATE) : 24 * RATE].T)


def test_where_the_clock_passes_a_time_twice_the_order_in_the_file_decides(read):
    half = len(STAMPS) // 2
    chunks = []
    for start in range(0, len(STAMPS), RATE):
        chunks.append(samples(1, STAMPS[start % half :][:RATE], NOISE[start:][:RATE]))
        if start % half == 5 * RATE:
            chunks.append(marker(2, STAMPS[5 * RATE], "go"))
    recording = read(header(1), marker_header(2), *chunks)
    assert (recording.breaks, marks(recording)) == ((half,), [("go", 5 * RATE), ("go", half + 5 * RATE)])


def test_a_real_clock_reset_is_a_break_and_markers_stay_by_their_samples(shared):
    path = shared / "data/formats/xdf/clock_resets.xdf"
    (recording,) = read_recordings(path, ChannelSettings())
    (markers, eeg), _ = pyxdf.load_xdf(path, dejitter_timestamps=False)
    assert recording.breaks == (np.diff(eeg["time_stamps"]).argmax() + 1,)
    placed = [(event.sample, at) for event, at in zip(recording.events, markers["time_stamps"], strict=True)]
    errors_s = [abs(eeg["time_stamps"][sample] - at) for sample, at in placed]
    assert np.median(errors_s) < 0.005 and max(errors_s) < 0.036  # the longest that this sender stalls


def test_two_eeg_streams_are_listed_and_never_guessed_between(read):
    chunks = header(1), header(2), samples(1, STAMPS, NOISE), samples(2, STAMPS, -NOISE)
    with pytest.raises(InputError, match=r"host1, source_id id1.*host2, source_id id2.*`stream`"):
        read(*chunks)
    np.testing.assert_array_equal(read(*chunks, stream="id2").samples_uv, -NOISE.T)


def test_a_file_cut_at_any_byte_gives_every_whole_chunk_and_says_what_was_lost(read):
    start = header(1) + marker_header(2) + samples(1, STAMPS[:3], NOISE[:3])
    rest = [offset(1, STAMPS[3], 0), marker(2, STAMPS[1], "go"), samples(1, STAMPS[3:5], NOISE[3:5])]
    ends = np.cumsum([0, *map(len, rest)])
    for size in range(ends[-1] + 1):
        recording = read(start, b"".join(rest)[:size])
        np.testing.assert_array_equal(recording.samples_uv, NOISE[: 5 if size == ends[-1] else 3].T)
        assert len(recording.events) == (size >= ends[2])
        lost = size - ends[ends <= size].max()
        assert (f"last {lost} bytes" if lost else "never closed") in recording.notes[0]
    for size in (0, 5, 100, len(start) - 1):
        with pytest.raises(InputError, match="no EEG samples"):
            read(start[:size])


def test_reading_picks_up_after_damage_in_the_middle(read):
    first, second = samples(1, STAMPS[:500], NOISE[:500]), samples(1, STAMPS[900:], NOISE[900:])
    recording = read(header(1), first, bytes(999), chunk(5, BOUNDARY), second)
    assert (recording.samples_uv.shape[1], recording.breaks) == (len(NOISE) - 400, (500,))
    assert "in the middle" in recording.notes[0]


def test_the_recorders_own_files_read_back_also_when_compressed_but_not_from_a_newer_version(tmp_path):
    path = tmp_path / "eeg.xdf"
    writer = XdfWriter(path, StreamDescription("a", "b", "c", RATE, ("CZ", "oz"), ("", ""), ("", ""), simulated=True))
    writer.write_clock_offset(STAMPS[0], 0)
    writer.write_samples(Chunk(NOISE * 1e-6, STAMPS))
    writer.write_clock_offset(STAMPS[-1], -1000)
    for onset, text in [(100, "imagine/n02084071"), (900, "imagine")]:
        writer.write_marker(text, STAMPS[onset])
    writer.close()
    (tmp_path / "eeg.xdfz").write_bytes(gzip.compress(path.read_bytes()))
    for name in ("eeg.xdf", "eeg.xdfz"):
        (recording,) = read_recordings(tmp_path / name, ChannelSettings())
        assert (recording.channels, recording.simulated, recording.notes) == (("Cz", "Oz"), True, ())
        assert [event.sample for event, _ in find_cues(recording.events, EventSettings())] == [100]
        np.testing.assert_allclose(recording.samples_uv, NOISE.T, rtol=2e-7)
    path.write_bytes(path.read_bytes().replace(b"<dreamwalking_format>1", b"<dreamwalking_format>2"))
    with pytest.raises(InputError, match="format 2"):
        read_recordings(path, ChannelSettings())
