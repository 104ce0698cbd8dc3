"""Which concepts a build takes, since their pictures will appear before a participant. The lists are model-labelled."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from ..language import wordnet
from ..language.everyday import spelling
from ..language.grammar import ENGLISH
from ..word_list import read_word_list
from ..words import concept_for_folder

PEOPLE = {
    "n00007846": "person",
    "n07942152": "people",
    "n07950920": "social group",
    "n02472293": "human",
    "n05216365": "body",
    "n05220461": "body part",
    "n00030358": "activity, such as a sport or a killing",
    "n09504135": "spiritual being",
    "n03987079": "portrait",
}
SEXUAL = {
    "n00844254": "sexual activity",
    "n03835197": "nude painting",
    "n03835298": "nude statue",
    "n14456138": "nakedness",
    "n03012263": "pin-up of a woman",
    "n02822762": "pin-up of a man",
    "n06258361": "centrefold",
    "n03198500": "dildo",
    "n04533042": "vibrator",
    "n03096593": "contraceptive",
    "n04581595": "brothel",
    "n04508163": "undergarment",
    "n02837789": "bikini",
    "n03464053": "G-string",
    "n03062651": "codpiece",
}
VIOLENT = {
    "n04565375": "weapon",
    "n04566257": "weaponry",
    "n03305522": "explosive device",
    "n03575958": "instrument of punishment",
    "n03575691": "instrument of execution",
    "n04458201": "torture chamber",
    "n02666943": "abattoir",
    "n03785499": "morgue",
    "n05217859": "dead body",
    "n01459791": "fetus",
    "n05399847": "blood",
    "n14052046": "ill health, and injury",
    "n07361576": "violent death",
}
# Everyday things that WordNet files under one of the above.
HARMLESS = {
    "n02879718": "bow",
    "n02871963": "boomerang",
    "n02892767": "bra",
    "n05564590": "hand",
    "n05563266": "foot",
    "n01896031": "feather",
}
SENSITIVE = frozenset(PEOPLE | SEXUAL | VIOLENT)


def is_sensitive(concept: str) -> bool:
    """Say whether a concept is a kind of person, or sexual or violent."""
    ancestors = wordnet.ancestors(_sense_of(concept))
    return not ancestors.isdisjoint(SENSITIVE) and ancestors.isdisjoint(HARMLESS)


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
