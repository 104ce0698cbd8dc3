"""What `evaluate` and `calibrate` say of designs with no imagery in them, and of real imagery."""

import argparse
import os
import runpy
import sys
import tempfile
from collections import Counter
from pathlib import Path

from ....configs.settings import Settings
from ....evaluation.evaluate import decide
from ....evaluation.loading import EvaluationData
from ....retrieval.catalogue import STARTER, Catalogue
from ....retrieval.words import Vocabulary
from ....session.store.participant import Participant
from ....session.training.calibrating import CalibrationData
from ....session.trials import read_runs

DESIGNS = "none", "cue", "length", "carry-over", "neck", "eyes", "eyes-hidden", "twice", "signal"


def answers(files: list[Path], stop_s: float) -> str:
    """Return the verdict with the controls that object, and the calibration's advice."""
    settings, catalogue = Settings().changed("decoder", window_s=(0, stop_s)), Catalogue.open(STARTER)
    data, calibration = EvaluationData(settings, Vocabulary(catalogue)), CalibrationData(settings, catalogue)
    data.add_paths(files)
    trials = data.trials("imagine")
    assert trials
    result = decide(trials, catalogue)
    causes = [name for name, control in result.controls.items() if control.outcome in ("vetoes", "undecided")]
    calibration.add_runs(read_runs(files, settings))
    with tempfile.TemporaryDirectory() as os.environ["DREAMWALKING_HOME"], Participant("P").claimed():
        advice = calibration.calibrate(Participant("P")).model.score.advice
    return f"{result.verdict}{f' {causes}' * bool(causes)}; {advice}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--only", nargs="+", choices=(*DESIGNS, "real"), default=(*DESIGNS, "real"))
    parser.add_argument("--seeds", type=int, nargs="+", default=range(201, 207), help="each has one of 3 backgrounds")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.shared / "tools"))
    write = runpy.run_path(str(arguments.shared / "tools/confounds.py"))["main"]
    for design in (each for each in arguments.only if each != "real"):
        found = Counter[str]()
        for seed in arguments.seeds:
            with tempfile.TemporaryDirectory() as folder:
                sys.argv = ["", design, f"{folder}/runs", "--seed", str(seed), "--person", f"S00{seed % 3 + 1}"]
                write()
                found[answers(sorted(Path(folder, "runs").iterdir()), 1.5 if design == "cue" else 4)] += 1
        print(design, dict(found), flush=True)
    if "real" in arguments.only:
        real = arguments.shared / "data/real"
        for pattern in (*(f"grasp/{each.name}/*" for each in sorted(real.glob("grasp/*"))), "hands/H1/day-02*"):
            print(pattern, answers(sorted(real.glob(pattern)), 3.4), flush=True)


if __name__ == "__main__":
    main()
