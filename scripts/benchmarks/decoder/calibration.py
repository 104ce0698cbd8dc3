"""Accuracy against calibration length, anchors, repeats, day-to-day change and the kind of signal. Simulated."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator
from scipy.spatial.transform import Rotation

from ....decoder.anchors import choose_anchors
from ....decoder.data import ConceptSpace, Trials
from ....decoder.fitting.fit import fit
from ....decoder.model import Model
from .virtual import SETTINGS, MeansTable, VirtualParticipant, outcome, parser_for, space_at

SEEDS = range(6)
COLUMNS = ("Top-1 among the anchors", "Its mean confidence", "Top-10 of 152")
CHANGES = {"None": (0, 0, 0), "Gains, and the cap 7 mm off": (0.15, 7, 0), "Gains, and leaks": (0.15, 0, 0.1)}
SIGNALS = {
    "4-8 Hz, 6 sources, 6 µV": {"band_hz": (4, 8), "sources": 6, "microvolts": 6},
    "10-12 Hz, 3 sources, 3 µV": {"band_hz": (10, 12), "sources": 3, "microvolts": 3},
    "15-25 Hz, 8 sources, 4 µV": {"band_hz": (15, 25), "microvolts": 4},
    "30-45 Hz, 12 sources, 3 µV": {"band_hz": (30, 45), "sources": 12, "microvolts": 3},
    "8-13 Hz, 8 sources, 2 µV": {"microvolts": 2},
    "8-13 Hz, 8 sources beside the eyes": {"frontal": True},
}


def figures(model: Model, anchors: Trials, others: Trials) -> tuple[float, float, float]:
    closed = outcome(model, anchors, model.anchors)
    return closed.top(), closed.confidence, outcome(model, others).top(10)


def minutes_in_the_chair(trials: int) -> float:
    """10.5 s a trial, 3.5 minutes of rest, previews and practice, and a 30 s break after every 40 trials."""
    return 3.5 + (10.5 * trials + 30 * ((trials - 1) // 40)) / 60


def length(shared: Path, space: ConceptSpace) -> None:
    table = MeansTable("Trials (minutes in the chair)", *COLUMNS, "Advised ready")
    for seed in SEEDS:
        files = VirtualParticipant(shared, seed).design()
        for count in (30, 60, 90, 120):
            # As in the chair, a block is one round of the anchors.
            trials = replace(files["calibration"].select(range(count)), blocks=tuple(i // 10 for i in range(count)))
            model = fit(trials, space, SETTINGS)
            label = f"{count} ({minutes_in_the_chair(count):.1f})"
            table.add(label, *figures(model, files["anchors"], files["open"]), model.score.advice == "ready")
    table.print()


def anchors(shared: Path, space: ConceptSpace) -> None:
    table = MeansTable("Anchors", *COLUMNS)
    for seed in SEEDS:
        person = VirtualParticipant(shared, seed)
        others = person.imagine(space.ids)
        for count in (5, 10, 20, 40):
            chosen = choose_anchors(space, count, np.ones(len(space.ids), dtype=bool), seed)
            for way, picked in (("chosen", chosen), ("random", person.rng.choice(space.ids, count, False).tolist())):
                model = fit(person.calibrate(picked), space, SETTINGS)
                table.add(f"{count}, {way}", *figures(model, person.imagine(picked), others))
    table.print()


def day_change(person: VirtualParticipant, gain: float, shift_mm: float, mixing: float) -> NDArray[np.float64]:
    """Return a map (n_channels, n_channels): a slipped cap, random leaks between channels, and log-normal gains."""
    places = np.array([channel["loc"][:3] for channel in person.runs[0].info["chs"]])
    places -= places.mean(axis=0) - [0, 0, 0.03]
    axis, size = person.rng.standard_normal(3), len(places)
    moved = Rotation.from_rotvec(axis / np.linalg.norm(axis) * shift_mm / 95).apply(places)
    leaks = mixing * person.rng.standard_normal((size, size)) / np.sqrt(size)
    return np.exp(gain * person.rng.standard_normal((size, 1))) * (RBFInterpolator(places, np.eye(size))(moved) + leaks)


def use(shared: Path, space: ConceptSpace) -> None:
    repeats = MeansTable("Imaginings", *COLUMNS)
    days = MeansTable("Change", "No rest", "Aligned to the calibration's rest", "Aligned to its trials")
    for seed in SEEDS:
        person = VirtualParticipant(shared, seed)
        files = person.design()
        model = fit(files["calibration"], space, SETTINGS)
        known, others = (Trials.join([person.imagine(ids, 4) for _ in range(4)]) for ids in (model.anchors, space.ids))
        for count in (1, 2, 3, 4):
            closed = outcome(model, known, model.anchors, count, 4)
            repeats.add(count, closed.top(), closed.confidence, outcome(model, others, None, count, 4).top(10))
        first, later = person.rest(0), person.rest(-1)
        rests, changes = {}, {}
        for name, sizes in CHANGES.items():
            changes[name] = day_change(person, *sizes).astype(np.float32)
            rests[name] = changes[name] @ later @ changes[name].T
        aligned = [fit(files["calibration"], space, SETTINGS, rests=r) for r in (rests | {"first": first}, rests)]
        for name, change in changes.items():
            today = replace(files["anchors"], covariances=change @ files["anchors"].covariances @ change.T)
            models = [model, *(replace(each, day=name) for each in aligned)]
            days.add(name, *(outcome(each, today, model.anchors).top() for each in models))
    repeats.print()
    days.print()


def signals(shared: Path, space: ConceptSpace) -> None:
    table = MeansTable("Signal", *COLUMNS)
    for number, (name, options) in enumerate(SIGNALS.items()):
        for seed in range(12 + 6 * number, 18 + 6 * number, 2):
            files = VirtualParticipant(shared, seed, **options).design()
            table.add(name, *figures(fit(files["calibration"], space, SETTINGS), files["anchors"], files["open"]))
    table.print()


def main() -> None:
    parts = {part.__name__: part for part in (length, anchors, use, signals)}
    parser = parser_for(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.shared, space_at(arguments.catalogue))


if __name__ == "__main__":
    main()
