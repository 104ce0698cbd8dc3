import json
import subprocess
import sys
import threading
import time
import uuid
from contextlib import closing
from queue import Queue

import numpy as np
import pylsl
import pytest

from dreamwalking.acquisition.live.connect import open_source
from dreamwalking.acquisition.live.markers import Marker, MarkerOutlet, open_markers
from dreamwalking.acquisition.live.recorder import Recorder
from dreamwalking.acquisition.live.source import SourceError
from dreamwalking.acquisition.settings import AmplifierSettings
from dreamwalking.acquisition.xdf.recovery import read_own
from dreamwalking.base.errors import InputError

LABELS = ["C3", "Cz", "C4", "Oz"]


@pytest.fixture
def name():
    return f"lab's [cap] {uuid.uuid4().hex[:6]}"


def outlet(name, source_id, labels=LABELS, rate=500, kind="float32"):
    info = pylsl.StreamInfo(name, "EEG", len(labels), rate, kind, source_id)
    info.set_channel_labels(labels)
    info.set_channel_units("uV")
    return pylsl.StreamOutlet(info, max_buffered=3600)


def push(sender, start, count, clock_s=1_400_000.0):
    assert sender.wait_for_consumers(30)
    numbers = np.arange(start, start + count)
    sender.push_chunk(numbers[:, None].repeat(sender.channel_count, axis=1), list(clock_s + numbers / 500))


def connect(stream):
    return closing(open_source(AmplifierSettings(stream=stream, wait_s=30)))


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def refusal(source):
    with pytest.raises(SourceError) as caught:
        until(lambda: source.pull(0.05))
    return str(caught.value)


def test_ten_minutes_sent_at_once_are_recorded_as_sent_though_stop_comes_straight_after(name, tmp_path):
    sender = outlet(name, "a", kind="int32")
    with connect(name) as source, Recorder(source, tmp_path / "eeg.xdf", lambda _: None, print):
        push(sender, 0, 300_000)
    stream, chunk, _ = read_own(tmp_path / "eeg.xdf")
    assert (stream.name, stream.labels, stream.units) == (name, tuple(LABELS), ("uV",) * 4)
    assert chunk.samples.dtype == np.int32
    assert np.array_equal(chunk.samples[:, 3], np.arange(300_000))
    assert np.array_equal(chunk.stamps_s, 1_400_000.0 + np.arange(300_000) / 500)


def test_a_stream_stamped_in_unix_time_is_refused_on_connecting_or_when_it_first_sends(name):
    sender = outlet(name, "a")
    with connect(name) as source:
        push(sender, 0, 10, time.time())
        assert "--lsltime" in refusal(source)

    def send():
        while not stop.wait(0.02):
            sender.push_sample([0] * 4, time.time())

    stop = threading.Event()
    (thread := threading.Thread(target=send)).start()
    try:
        with pytest.raises(InputError, match=r"Unix time.*--lsltime"):
            connect(name)
    finally:
        stop.set()
        thread.join()


@pytest.mark.parametrize(("first_id", "second_id"), [("a", "a"), ("a", "b")])
def test_a_sender_that_dies_is_reported_and_resumed_when_it_returns(name, tmp_path, first_id, second_id):
    sender, problems = outlet(name, first_id), Queue()
    with connect(name) as source, Recorder(source, tmp_path / "eeg.xdf", lambda _: None, problems.put) as recorder:
        push(sender, 0, 1000)
        until(lambda: recorder.health().samples == 1000)
        del sender
        until(lambda: not recorder.health().receiving)
        assert "No EEG is arriving" in problems.get(timeout=30)
        sender = outlet(name, second_id)
        push(sender, 1000, 1000, clock_s=5.0)
        assert problems.get(timeout=30) is None
    assert np.array_equal(read_own(tmp_path / "eeg.xdf")[1].samples[:, 0], np.arange(2000))
    assert recorder.health().gaps == 1


def test_two_streams_of_one_name_are_listed_and_the_other_is_never_taken_for_the_one_that_died(name):
    ours, theirs = outlet(name, f"{name}-1"), outlet(name, f"{name}-2")
    assert len(pylsl.resolve_bypred(f"contains(name, '{name[-6:]}')", minimum=2, timeout=30)) == 2
    host = ours.get_info().hostname()
    with pytest.raises(InputError, match=f"2 LSL streams.*host {host}, source id.*-1`.*-2`"):
        connect(name)
    with connect(f"{name}-1@{host}") as source:
        del ours
        end = time.monotonic() + 1.5
        until(lambda: source.pull(0.05) or time.monotonic() > end)
        assert not theirs.have_consumers()


def test_a_returning_sender_is_refused_while_there_are_two_or_its_channels_differ(name):
    sender = outlet(name, "")
    with connect(name) as source:
        del sender
        twins = [outlet(name, "b", LABELS[::-1]), outlet(name, "c")]
        assert "More than one stream" in refusal(source)
        twins.pop()
        until(lambda: "other channels" in refusal(source))
        assert not twins[0].have_consumers()


def test_a_missing_or_irregular_stream_gets_a_message_with_what_is_there(name):
    sender = outlet(name, "a", rate=0)
    with pytest.raises(InputError, match="declares 0 Hz"):
        connect(name)
    with pytest.raises(InputError, match=f"is called `nothing`.*These are there.*{name[-6:]}"):
        open_source(AmplifierSettings(stream="nothing", wait_s=0.1))
    assert not sender.have_consumers()


