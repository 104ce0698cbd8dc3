"""WordNet 3.0's nouns, from the extract that scripts/build_wordnet.py writes. Each table is read on first use."""

import gzip
import re
from dataclasses import dataclass
from functools import cache

from .everyday import DATA

WNID = re.compile(r"n\d{8}")


@dataclass(frozen=True)
class Synset:
    parents: list[str]
    lemmas: list[str]
    gloss: str


def synset(wnid: str) -> Synset | None:
    if (row := _table("synsets").get(wnid)) is None:
        return None
    parents, lemmas, gloss = row.split("\t")
    return Synset(parents.split(), lemmas.split(","), gloss)


def wnids() -> list[str]:
    return list(_table("synsets"))


@cache
def lineage(wnid: str) -> frozenset[str]:
    """Return a concept and all that it is a kind of."""
    found = synset(wnid)
    return frozenset([wnid]).union(*map(lineage, found.parents if found else []))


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


@cache
def _table(name: str) -> dict[str, str]:
    lines = gzip.decompress((DATA / "wordnet" / f"{name}.tsv.gz").read_bytes()).decode().splitlines()
    return {key: row for key, _, row in (line.partition("\t") for line in lines)}
