"""Small simulated recordings, in which the design, the signal and the confound are each set by the test."""

from pathlib import Path

import mne
import numpy as np
import pytest
from scipy.signal import butter, sosfiltfilt
from threadpoolctl import threadpool_limits

from dreamwalking.acquisition.recording import Recording
from dreamwalking.configs.settings import Settings
from dreamwalking.controls.trials import TrialMarker
from dreamwalking.evaluation.loading import EvaluationData
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.retrieval.words import Vocabulary

CHANNELS = ("Fp1", "Fp2", "C3", "C4", "O1", "O2")
RATE_HZ = 128


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


class Studio:
    def __init__(self):
        self.catalogue = Catalogue.open(STARTER)
        self.vocabulary = Vocabulary(self.catalogue)

    def shuffled(self, words, runs=3, seed=0):
        rng = np.random.default_rng(seed)
        return [rng.permutation(np.resize(words, 24)).tolist() for _ in range(runs)]

    def record(
        self, runs, gain=0.0, at=("O1", "O2"), band=(8, 13), during=(0, 4), drift=0.0, step_s=5, seed=0, evoked_uv=0.0
    ):
        """Yield each run's samples and (sample, word) cues. A word scales a rhythm in the channels `at`, and sets the
        height of a peak there, 0.3 s after its cue."""
        rng, words = np.random.default_rng(seed), sorted({word for run in runs for word in run})
        turns = dict(zip(words, 2 * np.pi * np.arange(len(words)) / len(words) + 0.5, strict=True))
        for run in runs:
            times = (len(run) * step_s + 4) * RATE_HZ
            sos = butter(4, band, "band", fs=RATE_HZ, output="sos")
            rhythms = 30 * sosfiltfilt(sos, rng.standard_normal((len(at), times)))
            cues = [((2 + step_s * number) * RATE_HZ, word) for number, word in enumerate(run)]
            for sample, word in cues:
                span = slice(*(sample + round(edge * RATE_HZ) for edge in during))
                rhythms[:, span] *= np.exp(gain * np.cos(turns[word] + np.pi / 2 * np.arange(len(at))))[:, None]
                peak = evoked_uv * np.exp(-0.5 * ((np.arange(RATE_HZ) / RATE_HZ - 0.3) / 0.05) ** 2)
                rhythms[:, sample : sample + RATE_HZ] += np.outer(
                    np.cos(turns[word] + np.pi / 2 * np.arange(len(at))), peak
                )
            samples = 10 * rng.standard_normal((len(CHANNELS), times))
            samples[[CHANNELS.index(name) for name in at]] += rhythms
            slopes, levels = np.linspace(-1, 1, len(CHANNELS))[:, None], rng.standard_normal((len(CHANNELS), 1))
            yield (samples * np.exp(drift * (slopes * np.linspace(-1, 1, times) + levels))).astype(np.float32), cues

    def data(self, runs, channels=CHANNELS, damage=lambda samples: None, marker=None, **signal):
        data = EvaluationData(Settings(), self.vocabulary)
        for number, (samples, cues) in enumerate(self.record(runs, **signal)):
            damage(samples)
            markers = [
                TrialMarker(
                    "imagine", data.concept_of(word), sample, previous=previous, **(marker or {"window_s": (0, 4)})
                )
                for (sample, word), previous in zip(cues, ["", *runs[number]], strict=False)
            ]
            data.add(Recording(Path(f"run-{number}"), channels, RATE_HZ, samples), markers)
        return data

    def files(self, folder, runs, task="imagine", **signal):
        paths = [folder / f"{task}-{number}_raw.fif" for number in range(len(runs))]
        for path, (samples, cues) in zip(paths, self.record(runs, **signal), strict=True):
            raw = mne.io.RawArray(samples * 1e-6, mne.create_info(list(CHANNELS), RATE_HZ, "eeg"), verbose="error")
            raw.info["description"] = "Simulated EEG"
            raw.set_annotations(mne.Annotations([s / RATE_HZ for s, _ in cues], 4, [f"{task}/{w}" for _, w in cues]))
            raw.save(path, verbose="error")
        return paths


@pytest.fixture(scope="session")
def studio():
    return Studio()
