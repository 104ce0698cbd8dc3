from collections import Counter
from itertools import groupby, pairwise

import mne
import numpy as np
import pytest

from dreamwalking.acquisition.cap.verdicts import SteadyVerdicts
from dreamwalking.acquisition.channels.electrodes import normalise
from dreamwalking.acquisition.channels.quality import alpha_ratio, screen_epoch
from dreamwalking.scripts.benchmarks.cap import SPOILS, verdicts

NAMES = ("Fp1", "Fp2", "F3", "F4", "C3", "Cz", "C4", "T7", "T8", "P3", "Pz", "P4", "O1", "Oz", "O2", "Fz")


def eeg(rate, seconds=4):
    """1/f noise of about 15 microvolts, part of it shared between the channels."""
    random, count = np.random.default_rng(0), rate * seconds
    spectrum = np.fft.rfft(random.normal(size=(17, count))) / np.maximum(np.fft.rfftfreq(count, 1 / rate), 2)
    sources = np.fft.irfft(spectrum)
    return (10 * (sources[1:] + sources[0]) / sources.std()).astype(np.float32)


def read(path):
    raw = mne.io.read_raw_edf(path, verbose="error")
    return (raw.get_data() * 1e6).astype(np.float32), [normalise(name) for name in raw.ch_names], raw.annotations


@pytest.mark.parametrize("offset_uv", [0, 5000])
@pytest.mark.parametrize("rate", [128, 512, 4800])
def test_each_fault_is_found_on_its_own_channel_whatever_the_offset(rate, offset_uv):
    samples, random = eeg(rate), np.random.default_rng(1)
    times = np.arange(4 * rate) / rate
    samples[0] = random.normal(0, 0.01, len(times))
    samples[2, 3 * rate :] = samples[2, 3 * rate]
    samples[4] = np.clip(samples[4] * 50, -400, 400)
    samples[6] += 60 * np.sin(2 * np.pi * 50 * times)
    samples[7] += random.normal(0, 3 * np.sqrt(rate), len(times))
    samples[8] += 30 * np.sin(2 * np.pi * 33.3 * times)
    samples[9] = samples[10] + random.normal(0, 0.5, len(times))
    samples[12] += 2000 * times
    samples[15, 5] = np.nan
    found, _ = SteadyVerdicts(NAMES, rate).update(samples + offset_uv, 4)
    assert {verdict.name: verdict.problem for verdict in found if verdict.problem} == {
        "Fp1": "flat",
        "F3": "frozen",
        "C3": "railed",
        "C4": "mains",
        "T7": "muscle",
        "T8": "line",
        "P3": "bridged",
        "Pz": "bridged",
        "Fz": "frozen",
    }
    assert all(bool(verdict.advice) == bool(verdict.problem) for verdict in found)
    assert ("50 Hz" in found[6].advice, "33 Hz" in found[8].advice, "Pz" in found[9].advice) == (True,) * 3
    assert 5 < found[12].rms_uv < 25


@pytest.mark.parametrize("rate", [250, 2048])
@pytest.mark.parametrize("name", SPOILS)
def test_a_trial_is_flagged_by_the_rule_that_names_the_channel_and_is_kept_whole(name, rate):
    (problem, spoil), samples = SPOILS[name], eeg(rate, 8)
    samples[4] = spoil(samples[4], np.arange(8 * rate) / rate, np.random.default_rng(1))
    assert verdicts(samples, rate, NAMES)[-1] == [None] * 4 + [problem] + [None] * 11
    screening = screen_epoch(samples[:, 4 * rate :], rate, NAMES)
    assert (screening.rejected, screening.dead, screening.flags) == (None, (), (problem,))


@pytest.mark.parametrize("size_uv", [1e6, 1e20, 3e38])
def test_absurd_samples_are_flagged_without_an_overflow(size_uv):
    samples = eeg(256)
    samples[3] = size_uv * np.random.default_rng(1).uniform(-1, 1, 1024)
    assert verdicts(samples, 256, NAMES)[-1][3]
    assert screen_epoch(samples, 256, NAMES).flags


@pytest.mark.parametrize("rows", [slice(None), [0, 4, 5, 13], [0], [13]])
@pytest.mark.parametrize("named", [True, False])
def test_blinks_and_strong_alpha_read_good_on_any_cap(shared, rows, named):
    for run in ("S001R02", "S003R04"):
        samples, names, _ = read(shared / f"data/eegmmidb/{run}.edf")
        chosen = [names.index(name) for name in np.array(NAMES)[rows]]
        labels = [names[row] if named else f"E{row}" for row in chosen]
        assert {each for update in verdicts(samples[chosen, :4800], 160, labels) for each in update} == {None}