def pulled(inlet, count):
    markers = []
    until(lambda: markers.extend(inlet.pull(0.05)) or len(markers) >= count)
    return markers


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("string", ["T1", "T1", "", "è"], {0: "T1", 1: "T1", 3: "è"}),
        ("float32", [0, 7, 7, 2.5], {1: "7", 2: "7", 3: "2.5"}),
    ],
)
def test_markers_keep_their_own_times_though_their_stream_declares_a_rate(name, kind, values, expected):
    sender = pylsl.StreamOutlet(pylsl.StreamInfo(name, "anything", 1, 100, kind, "m"))
    times = 1_400_000 + np.array([0.000_001, 0.3, 4.7, 4.71])
    with closing(open_markers(name, 30)) as inlet:
        for value, time_s in zip(values, times, strict=True):
            sender.push_sample([value], time_s)
        assert pulled(inlet, len(expected)) == [Marker(text, times[index]) for index, text in expected.items()]


def test_a_live_trigger_line_and_a_marker_of_several_columns_are_read_as_in_a_file(name):
    line = np.repeat([0, 1, 3, 0, 2, 0], [200, 1, 9, 200, 1, 50]) | 0xFF00
    sender = pylsl.StreamOutlet(pylsl.StreamInfo(name, "Trigger", 1, 100, "int32", "m"))
    with closing(open_markers(name, 30)) as inlet:
        sender.push_chunk(line[:, None].tolist(), (1000 + np.arange(len(line)) / 100).tolist())
        assert pulled(inlet, 2) == [Marker("3", 1002), Marker("2", 1004.1)]
    sender = pylsl.StreamOutlet(pylsl.StreamInfo(f"{name}b", "Markers", 3, 0, "double64", "n"))
    with closing(open_markers(f"{name}b", 30)) as inlet:
        sender.push_sample([1.7e9, 2, 7], 5)
        (marker,) = pulled(inlet, 1)
    assert [(m.source, m.text) for m in (marker, *marker.beside)] == [(f"{name}b.2", "2"), (f"{name}b.3", "7")]


def test_our_events_can_be_recorded_by_another_program(name):
    with closing(MarkerOutlet(name)) as ours, closing(open_markers(name, 30)) as inlet:
        ours.push("imagine/dog", 12.5)
        assert pulled(inlet, 1) == [Marker("imagine/dog", 12.5)]
    assert open_markers(name, 0) is None


def test_a_killed_recorder_leaves_a_file_that_opens_and_has_lost_under_a_second():
    bench = [sys.executable, "-m", "dreamwalking.scripts.benchmarks.recorder", "--kills", "2", "--channels", "4"]
    report = subprocess.run(bench, capture_output=True, encoding="utf-8", check=True).stdout
    assert report.startswith("2 kills: every file opens")
    assert float(report.split("; ")[1].split()[0]) < 1


@pytest.fixture
def connector(name):
    """A stream as g.tec's connector describes it, with Cz unplugged."""
    info = pylsl.StreamInfo(name, "EEG", 5, 250, "float32", "HA-1")
    info.desc().append_child("acquisition").append_child_value("manufacturer", "g.Tec")
    channels = info.desc().append_child("channels")
    for label, ohms in zip([*LABELS, "Trigger"], (4500, -1, 80_000, 9000, -1), strict=True):
        kind = "digital" if label == "Trigger" else "EEG"
        channel = channels.append_child("channel")
        for key, value in (("label", label), ("type", kind), ("unit", "uV"), ("impedance", ohms)):
            channel.append_child_value(key, str(value))
    sender, stop, random = pylsl.StreamOutlet(info), threading.Event(), np.random.default_rng(0)

    def send():
        due_s = pylsl.local_clock()
        while not stop.wait((due_s := due_s + 0.1) - pylsl.local_clock()):
            sender.push_chunk(random.normal(0, 8, (25, 5)) * [1, 0, 1, 1, 0], due_s)

    thread = threading.Thread(target=send)
    thread.start()
    yield name
    stop.set()
    thread.join()


def test_check_names_the_bad_channel_and_gives_the_impedances(cli, connector):
    report = json.loads(cli("check", "--stream", connector, "--seconds", 1.5, "--json").stdout)
    found = [(channel["name"], channel["problem"], channel["impedance_kohm"]) for channel in report["channels"]]
    assert found == [("C3", None, 4.5), ("Cz", "flat", None), ("C4", None, 80), ("Oz", None, 9)]
    table = cli("check", "--stream", connector, "--seconds", 1.5).stdout
    for text in (connector, "3 of 4 channels are good", "Cz: No signal", "80 kOhm", "C4: High impedance"):
        assert text in table


def test_streams_lists_a_stream_with_its_eeg_channels(cli, connector):
    (stream,) = [each for each in json.loads(cli("streams", "--json").stdout) if each["name"] == connector]
    assert (stream["source_id"], stream["sampling_rate"], stream["eeg_channels"]) == ("HA-1", 250, LABELS)
    assert list(stream["left_out"]) == ["Trigger"]
