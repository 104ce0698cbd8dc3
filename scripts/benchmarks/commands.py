"""Time the offline commands on simulated recordings of 64 channels at 256 Hz, of the usual size and of ten times it."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import mne
import numpy as np
import typer

from ...cli.demo import ANCHORS
from ...retrieval.catalogue import STARTER, Catalogue
from ...retrieval.words import Vocabulary
from ...simulator.brain import Brain
from .session.rig import COMMAND

TRIALS_A_FILE, TRIAL_S, WINDOW_S = 30, 6, 4


def write_runs(folder: Path, trials: int, seed: int) -> list[Path]:
    catalogue, random = Catalogue.open(STARTER), np.random.default_rng(seed)
    brain, vocabulary, paths = Brain(catalogue, 1.5, noise_seed=seed), Vocabulary(catalogue), []
    for number in range(trials // TRIALS_A_FILE):
        words = np.concatenate([random.permutation(ANCHORS) for _ in range(TRIALS_A_FILE // len(ANCHORS))])
        parts = [brain.take(round(2 * brain.rate_hz))]
        for word in words:
            brain.imagine(vocabulary.require(word), WINDOW_S)
            parts.append(brain.take(round(TRIAL_S * brain.rate_hz)))
        raw = mne.io.RawArray(1e-6 * np.hstack(parts), mne.create_info(list(brain.channels), brain.rate_hz, "eeg"))
        markers = [f"imagine/{word}" for word in words]
        raw.set_annotations(mne.Annotations(2 + TRIAL_S * np.arange(len(words)), WINDOW_S, markers))
        paths.append(folder / f"{seed}-{number}_raw.fif")
        raw.save(paths[-1])
    return paths


def timed(title: str, *arguments: object) -> None:
    """Its peak memory is that of its largest process. This needs Linux."""
    assert sys.platform == "linux"
    began = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = process.stderr.read() if process.stderr else b""
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(errors.decode())
    taken_s, processor_s = time.perf_counter() - began, used.ru_utime + used.ru_stime
    print(f"{title:44}{taken_s:6.1f} s, {processor_s:6.1f} s of CPU, {used.ru_maxrss / 1e3:5.0f} MB", flush=True)


def main(
    trials: Annotated[list[int] | None, typer.Option(help="How many. Repeatable.")] = None, keep: Path | None = None
) -> None:
    mne.set_log_level("error")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DREAMWALKING_HOME"] = str((root := keep or Path(scratch)) / "home")
        timed("--help", "--help")
        for count in trials or (120, 1200):
            (folder := root / str(count)).mkdir(parents=True)
            runs, later = write_runs(folder, count, 0), write_runs(folder, count, 1)
            who = "--participant", f"P{count}"
            timed(f"calibrate --from, {count} trials", "calibrate", *who, "--from", *runs)
            timed(f"replay, {count} trials", "replay", *later, *who)
            timed(f"learn, {count} trials", "learn", *later, *who)
            timed(f"evaluate --report, {count} trials", "evaluate", *runs, "--report", folder / "report.html")
            if count <= 120:
                timed(f"evaluate, {count} trials", "evaluate", *runs)
                with ExitStack() as stack:
                    for _ in range(os.cpu_count() or 1):
                        stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
                    timed("The same, with every core kept busy", "evaluate", *runs)


if __name__ == "__main__":
    typer.run(main)
