"""What people call everyday things, where WordNet has no Italian and sometimes odd English. Model-labelled."""

import csv
import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...base.languages import own_words

DATA = Path(__file__).parents[1] / "data"
LANGUAGES = ("en", "it")


@dataclass(frozen=True)
class Entry:
    wnid: str
    emoji: str
    """Its picture in the starter catalogue, `drawn` where that is our own, or empty."""
    easy: bool
    words: dict[str, tuple[str, ...]]
    """By language. The first is its name."""


@cache
def entries() -> dict[str, Entry]:
    """Return the table by wnid. Where two rows share a word, the earlier is the likelier meaning."""
    return {
        row["wnid"]: Entry(
            row["wnid"],
            row["emoji"],
            row["easy"] == "easy",
            {language: tuple(row[language].split(", ")) for language in LANGUAGES},
        )
        for row in read_table("everyday.tsv")
    }


def words(concept: str, language: str) -> tuple[str, ...]:
    entry = entries().get(concept)
    return own_words(language, "words", concept) or (entry.words.get(language, ()) if entry else ())


@cache
def meanings(language: str) -> dict[str, str]:
    """Return the likeliest wnid for each word of the table, by its `spelling`."""
    return {spelling(word): wnid for wnid in reversed(entries()) for word in words(wnid, language)}


def spelling(text: str) -> str:
    """Return words as they are looked up: lower case, without accents or punctuation, one space apart."""
    letters = "".join(sign for sign in unicodedata.normalize("NFKD", text) if not unicodedata.combining(sign))
    return " ".join(re.findall(r"[^\W_]+", letters.casefold()))


def read_table(name: str) -> list[dict[str, str]]:
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
