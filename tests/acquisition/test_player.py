import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dreamwalking.acquisition.channels.layout import layout_of
from dreamwalking.acquisition.file_settings import ChannelSettings
from dreamwalking.acquisition.live.connect import open_source
from dreamwalking.acquisition.live.markers import open_markers
from dreamwalking.acquisition.live.player import Player
from dreamwalking.acquisition.readers import read_recordings
from dreamwalking.acquisition.recording import Event, Recording
from dreamwalking.acquisition.settings import AmplifierSettings
from dreamwalking.acquisition.timing.timeline import SampleBuffer

WINDOW_S = (0, 4)


def receive(name, recording, settings):
    """Return the stream's description, and each marker with the epoch that a live session would cut for it."""
    source = open_source(AmplifierSettings(stream=name, wait_s=60))
    described = source.description
    inlet = open_markers(f"{described.source_id}-markers", 60)
    buffer = SampleBuffer(described, layout_of(described.labels, described.types, described.units, settings), None)
    markers, deadline = [], time.monotonic() + 60
    while buffer.count < recording.samples_uv.shape[1] or len(markers) < len(recording.events):
        assert time.monotonic() < deadline, (buffer.count, len(markers))
        if chunk := source.pull(0.05):
            buffer.append(chunk)
        markers += inlet.pull(0)
    offset_s = source.clock_offset_s()
    source.close()
    inlet.close()
    return described, [(m.text, buffer.cut(m.host_time_s - offset_s, buffer.count, WINDOW_S)) for m in markers]


def assert_same_epochs(received, recording):
    assert [text for text, _ in received] == [event.name for event in recording.events]
    for (_, live), event in zip(received, recording.events, strict=True):
        offline = recording.epoch(event.sample, WINDOW_S)
        assert bool(live.fault) == bool(offline.fault)
        if not offline.fault:
            assert (live.start, live.samples_uv.tobytes()) == (offline.start, offline.samples_uv.tobytes())


def test_play_waits_for_its_consumer_and_gives_the_files_epochs_bit_for_bit(start, shared, tmp_path):
    path, settings = shared / "data/eegmmidb/S002R12.edf", ChannelSettings(reference="average")
    (tmp_path / "a.toml").write_text('[channels]\nreference = "average"\n')
    player = start("play", path, "--speed", 1000, "--name", "run 12", "--config", tmp_path / "a.toml")
    (recording,) = read_recordings(path, settings)
    described, received = receive("run 12", recording, settings)
    assert (described.labels, described.rate_hz, described.simulated) == (recording.channels, 160, False)
    assert_same_epochs(received, recording)
    assert player.wait(60) == 0 and "Played 123.0 s" in player.stdout.read()


def test_sources_that_share_codes_are_played_as_columns():
    events = [Event("1", n / 128, n, source=source) for n, source in ((5, "DIN2"), (9, "DIN1"), (9, "DIN2"))]
    with Player(Recording(Path("lines"), ("Cz",), 128, np.zeros((1, 20), np.float32), tuple(events))) as player:
        inlet = open_markers(f"{player.source_id}-markers", 60)
        player.play(1000)
        markers, deadline = [], time.monotonic() + 60
        while len(markers) < 2 and time.monotonic() < deadline:
            markers += inlet.pull(0.05)
        inlet.close()
    assert [[each.source for each in (marker, *marker.beside)] for marker in markers] == [["DIN2"], ["DIN1", "DIN2"]]


def test_breaks_and_the_simulated_mark_survive_playing_and_speed_sets_the_pace(shared):
    (recording,) = read_recordings(shared / "data/eegmmidb/S002R04.edf", ChannelSettings())
    recording = replace(recording, breaks=(recording.events[3].sample + 100,), simulated=True)
    with Player(recording, "broken") as player, ThreadPoolExecutor() as pool:
        assert not player.wait_for_consumer(0.05)
        receiving = pool.submit(receive, "broken", recording, ChannelSettings())
        assert player.wait_for_consumer(60, marker_wait_s=60)
        began = time.monotonic()
        player.play(speed=200)
        assert time.monotonic() - began > 0.99 * recording.seconds / 200
        described, received = receiving.result()
    assert described.simulated and sum(bool(epoch.fault) for _, epoch in received) == 1
    assert_same_epochs(received, recording)


def test_markers_are_kept_for_a_consumer_that_subscribes_to_them_late():
    recording = Recording(Path("late"), ("Cz",), 128, np.zeros((1, 256), np.float32), (Event("go", 0, 0),))
    with Player(recording) as player, ThreadPoolExecutor() as pool:
        source = open_source(AmplifierSettings(stream="late", wait_s=60))
        assert player.wait_for_consumer(60, marker_wait_s=0)
        player.play(speed=1000)
        inlet = open_markers("late-markers", 60)
        pool.submit(player.linger, 1)
        received = inlet.pull(30)
        inlet.close()
        source.close()
    assert [marker.text for marker in received] == ["go"]


@pytest.mark.parametrize("speed", ["0", "nan"])
def test_a_speed_that_would_never_end_is_refused(cli, speed):
    assert "--speed" in cli("play", "a.edf", "--speed", speed, fails=True).stderr
