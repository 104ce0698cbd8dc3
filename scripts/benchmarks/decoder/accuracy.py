"""Accuracy and confidence through the command line: six virtual participants, and real motor imagery."""

import json
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import mne
import numpy as np
from pyriemann.estimation import Covariances
from pyriemann.tangentspace import TangentSpace
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline

from ....retrieval.catalogue import Catalogue
from .virtual import parser_for, person_of

IMAGINED_RUNS = (4, 8, 12)


def dreamwalking(*arguments: object) -> list[str]:
    command = [sys.executable, "-m", "dreamwalking", *map(str, arguments), "--participant", "bench", "--json"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.splitlines()


def virtual(shared: Path, catalogue: Path, folder: Path, recipe: str, microvolts: int) -> None:
    score = runpy.run_path(str(shared / "tools/score_replay.py"))["score"]
    config = folder / "recipe.toml"
    config.write_text(f'[decoder]\nrecipe = "{recipe}"\n', encoding="utf-8")
    anchors, others = [], []
    for seed in range(6):
        files = folder / f"{seed}-{microvolts}"
        if not files.exists():
            options = ["--person", person_of(seed), "--seed", str(seed), "--microvolts", str(microvolts)]
            subprocess.run([sys.executable, shared / "tools/virtual_participant.py", files, *options], check=True)
        dreamwalking(
            "calibrate", "--from", *sorted(files.glob("calibration-*")), "--catalogue", catalogue, "--config", config
        )
        anchors += dreamwalking("replay", *sorted(files.glob("anchors-*")), "--candidates", "anchors")
        if microvolts:
            others += dreamwalking("replay", *sorted(files.glob("open-*")))
    for name, lines in (("anchors", anchors), ("open", others)):
        if lines:
            print(
                recipe,
                f"{microvolts} µV",
                name,
                {key: round(value, 3) for key, value in score(lines).items()},
                flush=True,
            )


def tangent_space_hits(runs: list[Path], estimator: str) -> int:
    """The usual pyRiemann pipeline on 8 to 30 Hz, leaving one run out."""
    samples, labels, groups = [], [], []
    for number, path in enumerate(runs):
        raw = mne.io.read_raw_edf(path, preload=True).filter(8, 30)
        events, _ = mne.events_from_annotations(raw, {"T1": 1, "T2": 2})  # pyright: ignore[reportArgumentType]
        epochs = mne.Epochs(raw, events, tmin=0, tmax=4 - 1 / raw.info["sfreq"], baseline=None)
        samples.append(epochs.get_data(units="uV"))
        labels += epochs.events[:, 2].tolist()
        groups += [number] * len(epochs.events)
    pipeline = make_pipeline(Covariances(estimator), TangentSpace(), LogisticRegression())
    guesses = cross_val_predict(pipeline, np.concatenate(samples), labels, groups=groups, cv=LeaveOneGroupOut())
    return int(np.sum(guesses == np.array(labels)))


def real(shared: Path, catalogue: Path) -> None:
    left, *_, right = Catalogue.open(catalogue).ids
    events = ("--event", f"T1={left}", "--event", f"T2={right}")
    for person in ("S001", "S002", "S003"):
        runs, trials = [shared / f"data/eegmmidb/{person}R{run:02}.edf" for run in IMAGINED_RUNS], []
        for tested in runs:
            dreamwalking(
                "calibrate", "--from", *(run for run in runs if run != tested), "--catalogue", catalogue, *events
            )
            trials += map(json.loads, dreamwalking("replay", tested, "--candidates", "anchors", *events))
        hits = sum(trial["truth"] in trial["ranking"][:1] for trial in trials)
        confidence = np.mean([trial["confidence"] for trial in trials if trial["ranking"]])
        peers = {estimator: tangent_space_hits(runs, estimator) for estimator in ("scm", "oas")}
        print(f"{person}: {hits} of {len(trials)}, mean confidence {confidence:.2f}; pyRiemann {peers}", flush=True)


def main() -> None:
    parts = {"default": ("default", 5), "no-signal": ("default", 0), "plain": ("plain", 5), "real": None}
    parser = parser_for(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DREAMWALKING_HOME"] = str(Path(folder, "home"))
        for name in arguments.only:
            if options := parts[name]:
                virtual(arguments.shared, arguments.catalogue, Path(folder), *options)
            else:
                real(arguments.shared, arguments.catalogue)


if __name__ == "__main__":
    main()
