"""Kinds of thing, since EEG tells an animal from a tool better than a dog from a fox.

WordNet says what belongs to a kind. data/kinds.tsv, which is model-labelled, says which kinds people know by name.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from ...base.languages import own_table
from ..words import name_of
from . import everyday, wordnet
from .grammar import word_set

NO_CATEGORY = "other"
OWN, LIKE = "own:", "like:"
"""These start the label of a catalogue's own category, and of a cluster, before its most typical concept."""
BUT = "!"
SOMETHING_LIKE = {"en": "something like {}", "it": "qualcosa come {}"}
UNCOUNTED = word_set(
    "wheat coral clover broccoli lettuce corn garlic bread cheese butter bacon spaghetti rice sushi popcorn chocolate "
    "honey milk beer soap yarn fire guacamole cream perfume hair lipstick dice water wine coffee tea paper"
)
PROPER = frozenset({"sun", "moon", "Earth"})


@dataclass(frozen=True, eq=False)
class ConceptKind:
    roots: tuple[str, ...]
    """What `belongs` takes."""
    names: Mapping[str, str]
    """By language, with an article: "an animal"."""
    typical: str | None = None
    """For a cluster, the concept that it is named after."""

    def name(self, language: str) -> str:
        own = own_table(language)["kinds"]
        if self.typical and (like := own.get(SOMETHING_LIKE["en"])):
            return like.replace("{}", name_of(self.typical, language))
        return own.get(self.names["en"]) or self.names[language if language in everyday.LANGUAGES else "en"]


class Kinds:
    """The kinds of these concepts, narrowest first. `members` (n_kinds, n_concepts) is 1 where a kind holds one.

    `branches` gives the rows of each label of `retrieval.branches`, which adds kinds that WordNet does not know.
    """

    def __init__(self, ids: Sequence[str], branches: Mapping[str, Sequence[int]]) -> None:
        rows: list[list[int]] = [[] for _ in _table()]
        for row, concept in enumerate(ids):
            for place in _places(concept):
                rows[place].append(row)
        named = (ConceptKind(tuple(row["wnids"].split()), row) for row in _table())
        found = list(zip(named, rows, strict=True))[::-1]  # of two with the same members, the broader is listed first
        for label, members in branches.items():
            if label.startswith((OWN, LIKE)):
                typical = label.removeprefix(LIKE).strip() if label.startswith(LIKE) else None
                found.append(
                    (ConceptKind(tuple(ids[row] for row in members), _names_of(label), typical), list(members))
                )
        found = sorted((each for each in found if 1 < len(each[1]) < len(ids)), key=lambda each: len(each[1]))
        self.all = tuple(kind for kind, _ in found)
        columns = np.array([row for _, members in found for row in members], np.int32)
        starts = np.cumsum([0, *(len(members) for _, members in found)], dtype=np.int32)
        self.members = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(found), len(ids)))

    def rows(self, kind: int) -> np.ndarray:
        """Return the rows (n_members,) of the concepts that `all[kind]` holds."""
        return self.members.indices[self.members.indptr[kind] : self.members.indptr[kind + 1]]


def belongs(concept: str, roots: Collection[str]) -> bool:
    """Say whether a concept is, or is a kind of, one of `roots`, and of none that starts with "!"."""
    ancestors = wordnet.ancestors(concept)
    return not ancestors.isdisjoint(roots) and not any(BUT + each in roots for each in ancestors)


def category_of(concept: str) -> str:
    """Return a concept's one coarse category, such as "animal" or "vehicle"."""
    return next(filter(None, (_table()[place]["category"] for place in _places(concept))), NO_CATEGORY)


def domain_of(concept: str) -> str:
    """Return which of the broadest divisions a concept is in: "creature", "produce" or "thing"."""
    return next(filter(None, (_table()[place]["domain"] for place in _places(concept))), "thing")


def with_article(name: str, language: str) -> str:
    """Return "a dog", "an apple" or "scissors". The tables know no genders, so other languages go without."""
    last = name.rpartition(" ")[2]
    plural = last.endswith("s") and not last.endswith(("ss", "us", "is", "lens", "ros"))
    if language != "en" or plural or last in UNCOUNTED:
        return name
    if name in PROPER:
        return f"the {name}"
    vowel = name.lower().startswith((*"aeiou", "hour")) and not name.lower().startswith(("uni", "uk", "eu", "ewe"))
    return f"{'an' if vowel else 'a'} {name}"


def english_names() -> list[str]:
    """Return what a language has to translate."""
    return [*(row["en"] for row in _table()), SOMETHING_LIKE["en"]]


def _names_of(label: str) -> dict[str, str]:
    if label.startswith(OWN):
        return dict.fromkeys(everyday.LANGUAGES, label.removeprefix(OWN))
    concept = label.removeprefix(LIKE).strip()
    return {
        language: words.format(with_article(name_of(concept, language).replace("_", " "), language))
        for language, words in SOMETHING_LIKE.items()
    }


@cache
def _table() -> list[dict[str, str]]:
    return everyday.read_table("kinds.tsv")


@cache
def _places(concept: str) -> tuple[int, ...]:
    """Return the rows of the table that hold a concept."""
    ancestors, by_root = wordnet.ancestors(concept), _places_by_root()
    within = {place for each in ancestors for place in by_root.get(each, ())}
    return tuple(sorted(within.difference(place for each in ancestors for place in by_root.get(BUT + each, ()))))


@cache
def _places_by_root() -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, row in enumerate(_table()):
        for root in row["wnids"].split():
            places.setdefault(root, []).append(place)
    return places
