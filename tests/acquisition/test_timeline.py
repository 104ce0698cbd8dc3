import numpy as np
import pytest
import pyxdf
from hypothesis import given
from hypothesis import strategies as st

from dreamwalking.acquisition.channels.layout import layout_of
from dreamwalking.acquisition.description import StreamDescription
from dreamwalking.acquisition.file_settings import ChannelSettings
from dreamwalking.acquisition.live.source import Chunk
from dreamwalking.acquisition.timing.timeline import (
    ACROSS_BREAK,
    FORGOTTEN,
    OUTSIDE,
    SampleBuffer,
    find_breaks,
    locate,
    locate_all,
)

RATE = 500.0
START = 1_400_000.0
WINDOW = (0.0, 4.0)


def true_times(seconds, rate=RATE):
    return START + np.arange(round(seconds * rate)) / rate


def stamped_when_pushed(times, block=16, jitter=0.04, stalls=(), seed=0):
    """As liblsl stamps blocks: the last sample gets the time of the push, and the others are counted back from it."""
    pushed = times[block - 1 :: block] + np.random.default_rng(seed).uniform(0, jitter, len(times) // block)
    for start, length in stalls:
        pushed[(pushed >= START + start) & (pushed < START + start + length)] = START + start + length
    return (np.maximum.accumulate(pushed)[:, None] + np.arange(1 - block, 1) / RATE).ravel()


def new_buffer(keep_s=None):
    stream = StreamDescription("cap", "id", "host", RATE, ("Cz",), ("EEG",), ("uV",))
    return SampleBuffer(stream, layout_of(stream.labels, stream.types, stream.units, ChannelSettings()), keep_s)


def numbered(stamps, start=0):
    return Chunk(np.arange(start, start + len(stamps), dtype=np.float32)[:, None], stamps)


def cut(stamps, time_s, arrived_at, window=WINDOW, size=None, keep_s=None):
    """Feed the stamps as a session does, and return the first answer and how many samples it took."""
    buffer, size = new_buffer(keep_s), size or len(stamps)
    for start in range(0, len(stamps), size):
        buffer.append(numbered(stamps[start : start + size], start))
        if buffer.count >= arrived_at and (epoch := buffer.cut(time_s, arrived_at, window)):
            assert np.array_equal(epoch.samples_uv[0], np.arange(epoch.start, epoch.stop))
            return (epoch.start, epoch.stop, epoch.fault), buffer.count
    return None, buffer.count


@pytest.mark.parametrize("real_rate", [499.83, 500.17, 490, 510])
def test_events_land_on_their_sample_after_an_hour_at_another_rate_than_declared(real_rate):
    stamps = true_times(3600, real_rate)
    onsets = [0, 1234, len(stamps) // 2, len(stamps) - 2500]
    assert find_breaks(stamps, RATE) == []
    assert locate_all(stamps, stamps[onsets] + 0.0003, RATE) == onsets
    assert cut(stamps, stamps[onsets[-1]], onsets[-1])[0] == (onsets[-1], onsets[-1] + 2000, None)


@pytest.mark.parametrize("real_rate", [499.83, 508])
def test_jitter_and_late_bursts_neither_reject_trials_nor_move_events(real_rate):
    times = true_times(120, real_rate)
    stamps = stamped_when_pushed(times, stalls=[(29.9, 0.5), (41, 1.5), (59, 5), (83.8, 0.8)])
    onsets = np.arange(20, 110) * 500
    assert find_breaks(stamps, RATE) == []
    assert np.abs(stamps - times[: len(stamps)]).max() > 4
    assert np.abs(np.array(locate_all(stamps, times[onsets], RATE)) - onsets).max() <= 4
    for onset in onsets[::5]:
        (start, _, fault), _ = cut(stamps, times[onset], onset)
        assert fault is None
        assert abs(start - onset) <= 4


@pytest.mark.parametrize("size", [1, 7, 1200])
def test_an_event_that_comes_before_its_samples_is_cut_with_the_last_of_them_at_any_chunk_size(size):
    stamps = true_times(8)
    answer, count = cut(stamps, stamps[1000], 0, size=size)
    assert answer == (1000, 3000, None)
    assert 3000 <= count < 3000 + size


@pytest.mark.parametrize("jitter", [0, 0.06])
@pytest.mark.parametrize("step_s", [0.5, 0.2, -0.5, -8, 1000, -START])
def test_only_the_trial_across_missing_samples_or_a_clock_step_is_rejected(step_s, jitter):
    times = true_times(32)
    stamps = stamped_when_pushed(times, jitter=jitter)
    stamps[8000:] += step_s
    assert find_breaks(stamps, RATE) == [8000]
    assert cut(stamps, times[7000], 7000, size=100)[0][2] == ACROSS_BREAK
    for onset, time_s in ((5000, times[5000]), (9000, times[9000] + step_s)):
        (start, _, fault), _ = cut(stamps, time_s, onset - 50, size=100)
        assert fault is None
        assert abs(start - onset) <= 3


@pytest.mark.parametrize(("name", "breaks"), [("ssvep_example", []), ("clock_resets", [12876])])
def test_real_senders_have_a_break_only_where_their_clock_was_reset(shared, name, breaks):
    path = shared / f"data/formats/xdf/{name}.xdf"
    (eeg,), _ = pyxdf.load_xdf(
        path, select_streams=[{"type": "EEG"}], synchronize_clocks=False, dejitter_timestamps=False
    )
    assert find_breaks(eeg["time_stamps"], float(eeg["info"]["nominal_srate"][0])) == breaks


def test_samples_lost_in_a_stall_that_only_partly_catches_up_are_a_break():
    times = np.delete(true_times(20), slice(5600, 5856))
    stamps = stamped_when_pushed(times, stalls=[(10, 2)])
    assert cut(stamps, START + 9, 4500)[0][2] == ACROSS_BREAK


def test_a_gap_too_short_to_be_a_break_does_not_move_the_events_after_it():
    stamps = np.delete(true_times(20), slice(5000, 5020))
    assert locate_all(stamps, stamps[[4990, 5010]], RATE) == [4990, 5010]


def test_a_time_in_a_gap_outside_the_recording_or_passed_twice_has_no_sample():
    stamps = np.concatenate([true_times(10), true_times(10) + 11, true_times(3)])
    assert locate_all(stamps, START + np.array([-1, 1, 5, 10.5, 12, 30, np.nan]), RATE) == [
        *(None, None, 2500),
        *(None, 5500, None, None),
    ]
    assert locate(np.empty(0), 0, RATE) is None


@pytest.mark.parametrize(
    ("time_s", "fault"), [(START - 5, OUTSIDE), (1.7e9, OUTSIDE), (np.nan, OUTSIDE), (START + 10.5, ACROSS_BREAK)]
)
def test_an_event_with_no_samples_ends_in_a_fault_not_in_a_wait(time_s, fault):
    stamps = np.concatenate([true_times(10), true_times(3) + 11])
    assert cut(stamps, time_s, 4000, size=64)[0][2] == fault


def test_a_window_that_starts_before_the_recording_is_a_fault():
    assert cut(true_times(10), START + 0.5, 0, window=(-1, 2))[0][2] == OUTSIDE


def test_a_bounded_buffer_forgets_old_samples_and_says_so():
    stamps, buffer = true_times(100), new_buffer(keep_s=10)
    assert buffer.recent(2).shape == (1, 0)
    for start in range(0, len(stamps), 50):
        buffer.append(numbered(stamps[start : start + 50], start))
    assert (buffer.count, buffer.latest_s) == (50_000, stamps[-1])
    assert np.array_equal(buffer.recent(60)[0], np.arange(44_950, 50_000))
    assert buffer.cut(stamps[46_000], 50_000, WINDOW).start == 46_000
    assert buffer.cut(stamps[44_000], 50_000, WINDOW).fault == FORGOTTEN
    assert buffer.cut(stamps[1000], 50_000, WINDOW).fault == FORGOTTEN


@given(
    steps=st.lists(st.tuples(st.integers(1, 9000), st.sampled_from([-30, -3, -0.3, 0.08, 0.12, 0.5, 7])), max_size=4),
    stalls=st.lists(st.tuples(st.floats(0, 18), st.floats(0.05, 3)), max_size=3),
    onset=st.integers(0, 8000),
    late=st.integers(-1500, 1500),
    window=st.sampled_from([(0, 4), (-1, 0.5), (0.5, 2.5), (-1, 0)]),
    size=st.integers(13, 1200),
)
def test_a_replay_of_the_whole_session_cuts_what_the_live_run_cut(steps, stalls, onset, late, window, size):
    stamps = stamped_when_pushed(true_times(40), stalls=stalls)
    for index, step_s in steps:
        stamps[index:] += step_s
    event = stamps[onset], max(0, onset + late), window
    live, _ = cut(stamps, *event, size=size, keep_s=15)
    assert live is not None
    assert live == cut(stamps, *event)[0]
