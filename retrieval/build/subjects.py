"""Which concepts a build takes, since their pictures will appear before a participant."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...base.errors import InputError
from ..language import wordnet
from ..language.everyday import read_table, spelling
from ..language.grammar import ENGLISH
from ..word_list import read_word_list
from ..words import concept_for_folder

SPARED, PEOPLE = "spared", "people"


def is_sensitive(concept: str) -> bool:
    """Say whether a wnid or a folder's name falls under a mark in data/sensitive.tsv, which is model-labelled."""
    if wordnet.synset(sense := _sense_of(concept)):
        return bool(_groups(sense))
    # A name such as "sex_toy" goes by its words. Nearly any word can mean a person or an act, so those do not count.
    words = re.findall(r"[^\W\d]{3,}", spelling(concept))
    return any(_groups(concept_for_folder(word) or _sense_of(word)) - {PEOPLE} for word in words)


@cache
def _groups(wnid: str) -> frozenset[str]:
    """The nearest mark on each way up the tree decides: a bow is spared, and the crossbow below it is not."""
    if group := _marks().get(wnid):
        return frozenset({group} - {SPARED})
    synset = wordnet.synset(wnid)
    return frozenset().union(*map(_groups, synset.parents if synset else []))


@cache
def _marks() -> dict[str, str]:
    return {row["wnid"]: row["group"] for row in read_table("sensitive.tsv")}


@dataclass(frozen=True)
class Selection:
    """Each concept named here stands for all its kinds too, so "bird" takes in the robin."""

    only: frozenset[str] = frozenset()
    without: frozenset[str] = frozenset()
    allow_sensitive: bool = False
    per_concept: int | None = None

    def refusal(self, concept: str) -> str | None:
        """Return why a concept is left out, or None if it is taken."""
        ancestors = wordnet.ancestors(_sense_of(concept))
        if (self.only and ancestors.isdisjoint(self.only)) or not ancestors.isdisjoint(self.without):
            return "outside the subset"
        return (
            "people or sensitive, see --allow-sensitive" if not self.allow_sensitive and is_sensitive(concept) else None
        )

    def check(self, concepts: Iterable[str]) -> None:
        """Refuse a name that is no concept at all, or a slip in `without` would let its pictures through."""
        known = set(concepts)
        if unknown := sorted(name for name in self.only | self.without if not (name in known or wordnet.synset(name))):
            raise InputError(f"Neither WordNet nor the photos have {unknown[0]!r}. Name it by a noun or a wnid.")


def concepts_named(names: Iterable[str]) -> frozenset[str]:
    """Take wnids, words, and files that list them."""
    lists = (read_word_list(Path(name)).values() if Path(name).is_file() else [name] for name in names)
    return frozenset(concept_for_folder(word) or _sense_of(word) for words in lists for word in words)


def _sense_of(concept: str) -> str:
    """A word that names no one object, such as "animals" or "murder", goes by its commonest sense."""
    if wordnet.WNID.match(concept):
        return concept
    forms = [spelling(concept), *ENGLISH.singulars(spelling(concept))]
    return next((sense for form in forms for sense in wordnet.senses(form)), concept)
