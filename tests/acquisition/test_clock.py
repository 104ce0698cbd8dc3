import math

import numpy as np
import pytest

from dreamwalking.acquisition.timing.headset_clock import HeadsetClock
from dreamwalking.scripts.benchmarks.clock import errors_s

START = 1_400_000.0


def ping(clock, start_s, seconds, offset_s, drift=0.0, out_s=0.0, hz=10):
    random, stepped = np.random.default_rng(0), []
    for sent_s in start_s + np.arange(seconds * hz) / hz:
        read_s = sent_s + out_s + random.uniform(0, 0.02)
        stepped.append(
            clock.add(sent_s, read_s + offset_s + drift * (read_s - START), read_s + random.uniform(0, 0.02))
        )
    return stepped


def test_events_land_within_2_ms_after_ten_seconds_of_pings_on_a_bad_network():
    ours, stated, shortest_round_trip = np.array([errors_s(10, seed) for seed in range(200)]).T
    assert np.percentile(ours, 95) < min(0.002, np.percentile(shortest_round_trip, 95))
    assert np.mean(ours <= stated) > 0.95
    assert np.median(stated) < 0.003


def test_drift_is_followed_for_an_hour():
    clock = HeadsetClock()
    assert not any(ping(clock, START, 3600, 3, drift=-120e-6, hz=2))
    assert clock.drift_ppm == pytest.approx(-120, abs=5)
    assert clock.offset_s == pytest.approx(3 - 0.432, abs=0.001)
    assert clock.to_host(START + 3600 + 3 - 0.432).time_s == pytest.approx(START + 3600, abs=0.001)


@pytest.mark.parametrize("asleep_s", [0.1, 30])
def test_a_sleep_is_noticed_at_once_and_the_offset_is_measured_again(asleep_s):
    clock = HeadsetClock()
    ping(clock, START, 10, 3)
    assert ping(clock, START + 10 + asleep_s, 5, 3 - asleep_s) == [True] + [False] * 49
    assert clock.steps == 1
    assert clock.to_host(START + 3 + 9) is None
    assert clock.to_host(START + 3 + 14).time_s == pytest.approx(START + 14 + asleep_s, abs=0.001)


def test_the_uncertainty_covers_a_network_that_is_slower_one_way():
    clock = HeadsetClock()
    ping(clock, START, 10, 3, out_s=0.03)
    placed = clock.to_host(START + 13)
    assert 0.01 < abs(placed.time_s - (START + 10)) <= placed.uncertainty_s < 0.02


def test_nothing_is_placed_before_a_sound_ping():
    clock = HeadsetClock()
    for nonsense in ((2, 0, 1), (0, math.nan, 1), (0, 1e300, 1), (0, 0, math.inf)):
        clock.add(*nonsense)
    assert (clock.to_host(0), clock.offset_s) == (None, None)
