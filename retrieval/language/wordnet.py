"""WordNet 3.0's nouns, from the extract that scripts/assets/wordnet.py writes. Each table is read on first use."""

import gzip
import re
from dataclasses import dataclass
from functools import cache

from .everyday import DATA

WNID = re.compile(r"n\d{8}")
GROWN = {
    "n02122948": "n02121620",  # kitten: cat
    "n02412440": "n02411705",  # lamb: sheep
    "n01887896": "n02403454",  # calf: cow
    "n02376542": "n02374451",  # foal: horse
    "n02395694": "n02395406",  # piglet: pig
}
"""WordNet has a puppy as a dog, but these only as young mammals."""


@dataclass(frozen=True)
class Synset:
    parents: list[str]
    lemmas: list[str]
    gloss: str


def synset(wnid: str) -> Synset | None:
    if (row := _table("synsets").get(wnid)) is None:
        return None
    parents, lemmas, gloss = row.split("\t")
    return Synset(parents.split() + GROWN.get(wnid, "").split(), lemmas.split(","), gloss)


def wnids() -> list[str]:
    return list(_table("synsets"))


@cache
def ancestors(wnid: str) -> frozenset[str]:
    """Return a concept and all that it is a kind of."""
    found = synset(wnid)
    return frozenset([wnid]).union(*map(ancestors, found.parents if found else []))


@cache
def depth(wnid: str) -> int:
    """Count the synsets on the longest way down from the root, both ends included."""
    found = synset(wnid)
    return 1 + max(map(depth, found.parents if found else []), default=0)


def wu_palmer(one: str, other: str) -> float:
    """Return how closely two concepts are related: 1 for the same, and near 0 if they meet only at the root."""
    up_one, up_other = _steps_up(one), _steps_up(other)
    return max(2 / (2 + (up_one[kind] + up_other[kind]) / depth(kind)) for kind in up_one.keys() & up_other.keys())


@cache
def _steps_up(wnid: str) -> dict[str, int]:
    found = synset(wnid)
    above = [_steps_up(parent) for parent in (found.parents if found else [])]
    kinds = {kind for steps in above for kind in steps}
    return {wnid: 0} | {kind: 1 + min(steps[kind] for steps in above if kind in steps) for kind in kinds}


def senses(word: str) -> list[str]:
    """Return the wnids of a noun, commonest first."""
    return _table("nouns").get(word, "").partition("\t")[2].split()


def thing(word: str) -> str | None:
    """Return the wnid of the picturable thing that a noun commonly names, if there is one."""
    return _table("nouns").get(word, "").partition("\t")[0] or None


def irregular_singular(word: str) -> str | None:
    return _table("plurals").get(word)


def is_adjective(word: str) -> bool:
    return word in _table("adjectives")


def is_mostly_verb(word: str) -> bool:
    """Say whether a noun, or an irregular form such as "saw", is more often a verb in WordNet's tagged corpus."""
    return word in _table("verbs")


@cache
def _table(name: str) -> dict[str, str]:
    lines = gzip.decompress((DATA / "wordnet" / f"{name}.tsv.gz").read_bytes()).decode().splitlines()
    return {key: row for key, _, row in (line.partition("\t") for line in lines)}
