"""How often does a calibration say "enough" on noise, and how soon with a signal?

python -m dreamwalking.scripts.benchmarks.session.stopping DATA photos-catalogue [--runs 400]

The controls are not run. They can only take an "enough" away.
"""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import mne
import numpy as np
from numpy.typing import NDArray

from ....decoder.covariance import band_covariances
from ....decoder.data import ConceptSpace, Trials
from ....decoder.fitting.fit import fit
from ....session.training.stopping import StoppingRule
from ..decoder.virtual import SETTINGS, VirtualParticipant, parser_for, space_at

DESIGNS = ((10, 12, 1.0), (4, 10, 0.25), (2, 20, 0.25))
"""Anchors, blocks, and the share of the runs."""
CHANNELS = 8


def background(shared: Path, person: str) -> NDArray:
    """Return six runs of real EEG, cut into 4 s in order, as µV² (n_trials, n_bands, n_channels, n_channels)."""
    raws = [mne.io.read_raw_edf(shared / f"data/eegmmidb/{person}R{run:02}.edf") for run in (3, 4, 7, 8, 11, 12)]
    samples_uv = (1e6 * np.asarray(raw.get_data(stop=160 * 120)) for raw in raws)
    windows = [window for run in samples_uv for window in np.split(run, 30, axis=1)]
    return np.array([band_covariances(window.astype(np.float32), 160.0, SETTINGS) for window in windows], np.float32)


def looks(trials: Trials, space: ConceptSpace, until_met: bool = False) -> tuple[int | None, list[bool]]:
    """Return the first block after which the rule is met, and whether the decoder's advice was `ready` at each look."""
    rule, first = StoppingRule(), None
    for count in range(1, max(trials.blocks) + 2):
        rule.follow(trials.select(np.array(trials.blocks) < count), partial(fit, space=space, settings=SETTINGS))
        first = first or (count if rule.met else None)
        if first and until_met:
            break
    return first, [score.advice == "ready" for score in rule.scores]


def on_noise(shared: Path, whole: ConceptSpace, most_runs: int) -> None:
    people = [background(shared, person) for person in ("S001", "S002", "S003")]
    for anchors, blocks, share in DESIGNS:
        counts, count, runs = Counter(), anchors * blocks, round(share * most_runs)
        for seed in range(runs):
            rng, person = np.random.default_rng((seed, anchors)), people[seed % 3]
            space = whole.narrowed(np.sort(rng.choice(len(whole.ids), anchors, replace=False)))
            rows, start = rng.choice(64, CHANNELS, replace=False), rng.integers(len(person) - count + 1)
            trials = Trials(
                channels=tuple(map(str, rows)),
                covariances=person[start : start + count, :, rows[:, None], rows],
                concepts=tuple(space.ids[row] for _ in range(blocks) for row in rng.permutation(anchors)),
                blocks=tuple(trial // anchors for trial in range(count)),
                days=("day",) * count,
                dead=((),) * count,
            )
            first, ready = looks(trials, space)
            counts.update(
                enough=bool(first), enough_or_ready_at_end=bool(first) or ready[-1], ready_at_any_look=any(ready)
            )
        print(f"{anchors} anchors, {blocks} blocks, {runs} runs on noise: {dict(counts)}", flush=True)


def with_signal(shared: Path, whole: ConceptSpace) -> None:
    for microvolts in (10, 5):
        needed = []
        for seed in range(6):
            trials = VirtualParticipant(shared, seed, microvolts).design()["calibration"]
            space = whole.narrowed(np.unique(whole.rows(trials.concepts)))
            in_rounds = replace(trials, blocks=tuple(trial // 10 for trial in range(len(trials))))
            needed.append(looks(in_rounds, space, until_met=True)[0])
        print(f"{microvolts} µV of simulated signal, ten anchors: enough after blocks {needed}", flush=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--runs", type=int, default=400, help="on noise, for the default design")
    arguments = parser.parse_args()
    whole = space_at(arguments.catalogue)
    with_signal(arguments.shared, whole)
    on_noise(arguments.shared, whole, arguments.runs)


if __name__ == "__main__":
    main()