@pytest.mark.parametrize("run", ["S001R04", "S003R04"])
def test_verdicts_on_real_eeg_hold_steady(shared, run):
    samples, names, _ = read(shared / f"data/eegmmidb/{run}.edf")
    updates = verdicts(samples[:, :9600], 160, names)
    assert sum(before != after for before, after in pairwise(updates)) <= 3
    assert np.mean([problem is None for update in updates for problem in update]) > 0.9


@pytest.mark.parametrize(("hertz", "share"), [(0.1, 1), (1, 0.4)], ids=["very slowly", "in bouts"])
def test_an_electrode_that_swings_unlike_a_drifting_one_is_loose(hertz, share):
    samples, times = eeg(128, 50), np.arange(50 * 128) / 128
    samples[4] += 300 * np.sin(2 * np.pi * hertz * times) * (times % 7.5 < 7.5 * share)
    samples[5] += 20_000 * np.exp(-times / 60)
    updates = verdicts(samples, 128, NAMES)
    assert {(update[4], update[5]) for update in updates[40:]} == {("loose", None)}


def test_a_cured_fault_goes_even_if_the_channel_stays_near_the_limit():
    samples, times = eeg(128, 30), np.arange(30 * 128) / 128
    samples[4] += np.where(times < 8, 200, 22) * np.sin(2 * np.pi * 50 * times)
    assert [problem for problem, _ in groupby(update[4] for update in verdicts(samples, 128, NAMES))] == ["mains", None]


def test_a_fault_near_its_limit_holds_a_jolt_is_forgiven_and_a_cure_shows():
    samples, times = eeg(128, 60), np.arange(60 * 128) / 128
    samples[4] += (28 + 6 * np.sin(times)) * np.sin(2 * np.pi * 50 * times) * (times < 45)
    samples[5, 2000:2128] += 800 * np.hanning(128)
    updates = verdicts(samples, 128, NAMES)
    assert [problem for problem, _ in groupby(update[4] for update in updates[4:])] == ["mains", None]
    assert updates[2 * (45 + 8) - 4][4] is None
    assert {update[5] for update in updates} == {None}


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda x: x * 0, "flat"),
        (lambda x: x * 0 + x[:, :1], "frozen"),
        (lambda x: np.hstack([x[:, :900], x[:, 900:901].repeat(60, axis=1), x[:, 960:]]), "frozen"),
        (lambda x: np.clip(x * 100, -500, 500), "railed"),
        (lambda x: x * 0 + 250_000, "railed"),
        (lambda x: np.where(x == x[3, 77], np.nan, x), "NaN or infinite), in F4."),
        (lambda x: x[:, :0], "no EEG"),
    ],
)
def test_a_trial_without_usable_eeg_is_rejected_with_the_reason(spoil, reason):
    assert reason in screen_epoch(spoil(eeg(512)), 512, NAMES).rejected


@pytest.mark.parametrize("offset_uv", [0, 5000])
def test_a_dead_channel_a_blink_and_muscle_are_reported_but_do_not_reject(offset_uv):
    samples = eeg(512) + offset_uv
    clean = screen_epoch(samples, 512, NAMES)
    assert (clean.rejected, clean.dead, clean.flags) == (None, (), ())
    samples[5] = offset_uv
    samples[:2, 900:1050] += 200 * np.hanning(150)
    samples[7] += np.random.default_rng(1).normal(0, 60, 2048)
    spoilt = screen_epoch(samples, 512, NAMES)
    assert (spoilt.rejected, spoilt.dead, spoilt.flags) == (None, ("Cz",), ("blink", "muscle"))


def test_real_recordings_keep_their_trials(shared):
    screenings = []
    for path in sorted((shared / "data/eegmmidb").rglob("*.edf")):
        samples, names, notes = read(path)
        onsets = [round(note["onset"] * 160) for note in notes if note["description"] != "T0"]
        screenings += [screen_epoch(samples[:, onset : onset + 640], 160, names) for onset in onsets]
    assert len(screenings) == 270
    assert np.mean([bool(screening.rejected) for screening in screenings]) <= 0.02
    flags = Counter(flag for screening in screenings for flag in screening.flags)
    assert min(flags["blink"], flags["muscle"]) > 10
    assert max(flags[fault] for fault in ("popping", "loose", "mains", "line", "faint")) <= 0.05 * 270


def test_alpha_rises_when_a_real_person_closes_their_eyes(shared):
    (opened, names, _), (closed, _, _) = (read(next(shared.rglob(f"S001R0{run}.edf"))) for run in (1, 2))
    assert alpha_ratio(opened, closed, 160, names) > 3
    assert alpha_ratio(opened[:, :4800], opened[:, 4800:], 160, names) == pytest.approx(1, abs=0.4)
