"""How often the claims were right, each against its own base rate."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..controls.closed_set import ClosedSet
from ..controls.design import Design
from ..controls.scores import Ints, Score, wilson
from ..decoder.fitting.held_out import SIGNAL_P
from ..decoder.model import Decoding
from ..decoder.tangent import Centre
from ..retrieval.branches import branches_of
from ..retrieval.catalogue import Catalogue
from ..retrieval.language.kinds import Kinds
from ..session.claims.choice import choose, holds, recorded
from ..session.engine.events import DecidedClaim


class Claims(Score):
    """`accuracy` is the share of the claims that were right, and `chance` their mean probability with no EEG."""

    trials: int
    claims: int
    """The trials that were not fog."""
    probability: float
    """The mean that the claims gave themselves."""
    gain: float
    """The mean of right less chance, with fog as 0. What shuffled labels score counts as chance if it is more."""

    def __str__(self) -> str:
        return f"{self.claims} of {self.trials} trials claimed a concept or a kind, rightly in {super().__str__()}"


def score_claims(claims: Sequence[DecidedClaim | None], concepts: Sequence[str], labellings: Ints) -> Claims | None:
    """`labellings` (1 + n_shuffles, n_trials) index `concepts`, the true ones first. None if every trial was fog."""
    if not (made := {row: claim for row, claim in enumerate(claims) if claim}):
        return None
    held = np.array([[holds(claim, concept) for concept in concepts] for claim in made.values()])
    values = held[np.arange(len(made)), labellings[:, list(made)]].mean(axis=1)
    chance, probability = np.mean([(claim.chance, claim.probability) for claim in made.values()], axis=0)
    gain = (values[0] - max(chance, values[1:].mean())) * len(made) / len(claims)
    counts = {"trials": len(claims), "claims": len(made)}
    return Claims.of(values, wilson(values[0], len(made)), chance, probability=probability, gain=gain, **counts)


def held_out_claims(closed: ClosedSet, design: Design, catalogue: Catalogue, sure: float) -> Claims | None:
    """Score what a session that chose among the recorded concepts would have claimed, from held-out probabilities."""
    if closed.p >= SIGNAL_P:  # such a session is all fog
        return None
    labels, members = dict(zip(catalogue.ids, branches_of(catalogue), strict=True)), defaultdict(list)
    for row, concept in enumerate(design.concepts):
        for label in set(labels.get(concept, ())):
            members[label].append(row)
    kinds, claims = Kinds(design.concepts, members), []
    for posterior, group in zip(closed.probabilities, design.groups[design.labels], strict=True):
        prior = (design.groups == group) / np.sum(design.groups == group)
        decoding = Decoding(
            np.zeros(0, np.float32), posterior, np.argsort(-posterior), posterior.max(), Centre(""), prior
        )
        claim = choose(kinds, decoding, sure)
        claims.append(claim and recorded(claim, design.concepts))
    return score_claims(claims, design.concepts, design.labellings())
