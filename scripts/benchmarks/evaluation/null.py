"""How often does `evaluate` answer `signal` where there is none?

python -m dreamwalking.scripts.benchmarks.evaluation.null DATA [--seeds 100]
"""

import argparse
import runpy
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from ....configs.settings import Settings
from ....controls.checks import SIGNAL_P
from ....controls.decoders import quick_test
from ....controls.design import design_of
from ....controls.removal import Part
from ....evaluation.evaluate import decide
from ....evaluation.loading import EvaluationData
from ....retrieval.catalogue import STARTER, Catalogue
from ....retrieval.words import Vocabulary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--seeds", type=int, default=100)
    arguments = parser.parse_args()
    write = runpy.run_path(str(arguments.shared / "tools/virtual_participant.py"))["main"]
    # The calibration files come out the same without the others, and without reading the background each time.
    tool, plan = write.__globals__, write.__globals__["plan_runs"]
    tool["plan_runs"] = lambda *options: {"calibration": plan(*options)["calibration"]}
    tool["read_background"] = cache(tool["read_background"])
    catalogue = Catalogue.open(STARTER)
    vocabulary, verdicts, ps = Vocabulary(catalogue), Counter(), []
    for seed in range(arguments.seeds):
        with tempfile.TemporaryDirectory() as folder:
            sys.argv = ["", folder, "--microvolts", "0", "--seed", str(seed), "--person", f"S00{seed % 3 + 1}"]
            write()
            data = EvaluationData(Settings(), vocabulary)
            data.add_paths(sorted(Path(folder).iterdir()))
        trials = data.trials("imagine")
        assert trials
        design = design_of(trials.concepts, trials.recordings, trials.blocks).testable()
        assert design
        closed = quick_test(trials, design, Part.whole(trials)).closed_set()
        # The controls can only take a signal away, so they are run only where there seems to be one.
        verdict = decide(trials, catalogue).verdict if closed.p <= SIGNAL_P or design.ties else "no-signal"
        verdicts[verdict] += 1
        ps.append(closed.p)
        print(f"seed {seed:3}  {verdict:10}  {closed}", flush=True)
    print(dict(verdicts), f"in {time.process_time():.0f} s of CPU")
    print("Seeds with p at most", {level: int(np.sum(np.array(ps) <= level)) for level in (0.01, 0.05, 0.1, 0.5)})


if __name__ == "__main__":
    main()
