"""How often a default session claims something, how often that is right, and how long the choice takes."""

import time

import numpy as np

from ....configs.settings import Settings
from ....decoder.data import Trials
from ....decoder.fitting.fit import fit
from ....decoder.model import Decoding, Model
from ....decoder.tangent import Centre
from ....retrieval.branches import branches_of
from ....retrieval.catalogue import Catalogue
from ....retrieval.language import wordnet
from ....retrieval.language.kinds import Kinds
from ....session.claims.choice import choose, claim_of, holds, recorded, rivals
from .virtual import SETTINGS, MeansTable, VirtualParticipant, parser_for, space_at

SURE = Settings().session.kind_probability
COLUMNS = "Coherence of 0.25 or more", "Right less chance", "Right less probability", "Chance of a claim"


def figures(model: Model, trials: Trials, repeats: int = 1, group: int = 1) -> tuple[float, ...]:
    """Decode the first `repeats` of every `group` trials together, following the day as a session does."""
    centre, claims = Centre(model.day), []
    for start in range(0, len(trials), group):
        decoding = model.decode(trials.covariances[start : start + repeats], centre=centre)
        centre, claim = decoding.centre, claim_of(model, decoding, SURE)
        if claim:
            right = holds(recorded(claim, model.ids), trials.concepts[start])
            claims.append((claim.coherence >= 0.25, right - claim.chance, right - claim.probability, claim.chance))
    totals, counts = np.reshape(claims, (-1, 4)).sum(axis=0), [len(trials) / group] * 2 + [len(claims) or 1] * 2
    return tuple(totals / counts)


def choosing_ms(count: int = 21_000) -> tuple[float, float]:
    """Return the median processor time to choose a claim among WordNet's first things, and to add two rivals."""
    ids = [wnid for wnid in wordnet.wnids() if "n00001930" in wordnet.ancestors(wnid)][:count]
    kinds, rng, times_s = Kinds(ids, {}), np.random.default_rng(0), []
    animals = np.array(["n00015388" in wordnet.ancestors(wnid) for wnid in ids])
    for _ in range(200):
        posterior = np.exp(rng.normal(size=count) + 2 * animals)
        posterior /= posterior.sum()
        rest = posterior.max(), Centre(""), np.full(count, 1 / count)
        decoding, start_s = (
            Decoding(np.zeros(1, np.float32), posterior, np.argsort(-posterior), *rest),
            time.process_time(),
        )
        claim, chosen_s = choose(kinds, decoding, SURE), time.process_time()
        rivals(kinds, decoding, claim, 2)
        times_s.append((chosen_s - start_s, time.process_time() - chosen_s))
    return tuple(1000 * np.median(times_s, axis=0))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(6))
    args = parser.parse_args()
    space, branches = space_at(args.catalogue), branches_of(Catalogue.open(args.catalogue))
    table = MeansTable("Trials", *COLUMNS)
    for seed in args.seeds:
        for microvolts in (5, 2.5, 0):
            person = VirtualParticipant(args.shared, seed, microvolts)
            design = person.design()
            model = fit(design["calibration"], space, SETTINGS, branches=branches)
            table.add(f"Open, {microvolts} µV", *figures(model, design["open"]))
            if microvolts == 5:
                again = person.imagine(space.ids, 4)
                for repeats in (1, 4):
                    table.add(f"Open, 5 µV, from {repeats} of 4 imaginings", *figures(model, again, repeats, 4))
    table.print()
    print("Among 21,000 concepts: {:.2f} ms for the claim, and {:.2f} ms for two rivals.".format(*choosing_ms()))


if __name__ == "__main__":
    main()
