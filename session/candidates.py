"""The concepts that a session chooses among."""

from collections.abc import Sequence
from pathlib import Path

from ..base.errors import InputError
from ..retrieval.catalogue import Catalogue
from ..retrieval.word_list import read_word_list
from ..retrieval.words import Vocabulary


def candidates_of(
    choice: str | Sequence[str], catalogue: Catalogue, vocabulary: Vocabulary, anchors: Sequence[str]
) -> tuple[str, ...]:
    """Return the concepts named by `all`, `anchors`, a list of words or wnids, or a file with one a line."""
    if choice == "all":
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
