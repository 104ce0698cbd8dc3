import errno
import os
import stat
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from queue import Empty, Queue

import numpy as np
import pytest
import pyxdf

from dreamwalking.acquisition.description import StreamDescription
from dreamwalking.acquisition.live.recorder import Recorder
from dreamwalking.acquisition.live.source import Chunk
from dreamwalking.acquisition.xdf.recovery import read_own, repair, whole_bytes
from dreamwalking.acquisition.xdf.writer import XdfWriter
from dreamwalking.base.errors import InputError

STREAM = StreamDescription(
    "Kappe <ä> & co", "id", "host", 500.0, ("C3", "C4", ""), ("EEG",) * 3, ("uV",) * 3, (4.5, None, None), True
)


class Hand:
    """A source that the test feeds."""

    description = STREAM

    def __init__(self):
        self.chunks, self.sent = Queue(), 0

    def send(self, count):
        self.chunks.put(chunk(self.sent, count))
        self.sent += count

    def pull(self, timeout_s):
        try:
            return self.chunks.get(timeout=timeout_s)
        except Empty:
            return None

    def clock_offset_s(self):
        return 2.5

    def close(self):
        pass


def chunk(start, count, dtype=np.float32):
    numbers = np.arange(start, start + count)
    return Chunk((numbers[:, None] + [0, 1, 2]).astype(dtype), 1_400_000.000_001 + numbers / 500)


def holds(path, count):
    recorded, expected = read_own(path)[1], chunk(0, count)
    return np.array_equal(recorded.samples, expected.samples) and np.array_equal(recorded.stamps_s, expected.stamps_s)


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "eeg.xdf"


@pytest.fixture
def disk(monkeypatch):
    """A disk with `room` bytes left, which takes part of a write and then refuses, as a real one does."""
    write = os.write

    class Disk:
        room = 10**9

    def limited(descriptor, data):
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            return write(descriptor, data)
        if not Disk.room:
            raise OSError(errno.ENOSPC, "No space left on device")
        written = write(descriptor, data[: Disk.room])
        Disk.room -= written
        return written

    monkeypatch.setattr(os, "write", limited)
    return Disk


@pytest.mark.parametrize("kind", ["float32", "double64", "int8", "int16", "int32", "int64"])
def test_samples_keep_the_senders_format_and_every_digit_of_their_stamps(path, kind):
    stream = replace(STREAM, format=kind)
    sent = chunk(0, 100, stream.dtype)
    with closing(XdfWriter(path, stream)) as writer:
        writer.write_samples(sent)
    description, own, _ = read_own(path)
    theirs = pyxdf.load_xdf(path, synchronize_clocks=False, dejitter_timestamps=False)[0][0]
    assert description == stream
    for samples, stamps in ((own.samples, own.stamps_s), (theirs["time_series"], theirs["time_stamps"])):
        assert samples.dtype == stream.dtype
        assert np.array_equal(samples, sent.samples)
        assert np.array_equal(stamps, sent.stamps_s)


def test_pyxdf_puts_samples_and_markers_on_the_host_clock(path):
    source = Hand()
    with Recorder(source, path, lambda _: None, print) as recorder:
        source.send(1000)
        recorder.mark("imagine/caffè", 1_400_001.0)
    (eeg, markers), _ = pyxdf.load_xdf(path)
    assert markers["time_series"] == [["imagine/caffè"]]
    assert [markers["time_stamps"][0], eeg["time_stamps"][500]] == pytest.approx([1_400_003.5] * 2, abs=1e-4)
    assert eeg["footer"]["info"]["sample_count"] == ["1000"]
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_file_cut_at_any_byte_opens_with_every_whole_chunk(path, tmp_path):
    ends = {}
    with closing(XdfWriter(path, STREAM)) as writer:
        header = path.stat().st_size
        for start in (0, 2):
            writer.write_samples(chunk(start, 2))
            ends[path.stat().st_size] = start + 2
            writer.write_marker("dog", 1_400_000)
            writer.write_clock_offset(1_400_000 + start, 0)
    whole, torn = path.read_bytes(), tmp_path / "torn.xdf"
    for length in (0, 2, 4, 50):
        torn.write_bytes(whole[:length])
        with pytest.raises(InputError, match="ends inside its header"):
            read_own(torn)
    for length in range(header, max(ends) + 130):
        torn.write_bytes(whole[:length])
        count = max((count for end, count in ends.items() if end <= length), default=0)
        kept, lost = whole_bytes(torn)
        assert holds(torn, count)
        assert (repair(torn), kept + lost, torn.stat().st_size) == (lost, length, kept)
        theirs = pyxdf.load_xdf(torn, synchronize_clocks=False)[0][0]
        assert np.array_equal(theirs["time_series"], chunk(0, count).samples)


