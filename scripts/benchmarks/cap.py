"""How steady the cap check is on real EEG, and how surely it names faults that are simulated on top of it."""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...acquisition.cap.check import EVERY_S, FIRST_S
from ...acquisition.cap.verdicts import WINDOW_S, SteadyVerdicts
from ...acquisition.channels.electrodes import normalise

Spoil = Callable[[NDArray, NDArray, np.random.Generator], NDArray]


def _sine(hertz: float, peak_uv: float) -> Spoil:
    return lambda eeg_uv, times_s, _: eeg_uv + peak_uv * np.sin(2 * np.pi * hertz * times_s)


def _pops(size_uv: float, every_s: float, decay_s: float) -> Spoil:
    return lambda eeg_uv, times_s, _: eeg_uv + size_uv * np.exp(-((times_s + 0.4) % every_s) / decay_s)


def _wander(eeg_uv: NDArray, times_s: NDArray, random: np.random.Generator) -> NDArray:
    waves = np.sin(2 * np.pi * (random.uniform(0.1, 2, (12, 1)) * times_s + random.random((12, 1))))
    return eeg_uv + 200 * waves.sum(axis=0) / np.sqrt(6)


def _hiss(eeg_uv: NDArray, times_s: NDArray, random: np.random.Generator) -> NDArray:
    return eeg_uv + random.normal(0, 4 / np.sqrt(times_s[1]), len(times_s))


SPOILS: dict[str, tuple[str, Spoil]] = {
    "swings by 600 µV at 0.2 Hz": ("loose", _sine(0.2, 300)),
    "swings by 600 µV at 1.5 Hz": ("loose", _sine(1.5, 300)),
    "wanders, 200 µV rms": ("loose", _wander),
    "0.3 µV rms of noise alone": ("faint", lambda eeg_uv, _, random: random.normal(0, 0.3, len(eeg_uv))),
    "300 µV at 60 Hz": ("mains", _sine(60, 300)),
    "50 µV at 50 Hz": ("mains", _sine(49.9, 50)),
    "30 µV at 90 Hz": ("line", _sine(90, 30)),
    "30 µV at 120 Hz": ("line", _sine(120, 30)),
    "pops of 300 µV, every 2 s": ("popping", _pops(300, 2, 0.2)),
    "pops of 1 mV, every 7 s": ("popping", _pops(-1000, 7, 1)),
    "broad noise, 32 µV²/Hz": ("muscle", _hiss),
}


def verdicts(samples_uv: NDArray, rate_hz: float, names: Sequence[str]) -> list[list[str | None]]:
    """Return each channel's problem at each update, as (n_channels, n_times) would get them live."""
    steady, samples_uv = SteadyVerdicts(names, rate_hz), samples_uv.astype(np.float32)
    ends = range(round(FIRST_S * rate_hz), samples_uv.shape[1] + 1, round(EVERY_S * rate_hz))
    windows = ((samples_uv[:, max(end - round(WINDOW_S * rate_hz), 0) : end], end / rate_hz) for end in ends)
    return [[channel.problem for channel in steady.update(*window)[0]] for window in windows]


def _read(path: Path) -> tuple[NDArray, float, list[str]]:
    import mne

    if path.name.endswith("-epo.fif"):
        source = mne.read_epochs(path, verbose="error").pick("eeg")
        samples_uv = _joined(source.get_data(units="uV"), round(0.25 * source.info["sfreq"]))
    else:
        source = mne.io.read_raw(path, verbose="error").pick("eeg")
        samples_uv = np.asarray(source.get_data(units="uV"))
    return samples_uv, source.info["sfreq"], [normalise(name) for name in source.ch_names]


def _joined(epochs_uv: NDArray, overlap: int) -> NDArray:
    """Fade each epoch into the next, since a cut would be a pop."""
    epochs_uv, fade = epochs_uv - epochs_uv.mean(axis=2, keepdims=True), np.linspace(0, np.pi / 2, overlap)
    epochs_uv[1:, :, :overlap] *= np.sin(fade)
    epochs_uv[1:, :, :overlap] += epochs_uv[:-1, :, -overlap:] * np.cos(fade)
    return np.hstack(list(epochs_uv[:, :, :-overlap]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="+", help="EEG that MNE reads, of 40 s or more, or its epochs")
    random, tried, waits_s = np.random.default_rng(0), Counter(), {name: [] for name in SPOILS}
    for path in parser.parse_args().recordings:
        samples_uv, rate_hz, names = _read(path)
        updates = verdicts(samples_uv, rate_hz, names)
        changes = sum(before != after for before, after in pairwise(updates))
        found = Counter(problem for update in updates for problem in update)
        shares = ", ".join(f"{name or 'good'} {count / found.total():.1%}" for name, count in found.most_common())
        print(f"{path}: a verdict changes on {changes} of {len(updates) - 1} updates; {shares}")
        start, stop, onset = round(10 * rate_hz), round(40 * rate_hz), round((10 - FIRST_S) / EVERY_S)
        good = [row for row in range(len(names)) if not any(update[row] for update in updates[:80])]
        spoilt_uv, rows = samples_uv[:, :stop].copy(), random.permutation(good)
        for row, (_, spoil) in zip(rows, SPOILS.values(), strict=False):
            spoilt_uv[row, start:] = spoil(spoilt_uv[row, start:], np.arange(stop - start) / rate_hz, random)
        updates = verdicts(spoilt_uv, rate_hz, names)[onset:]
        for row, (name, (problem, _)) in zip(rows, SPOILS.items(), strict=False):
            tried[name] += 1
            wrong = [index for index, update in enumerate(updates) if update[row] != problem]
            if (wait_s := (max(wrong, default=-1) + 1) * EVERY_S) < 20:
                waits_s[name].append(wait_s)
    for name, (problem, _) in SPOILS.items():
        wait = f", after a median of {np.median(waits_s[name]):.1f} s" if waits_s[name] else ""
        print(f"{name}: held as `{problem}` in {len(waits_s[name])} of {tried[name]}{wait}")


if __name__ == "__main__":
    main()
