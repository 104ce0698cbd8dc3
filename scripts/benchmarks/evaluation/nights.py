"""Simulated nights of free reports, and how often `reports` finds a signal in them.

python -m dreamwalking.scripts.benchmarks.evaluation.nights [--seeds 100]
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import mne
import numpy as np
import typer
from scipy.signal import butter, lfilter, sosfiltfilt

from ....configs.settings import Settings
from ....controls.checks import SIGNAL_P
from ....evaluation.loading import EvaluationData
from ....research.free_reports.decode import decode_reports
from ....research.free_reports.table import read_table
from ....retrieval.catalogue import STARTER, Catalogue
from ....retrieval.words import Vocabulary

THINGS = {
    "dog": ("a dog", "two poodles", "a puppy"),
    "bird": ("an owl", "some ducks", "a parrot", "a sparrow", "an ostrich", "a woodpecker", "a hummingbird"),
    "car": ("a red car", "cars"),
    "boat": ("a boat",),
    "street": ("a street",),
}
CHANNELS = ["C3", "C4", "P3", "P4", "O1", "O2"]
RATE_HZ, STEP_S, WINDOW_S, VIEWINGS = 100, 12, 9, 10


def night(
    folder: Path,
    gain: float,
    drift: float = 0.0,
    lasting: float = 0.0,
    viewed: Sequence[str] = (),
    count: int = 100,
    seed: int = 0,
) -> tuple[Path, Path]:
    """Write a recording and its table. Each thing scales the alpha of one source by exp(gain) before its reports.

    `drift` is the spread of each source's slowly changing log amplitude, and `lasting` the correlation between one
    report's themes and the next one's. Viewing trials of the things in `viewed` come first.
    """
    random, names = np.random.default_rng(seed), list(THINGS)
    shown = [name for _ in range(VIEWINGS) for name in random.permutation(viewed)]
    themes = np.asarray(lfilter([1], [1, -lasting], random.standard_normal((count, len(names))), axis=0))
    present = (themes > np.quantile(themes, 0.75, axis=0)) | (themes == themes.max(axis=1, keepdims=True))
    contents = np.concatenate([np.eye(len(names))[[names.index(name) for name in shown]], present])
    slow = np.asarray(lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], random.standard_normal(contents.shape), axis=0))
    during = np.arange(STEP_S * RATE_HZ) >= (STEP_S - WINDOW_S) * RATE_HZ
    log_gains = (gain * contents.T[..., None] * during + drift * slow.T[..., None]).reshape(len(names), -1)
    alpha = sosfiltfilt(butter(3, (8, 13), "band", fs=RATE_HZ, output="sos"), random.standard_normal(log_gains.shape))
    patterns = np.random.default_rng(0).standard_normal((len(CHANNELS), len(names)))
    samples_uv = 30 * patterns @ (alpha * np.exp(log_gains)) + 5 * random.standard_normal(
        (len(CHANNELS), alpha.shape[1])
    )
    raw = mne.io.RawArray(1e-6 * samples_uv, mne.create_info(CHANNELS, RATE_HZ, "eeg"), verbose="error")
    raw.info["description"] = "Simulated EEG"
    ends_s = STEP_S * np.arange(1, len(contents) + 1)
    raw.set_annotations(mne.Annotations(ends_s[: len(shown)] - WINDOW_S, 4, [f"see/{name}" for name in shown]))
    folder.mkdir(exist_ok=True)
    recording, table = folder / "night_raw.fif", folder / "reports.csv"
    raw.save(recording, verbose="error")
    texts = (" and ".join(random.choice(THINGS[name]) for name in np.compress(row, names)) for row in present)
    rows = (f"{end_s},I saw {text}\n" for end_s, text in zip(ends_s[len(shown) :], texts, strict=True))
    table.write_text("".join(["time,report\n", *rows]), encoding="utf-8")
    return recording, table


def main(seeds: int = 100) -> None:
    vocabulary = Vocabulary(Catalogue.open(STARTER))
    for gain, count in ((0, seeds), (0.3, seeds // 5)):
        for teacher in ("other reports", "viewing trials"):
            scores = []
            for seed in range(count):
                with tempfile.TemporaryDirectory() as folder:
                    recording, table = night(Path(folder), gain, 0.3, 0.8, list(THINGS), seed=seed)
                    data, training = EvaluationData(Settings(), vocabulary), [recording] * (teacher == "viewing trials")
                    found = decode_reports(data, read_table(table), [recording], training, None, (-WINDOW_S, 0), 10)
                scores.append(found.mean_auc)
            hits = sum(score.p <= SIGNAL_P and score.accuracy > score.chance for score in scores)
            area = np.mean([score.accuracy for score in scores])
            print(f"Gain {gain}, from {teacher}: found in {hits} of {count}; mean AUC {area:.3f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