def test_zeros_that_a_power_cut_leaves_at_the_end_are_set_aside(path):
    with closing(XdfWriter(path, STREAM)) as writer:
        writer.write_samples(chunk(0, 10))
    path.write_bytes(path.read_bytes() + bytes(4096))
    assert repair(path) == 4096
    assert holds(path, 10)
    assert [rest.read_bytes() for rest in path.parent.glob("*.torn-*")] == [bytes(4096)]


def test_a_newer_format_and_a_file_that_is_not_xdf_are_refused(path):
    XdfWriter(path, STREAM).close()
    path.write_bytes(path.read_bytes().replace(b"_format>1<", b"_format>2<"))
    with pytest.raises(InputError, match="has format 2"):
        read_own(path)
    path.write_bytes(b"precious notes")
    with pytest.raises(InputError, match="not an XDF file"):
        repair(path)


def test_a_recording_is_never_overwritten(path):
    path.write_bytes(b"an hour of work")
    with pytest.raises(InputError, match="never overwritten"), Recorder(Hand(), path, print, print):
        pass
    assert path.read_bytes() == b"an hour of work"


def test_a_stalled_decoder_and_a_stalled_sync_hold_up_no_sample(path, monkeypatch):
    source, seen, go_on, syncing = Hand(), [], threading.Event(), threading.Event()
    monkeypatch.setattr(os, "fsync", lambda _: (syncing.set(), go_on.wait(30)))
    with Recorder(source, path, lambda chunk: (go_on.wait(30), seen.append(len(chunk.samples))), print):
        assert syncing.wait(30)
        for _ in range(100):
            source.send(50)
        until(lambda: holds(path, 5000))
        assert not seen
        go_on.set()
    assert seen == [50] * 100


def test_a_chunk_is_on_disk_before_it_is_handed_on_and_stop_drains_the_source(path):
    source, ahead = Hand(), []

    def on_chunk(chunk):
        ahead.append(read_own(path)[1].stamps_s[-1] >= chunk.stamps_s[-1])

    with Recorder(source, path, on_chunk, print):
        for _ in range(200):
            source.send(50)
    assert ahead == [True] * 200
    assert holds(path, 10_000)


def test_recording_outlives_a_listener_that_raises(path):
    source = Hand()
    with pytest.raises(ZeroDivisionError), Recorder(source, path, lambda _: 1 / 0, print):
        source.send(50)
        source.send(50)
    assert holds(path, 100)


def test_a_full_disk_is_announced_damages_nothing_and_is_made_good_when_space_returns(path, disk):
    source, seen, problems = Hand(), Queue(), Queue()
    with Recorder(source, path, seen.put, problems.put) as recorder:
        source.send(100)
        seen.get(timeout=30)
        disk.room = 777
        source.send(100)
        assert "The disk is full" in problems.get(timeout=30)
        recorder.mark("held", 1_400_000.1)
        source.send(100)
        until(lambda: seen.qsize() == 2)
        assert holds(path, 100)
        assert whole_bytes(path)[1] == 0
        disk.room = 10**9
        until(lambda: "disk" not in (recorder.health().problem or ""))
        assert holds(path, 300)
    assert pyxdf.load_xdf(path)[0][1]["time_series"] == [["held"]]


def test_what_a_full_disk_costs_at_the_end_is_said(path, disk):
    source, problems = Hand(), []
    with Recorder(source, path, lambda _: None, problems.append):
        disk.room = 0
        source.send(100_000)
    assert "The last 2.1 MB" in problems[-1]
    assert holds(path, 0)


def test_health_gives_the_real_rate_and_counts_gaps(path):
    source = Hand()
    with Recorder(source, path, lambda _: None, print) as recorder:
        for start in (0, 11, 21):
            source.chunks.put(Chunk(np.zeros((5000, 3)), start + np.arange(5000) / 499.83))
            until(lambda start=start: recorder.health().gaps == bool(start) and source.chunks.empty())
    health = recorder.health()
    assert (health.samples, health.gaps, health.clock_offset_s) == (15_000, 1, 2.5)
    assert health.effective_rate_hz == pytest.approx(499.83, abs=0.2)
