"""The concepts that a session chooses among, and which of them it expects."""

from collections.abc import Sequence
from pathlib import Path

from ..base.errors import InputError
from ..decoder.model import MOSTLY
from ..retrieval.catalogue import Catalogue
from ..retrieval.word_list import read_word_list
from ..retrieval.words import Vocabulary
from .engine.plan import Choice, Prior

MOSTLY_ANCHORS = "mostly-anchors"


def prior_of(choice: str | Sequence[str], catalogue: Catalogue, language: str, anchors: Sequence[str]) -> Prior:
    """Take `all`, `mostly-anchors`, `anchors`, a list of words or wnids, or a file with one a line."""
    candidates = _candidates(choice, catalogue, Vocabulary(catalogue, language), anchors)
    favoured = tuple(each for each in anchors if choice == MOSTLY_ANCHORS and each in candidates)
    narrowed = candidates if len(candidates) < len(catalogue.ids) else ()
    shown = Choice(
        count=len(candidates),
        chance=MOSTLY / len(favoured) + (1 - MOSTLY) / len(candidates) if favoured else 1 / len(candidates),
        names=tuple(catalogue.name(concept, language) for concept in narrowed),
        favoured=tuple(catalogue.name(concept, language) for concept in favoured),
    )
    return Prior(candidates=candidates, favoured=favoured, choice=shown)


def _candidates(
    choice: str | Sequence[str], catalogue: Catalogue, vocabulary: Vocabulary, anchors: Sequence[str]
) -> tuple[str, ...]:
    if choice in ("all", MOSTLY_ANCHORS):
        return catalogue.ids
    if isinstance(choice, str) and choice != "anchors":
        return read_concepts(Path(choice), vocabulary)
    concepts = tuple(dict.fromkeys(map(vocabulary.require, anchors if choice == "anchors" else choice)))
    if len(concepts) < 2:
        raise InputError("There must be two or more candidates to choose among. Name more.")
    return concepts


def read_concepts(path: Path, vocabulary: Vocabulary) -> tuple[str, ...]:
    concepts = {}
    for number, label in read_word_list(path).items():
        try:
            concepts[vocabulary.require(label)] = None
        except InputError as error:
            raise InputError(f"Line {number} of {path}: {error}") from None
    if len(concepts) < 2:
        raise InputError(f"{path} names fewer than two concepts. Give one word or wnid a line.")
    return tuple(concepts)
