import mne
import numpy as np
import pytest

from dreamwalking.acquisition.channels.layout import normalise
from dreamwalking.acquisition.channels.quality import alpha_ratio, channel_quality, screen_epoch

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
    samples, random = eeg(rate, 2), np.random.default_rng(1)
    times = np.arange(2 * rate) / rate
    samples[0] = random.normal(0, 0.01, len(times))
    samples[2, rate:] = samples[2, rate]
    samples[4] = np.clip(samples[4] * 50, -400, 400)
    samples[6] += 60 * np.sin(2 * np.pi * 50 * times)
    samples[7] += random.normal(0, 3 * np.sqrt(rate), len(times))
    samples[9] = samples[10] + random.normal(0, 0.5, len(times))
    samples[12] += 2000 * times
    samples[15, 5] = np.nan
    verdicts = channel_quality(samples + offset_uv, rate, NAMES, 50)
    assert {verdict.name: verdict.problem for verdict in verdicts if verdict.problem} == {
        "Fp1": "flat",
        "F3": "frozen",
        "C3": "railed",
        "C4": "mains",
        "T7": "muscle",
        "P3": "bridged",
        "Pz": "bridged",
        "Fz": "frozen",
    }
    assert all(bool(verdict.advice) == bool(verdict.problem) for verdict in verdicts)
    assert "Pz" in verdicts[9].advice
    assert 5 < verdicts[12].rms_uv < 25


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


def test_real_recordings_keep_their_trials_and_most_of_their_channels(shared):
    screenings, good = [], []
    for path in sorted((shared / "data/eegmmidb").rglob("*.edf")):
        samples, names, notes = read(path)
        onsets = [round(note["onset"] * 160) for note in notes if note["description"] != "T0"]
        screenings += [screen_epoch(samples[:, onset : onset + 640], 160, names) for onset in onsets]
        for start in range(0, 9000, 1500):
            good += [not each.problem for each in channel_quality(samples[:, start : start + 320], 160, names, 60)]
    assert len(screenings) == 270
    assert np.mean([bool(screening.rejected) for screening in screenings]) <= 0.02
    assert {flag for screening in screenings for flag in screening.flags} == {"blink", "muscle"}
    assert np.mean(good) > 0.9


def test_alpha_rises_when_a_real_person_closes_their_eyes(shared):
    (opened, names, _), (closed, _, _) = (read(next(shared.rglob(f"S001R0{run}.edf"))) for run in (1, 2))
    assert alpha_ratio(opened, closed, 160, names) > 3
    assert alpha_ratio(opened[:, :4800], opened[:, 4800:], 160, names) == pytest.approx(1, abs=0.4)
