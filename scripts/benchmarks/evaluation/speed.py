"""Leave-pair-out in closed form, beside a scikit-learn refit for every pair and shuffle.

python -m dreamwalking.scripts.benchmarks.evaluation.speed [--refitted 1000]
"""

import argparse
import time
from itertools import combinations

import numpy as np
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from ....base.vectors import unit
from ....controls.scores import PERMUTATIONS, shuffles
from ....evaluation.stats.ridge import HeldOutRidge
from ....evaluation.stats.zero_shot import leave_pair_out

TRIALS, CONCEPTS, FEATURES, WIDTH, PENALTY = 120, 10, 448, 384, 150.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refitted", type=int, default=20, help="how many shuffles to refit; the time is scaled up")
    refitted = parser.parse_args().refitted
    rng = np.random.default_rng(0)
    labels, features = np.arange(TRIALS) % CONCEPTS, rng.standard_normal((TRIALS, FEATURES))
    vectors, pairs = unit(rng.standard_normal((CONCEPTS, WIDTH))), np.array(list(combinations(range(CONCEPTS), 2)))
    deals = shuffles(np.zeros(CONCEPTS, np.intp))

    start = time.process_time()
    ridge = HeldOutRidge(features, PENALTY)
    scores = leave_pair_out(ridge, labels, pairs, vectors @ vectors.T, deals)[0]
    closed_s = time.process_time() - start

    refit_s = prediction_gap = score_gap = 0.0
    for column, dealt in enumerate(vectors[deals[:refitted]]):
        for row, (a, b) in enumerate(pairs):
            start = time.process_time()
            held = (labels == a) | (labels == b)
            predicted = Ridge(PENALTY).fit(features[~held], dealt[labels[~held]]).predict(features[held])
            score = np.mean((predicted @ (dealt[a] - dealt[b]) > 0) == (labels[held] == a))
            refit_s += (time.process_time() - start) * len(deals) / refitted
            blended = ridge.blend(np.flatnonzero(held)) @ dealt[labels]
            prediction_gap = max(prediction_gap, np.abs(predicted - blended).max())
            score_gap = max(score_gap, abs(score - scores[row, column]))
    print(f"{TRIALS} trials, {len(pairs)} pairs, {PERMUTATIONS} shuffles; CPU time on one thread")
    print(f"Closed form {closed_s * 1000:.0f} ms; refits {refit_s:.0f} s: {refit_s / closed_s:.0f} times as fast")
    print(f"Largest difference: {prediction_gap:.1e} in a prediction, {score_gap:.1e} in a score")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
