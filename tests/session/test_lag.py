"""`lag`, with a simulated photodiode of known delay, through LSL and the socket."""

import json
import re
from contextlib import ExitStack
from functools import partialmethod

import numpy as np
import pytest
from scipy import signal

from dreamwalking.acquisition.timing.photodiode import find_flashes
from dreamwalking.base.errors import InputError
from dreamwalking.cli.printing import links_of
from dreamwalking.configs.load import load_settings
from dreamwalking.lab.day import LabDay
from dreamwalking.lab.station import LabStation
from dreamwalking.session.live.jobs import Jobs
from dreamwalking.session.start import Station
from dreamwalking.tests.photodiode import DELAY_S, Bench


@pytest.fixture
def bench(tmp_path):
    with ExitStack() as stack:
        bench = Bench(stack)
        bench.config = tmp_path / "lab.toml"
        settings = f'server.port = 0\namplifier.stream = "{bench.name}"\nclock.amplifier_lag_s = 0.01\n'
        bench.config.write_text(settings + "speech.enabled = false", encoding="utf-8")
        yield bench


def test_the_command_finds_the_photodiode_and_its_delay_to_2_ms(bench, start):
    process = start("lag", "--flashes", 8, "--config", bench.config, "--json")
    bench.scene(json.loads(process.stdout.readline()))
    result = json.loads(process.stdout.readline())
    assert process.wait() == 0
    assert (result["channel"], result["found"], result["timed_by"]) == ("AUX1", 8, ["prediction"])
    assert result["lag_ms"] == pytest.approx(1000 * DELAY_S, abs=2) and result["jitter_ms"] < 2
    assert result["display_lag_s"] == pytest.approx(result["lag_ms"] / 1000 - 0.01, abs=1e-4)


def test_the_lab_day_measures_it_too_can_be_stopped_and_gives_no_figure_without_light(bench, monkeypatch, tmp_path):
    def day_when(condition):
        return next(each for each in map(json.loads, texts) if each["type"] == "day" and condition(each))

    monkeypatch.setattr(Jobs, "load", lambda *_: None)  # no model is needed
    monkeypatch.setattr(LabStation, "lag", partialmethod(LabStation.lag, flashes=5))
    with LabDay(bench.config, None, tmp_path, tmp_path, print) as day:
        facts = {"socket": day.server.socket_url, "links": links_of(day.server)}
        console = bench.join(facts, "operator")
        texts = (data for data in console if isinstance(data, str))
        rows = day_when(lambda day: any(bench.name in row["name"] for row in day["amplifiers"]))["amplifiers"]
        key = next(row["key"] for row in rows if bench.name in row["name"])
        console.send(json.dumps({"type": "connect", "amplifier": key}))
        day_when(lambda day: day["amplifier"] and not day["busy"])

        console.send(json.dumps({"type": "measure-lag"}))
        day_when(lambda day: day["stoppable"])
        console.send(json.dumps({"type": "control", "action": "end"}))
        assert "stopped" in day_when(lambda day: not day["busy"])["problem"]

        bench.covered = True
        bench.scene(facts)
        console.send(json.dumps({"type": "measure-lag"}))
        day_when(lambda day: day["stoppable"])
        assert "more than 0 of the 5 flashes" in day_when(lambda day: not day["busy"])["problem"]

        bench.covered = False
        console.send(json.dumps({"type": "measure-lag"}))
        news = day_when(lambda day: day["news"] and not day["stoppable"])["news"]
    assert float(re.search(r"display_lag_s = ([\d.]+)", news)[1]) == pytest.approx(DELAY_S - 0.01, abs=0.002)


def test_a_channel_that_the_amplifier_lacks_is_refused_before_anything_flashes(bench):
    settings = load_settings(bench.config)
    with Station(settings, print, print) as station, pytest.raises(InputError, match="It has Cz, Oz, Counter, AUX1"):
        station.lag(settings, pytest.fail, channel="Pz")


@pytest.mark.parametrize("rate_hz", [250, 4800])
@pytest.mark.parametrize("kind", ["steady", "strobed", "coupled", "digital"])
@pytest.mark.parametrize("delay_s", [-0.02, 0.25])
def test_flashes_are_timed_to_2_ms_whatever_the_light_and_the_input(rate_hz, kind, delay_s):
    """The light is made at 24 kHz, and filtered without delay, as an amplifier does before it samples."""
    random, fine_hz = np.random.default_rng(0), 24_000
    stamps_s = 1 + np.arange(10) + random.uniform(0, 0.1, 10)
    since_s = (np.arange(12 * fine_hz) / fine_hz)[:, None] - stamps_s - delay_s
    lit = (since_s >= 0) & (since_s < 0.3) & ((since_s % (1 / 90) < 0.0012) | (kind != "strobed"))
    light = lit.any(axis=1).astype(float)
    if kind == "coupled":
        light = signal.sosfilt(signal.butter(1, 0.5, "high", fs=fine_hz, output="sos"), light)
    if kind == "digital":
        samples = 8 * light[(np.arange(12 * rate_hz) * fine_hz / rate_hz).astype(int)].astype(np.int16)
    else:
        samples = signal.resample_poly(light, rate_hz, fine_hz)
        hum = np.sin(2 * np.pi * 50 * np.arange(len(samples)) / rate_hz)
        samples = 5000 - 1000 * samples + 10 * hum + random.normal(0, 3, len(samples))
    lags_s, _ = find_flashes(samples[:, None], np.round(stamps_s * rate_hz).astype(int), rate_hz)
    assert lags_s.mean() == pytest.approx(delay_s, abs=0.002 + (kind == "digital") / rate_hz / 2)
