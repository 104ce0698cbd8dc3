"""What 72 spoken words teach twelve virtual participants, beside the frozen model and a full refit. Simulated."""

from dataclasses import replace

import numpy as np

from ....decoder.data import Trials
from ....decoder.fitting.fit import fit
from ....decoder.learning.adapt import adapt
from ....decoder.model import Model
from ....decoder.settings import AdaptationSettings
from .virtual import SETTINGS, MeansTable, VirtualParticipant, outcome, parser_for, space_at

WRONG_SHARE = 0.15


def figures(model: Model, later: Trials, anchors: tuple[str, ...]) -> tuple[float, ...]:
    known, overall = np.isin(later.concepts, anchors), outcome(model, later)
    new = np.mean(overall.places[~known] == 0)
    return overall.top(), overall.confidence, float(new), outcome(model, later.select(known), anchors).top()


def main() -> None:
    arguments = parser_for(__doc__).parse_args()
    space, settings = space_at(arguments.catalogue), AdaptationSettings()
    table = MeansTable(
        "Model", "Top-1 of 152", "Its mean confidence", "On new concepts", "Ten-way among anchors", "Kept"
    )
    for seed in range(12):
        person = VirtualParticipant(arguments.shared, seed)
        calibration, words, later = person.design("adaptation").values()
        frozen = fit(calibration, space, SETTINGS)
        table.add("Frozen", *figures(frozen, later, frozen.anchors), 1)
        everything = Trials.join([calibration, replace(words, blocks=tuple(5 + block for block in words.blocks))])
        table.add("Full refit", *figures(fit(everything, space, SETTINGS), later, frozen.anchors), 1)

        said, vocabulary = list(words.concepts), set(words.concepts)
        for place in person.rng.choice(len(said), round(WRONG_SHARE * len(said)), replace=False):
            said[place] = str(person.rng.choice(sorted(vocabulary - {said[place]})))
        cases = {
            "Adapted": (words, settings),
            "Adapted, `expect_repeats = false`": (words, AdaptationSettings(expect_repeats=False)),
            "Adapted, 15% wrong words": (replace(words, concepts=tuple(said)), settings),
            "Adapted, words shuffled": (
                replace(words, concepts=tuple(person.rng.permutation(said).tolist())),
                settings,
            ),
        }
        for name, (buffer, chosen) in cases.items():
            update = adapt(frozen, calibration, [buffer], space, chosen)
            table.add(name, *figures(update.model, later, frozen.anchors), update.accepted)

        calibration, words, later = (
            VirtualParticipant(arguments.shared, seed, microvolts=0).design("adaptation").values()
        )
        frozen = fit(calibration, space, SETTINGS)
        update = adapt(frozen, calibration, [words], space, settings)
        table.add("No signal, frozen", *figures(frozen, later, frozen.anchors), 1)
        table.add("No signal, adapted", *figures(update.model, later, frozen.anchors), update.accepted)
    table.print()


if __name__ == "__main__":
    main()
