"""Kinds of thing, since EEG tells an animal from a tool better than a dog from a fox.

WordNet says what belongs to a kind. data/kinds.tsv, which is model-labelled, says which kinds people know by name.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..catalogue import Catalogue
from . import everyday, wordnet

NO_CATEGORY = "other"


@dataclass(frozen=True)
class LikelyKind:
    wnid: str
    name: str
    """With its article: "an animal"."""
    probability: float


class Kinds:
    def __init__(self, catalogue: Catalogue, language: str = "en") -> None:
        table = _table()
        ancestors = [wordnet.ancestors(concept) for concept in catalogue.ids]
        roots = [frozenset(row["wnids"].split()) for row in table]
        members = [~np.fromiter(map(wnids.isdisjoint, ancestors), bool) for wnids in roots]
        # A kind of one concept only repeats the hypothesis, and a kind of them all says nothing.
        useful = [place for place, member in enumerate(members) if 1 < member.sum() < len(member)]
        # Smallest first. Of two with the same members, the table lists the broader first.
        useful.sort(key=lambda place: (members[place].sum(), -place))
        self._members = np.array([members[place] for place in useful], float).reshape(-1, len(catalogue.ids))
        self._rows = [table[place] for place in useful]
        self._language = language if language in everyday.LANGUAGES else "en"

    def likely(self, probabilities: np.ndarray, at_least: float) -> LikelyKind | None:
        """Return the smallest kind whose concepts hold `at_least` of `probabilities` (n_concepts,) between them."""
        shares = self._members @ probabilities
        for place in np.flatnonzero(shares >= at_least):
            row = self._rows[place]
            return LikelyKind(row["wnids"].split()[0], row[self._language], min(float(shares[place]), 1.0))
        return None


def category_of(concept: str) -> str:
    """Return a concept's one coarse category, such as "animal" or "vehicle"."""
    return next((row["category"] for row in _table() if row["category"] and _belongs(concept, row)), NO_CATEGORY)


@cache
def _table() -> list[dict[str, str]]:
    return everyday.read_table("kinds.tsv")


def _belongs(concept: str, row: dict[str, str]) -> bool:
    return not wordnet.ancestors(concept).isdisjoint(row["wnids"].split())
