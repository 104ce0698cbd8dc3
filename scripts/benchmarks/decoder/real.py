"""Real imagery through the command line, whole and without what eyes and muscle reach, beside pyRiemann."""

import argparse
import os
import re
import runpy
import sys
import tempfile
from pathlib import Path
from typing import Any

import mne
import numpy as np
from pyriemann.estimation import Covariances
from pyriemann.tangentspace import TangentSpace
from pyriemann.transfer import TLCenter, TLClassifier, encode_domains
from scipy.signal import butter, sosfiltfilt
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

FRONTAL = re.compile(r"(Fp|AF).+|F[78]", re.IGNORECASE)
KEPT_HZ = (4, 35)


def strip(source: Path, target: Path) -> None:
    """Copy the epochs without the frontal row, and with no power at all outside the kept band."""
    for path in source.rglob("*.fif"):
        epochs = mne.read_epochs(path)
        epochs.drop_channels([name for name in epochs.ch_names if FRONTAL.fullmatch(name)])
        hz = np.fft.rfftfreq(count := len(epochs.times), 1 / epochs.info["sfreq"])
        kept = hz.clip(*KEPT_HZ) == hz
        epochs.apply_function(lambda x, kept=kept, count=count: np.fft.irfft(np.fft.rfft(x) * kept, count))
        (copy := target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        epochs.save(copy)


def transfer_accuracy(scorer: dict[str, Any], test: str, folder: Path, scratch: Path) -> float:
    """pyRiemann's recentring of each person's day, then its tangent space with logistic regression on all of them.

    The tested trials are centred on their own mean, so this peer reads the later ones too.
    """

    def domains(files: list[Path]) -> tuple[np.ndarray, np.ndarray]:
        parts = []
        for file in files:
            samples, labels, rate_hz = scorer["load"]([file])
            filtered = sosfiltfilt(butter(4, (8, 30), "band", fs=rate_hz, output="sos"), samples)
            names = [f"{file.parent.name}-{file.name[:6]}"] * len(labels)
            parts.append(encode_domains(Covariances("oas").transform(filtered), labels, names))
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    hits = []
    for split in scorer["splits"](test, folder, scratch):
        known, labels = domains([*split.train, *(file for other in split.others for file in sorted(other.glob("*")))])
        tested, truth = domains(split.test)
        own = labels[0].split("/")[0]
        classifier = TLClassifier(own, make_pipeline(TangentSpace(), LogisticRegression()))
        classifier.fit(TLCenter(own).fit_transform(known, labels), labels)
        guesses = classifier.predict(TLCenter(truth[0].split("/")[0]).fit_transform(tested, truth))
        hits += [str(guess) == label.split("/")[1] for guess, label in zip(guesses, truth, strict=True)]
    return float(np.mean(hits))


def main() -> None:
    parts = ("whole", "stripped", "transfer")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds data/ and tools/")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    mne.set_log_level("ERROR")
    sys.path.append(str(arguments.shared / "tools"))
    scorer = runpy.run_path(str(arguments.shared / "tools/score_real.py"))
    for part in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            scratch, data = Path(folder), arguments.shared / "data/real"
            os.environ["DREAMWALKING_HOME"] = str(scratch / "home")
            if part == "stripped":
                strip(data, data := scratch / "data")
            for test, name in ((test, name) for test, names in scorer["SETS"].items() for name in names):
                if part != "transfer":
                    print(part, test, name, scorer["measure"](test, data / name, scratch), flush=True)
                elif test != "runs":
                    print(part, test, name, f"{transfer_accuracy(scorer, test, data / name, scratch):.3f}", flush=True)


if __name__ == "__main__":
    main()
