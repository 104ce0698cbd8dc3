"""The most specific claim that a posterior can stand behind: a concept, else a kind of thing, else nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...decoder.model import Decoding, Model
from ...retrieval.branches import NEARLY_ALL
from ...retrieval.language.kinds import ConceptKind, Kinds, belongs, with_article
from ...retrieval.words import name_of
from ..engine.events import DecidedClaim

LEAST_COHERENCE = 0.1
"""Below this no particle would hold the shape."""
NARROWING_COST = 0.05
"""How much of its rise above chance a claim may give up to be more specific."""
TIE = 1e-9


@dataclass(frozen=True)
class Standing:
    """A kind with its likeliest concept's row or, with no kind, that concept alone."""

    kind: ConceptKind | None
    row: int
    probability: float
    chance: float

    @property
    def coherence(self) -> float:
        return max(0.0, (self.probability - self.chance) / max(1 - self.chance, TIE))


def choose(kinds: Kinds, decoding: Decoding, sure: float) -> Standing | None:
    """Return the claim whose probability has risen furthest above its chance, or a narrower one that is `sure`.

    Once the best concept is a claim in itself, only its own kinds compete with it. None is fog.
    """
    best, posterior, prior = int(decoding.order[0]), decoding.probabilities, decoding.prior
    # The concept comes first, and then the kinds from the narrowest, which so wins a tie.
    probabilities = np.r_[posterior[best], kinds.members @ posterior].clip(max=1)
    chances = np.r_[prior[best], kinds.members @ prior]
    rises = probabilities - chances
    allowed = (rises >= LEAST_COHERENCE * (1 - chances)) & (chances <= NEARLY_ALL)
    if allowed[0]:
        allowed[1:] &= kinds.members @ (np.arange(len(prior)) == best) > 0
    if not allowed.any():
        return None
    furthest = rises[allowed].max()
    near = np.r_[True, rises[1:] >= furthest - NARROWING_COST]  # a concept that is sure needs no kind
    allowed &= (rises >= furthest - TIE) | ((probabilities >= sure) & near)
    place = int(np.argmax(allowed & (chances <= chances[allowed].min() + TIE)))
    row = _likeliest(kinds.rows(place - 1), decoding) if place else best
    return Standing(kinds.all[place - 1] if place else None, row, float(probabilities[place]), float(chances[place]))


def rivals(kinds: Kinds, decoding: Decoding, claim: Standing | None, count: int) -> list[Standing]:
    """Return up to `count`: for a kind, the likeliest kinds that share no candidate; else the next concepts."""
    posterior, prior = decoding.probabilities, decoding.prior
    if claim is None or claim.kind is None:
        return [_alone(row, decoding) for row in decoding.order[1 : count + 1].tolist()]
    shares, chances, taken = kinds.members @ posterior, kinds.members @ prior, np.zeros(len(prior))
    rows, found = kinds.rows(kinds.all.index(claim.kind)), []
    while len(found) < count:
        taken[rows] = prior[rows]
        if not len(left := decoding.order[taken[decoding.order] == 0]):
            break
        free = np.where(kinds.members @ taken > 0, 0, shares)
        place, rows = int(np.argmax(free >= free.max() - TIE)), left[:1]
        if free[place] > posterior[left[0]] + TIE:
            rows = kinds.rows(place)
            found.append(Standing(kinds.all[place], _likeliest(rows, decoding), shares[place], chances[place]))
        else:
            found.append(_alone(int(left[0]), decoding))
    return found


def claim_of(model: Model, decoding: Decoding, sure: float) -> Standing | None:
    return choose(kinds_of(model), decoding, sure)


def recorded(claim: Standing, ids: Sequence[str]) -> DecidedClaim:
    concept, kind = ids[claim.row], claim.kind
    return DecidedClaim(
        name=kind.names["en"] if kind else with_article(name_of(concept), "en"),
        probability=claim.probability,
        chance=claim.chance,
        coherence=claim.coherence,
        example=concept,
        roots=kind and kind.roots,
    )


def holds(claim: DecidedClaim, truth: str) -> bool:
    return belongs(truth, claim.roots or (claim.example,))


@lru_cache(maxsize=2)
def kinds_of(model: Model) -> Kinds:
    """A model names its own kinds, so that a session replays without its catalogue."""
    sharing = model.sharing
    return _kinds(model.ids, sharing.labels if sharing else (), sharing.groups.tobytes() if sharing else b"")


@lru_cache(maxsize=2)
def _kinds(ids: tuple[str, ...], labels: tuple[str, ...], groups: bytes) -> Kinds:
    levels = np.frombuffer(groups, np.int32).reshape(2, -1)
    return Kinds(
        ids, {label: (levels == place).any(axis=0).nonzero()[0].tolist() for place, label in enumerate(labels)}
    )


def _alone(row: int, decoding: Decoding) -> Standing:
    return Standing(None, row, float(decoding.probabilities[row]), float(decoding.prior[row]))


def _likeliest(rows: NDArray[np.integer], decoding: Decoding) -> int:
    held = np.zeros(len(decoding.prior), bool)
    held[rows] = True
    return int(decoding.order[held[decoding.order].argmax()])
