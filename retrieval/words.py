"""From what was said or typed to a concept. It depends on the words and the catalogue alone, never on a guess."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..base.errors import InputError
from ..base.languages import own_table
from .catalogue import Catalogue
from .language import everyday, wordnet
from .language.everyday import spelling
from .language.grammar import ENGLISH, ITALIAN, grammar_of
from .language.nouns import Meaning, meaning_of, named_in

LONGEST_TEXT = 200


@dataclass(frozen=True)
class Sense:
    concept: str
    word: str
    """The concept's name, in the participant's language where it has one."""
    gloss: str
    """A short English definition, which shows the sense that was taken."""
    in_catalogue: bool


class Vocabulary:
    """The words of one language for the concepts of one catalogue."""

    def __init__(self, catalogue: Catalogue, language: str = "en") -> None:
        self._catalogue = catalogue
        self._language = language
        self._grammar = grammar_of(language)
        self._ids = frozenset(catalogue.ids)

    def resolve(self, text: str) -> Sense | None:
        """Return the one thing that a wnid, a word or a short sentence names. In doubt, return None."""
        text = text.strip()
        if len(text) > LONGEST_TEXT:
            return None
        if own := self._own.get(spelling(text)):  # a lab's own word is never looked up elsewhere
            concept = own.get(text) or (spelling(text) and _the_one(own))
            if concept or text not in self._ids:
                return self._sense(concept, text) if concept else None
        if text in self._ids or wordnet.synset(text):
            return self._sense(text, "")
        # A whole answer that is a concept's own name needs no grammar, even if it is "stop" or "no entry".
        concept = self._names.get(spelling(text)) or named_in(text, self._grammar, self._meaning)
        return self._sense(concept, text) if concept else None

    def require(self, label: str) -> str:
        """Return the catalogue's concept for a wnid, or for a word in this language or in English."""
        if label in self._ids:
            return label
        sense = self.resolve(label)
        if not (sense and sense.in_catalogue) and self._language != "en":
            sense = self._english.resolve(label) or sense
        if sense and sense.in_catalogue:
            return sense.concept
        taken = f" ({sense.word}: {sense.gloss})" if sense else ""
        raise InputError(
            f"The catalogue {self._catalogue.path} has no concept for {label[:LONGEST_TEXT]!r}{taken}. Use a word or "
            "wnid that `dreamwalking catalogue info --concepts` lists, or choose another catalogue with --catalogue."
        )

    def taken_as(self, concept: str) -> str | None:
        """Return the catalogue's concept that can stand for this one: itself, or a dog for a poodle.

        That is the nearest that it is a kind of, if that is one step up or an everyday thing. "Animal" is too wide.
        """
        synset = wordnet.synset(concept)
        near = {concept, *(synset.parents if synset else ()), *everyday.entries()}
        return max(sorted(wordnet.ancestors(concept) & self._ids & near), key=wordnet.depth, default=None)

    def phrases(self) -> dict[str, str]:
        """Return every word that names a concept of the catalogue, as it is written, with that concept."""
        own = [(word, concept) for words in self._own.values() if (concept := _the_one(words)) for word in words]
        return {
            word: concept
            for word, concept in (*own, *self._tables.candidates)
            if (sense := self.resolve(word)) and sense.concept == concept
        }

    def _meaning(self, phrase: str) -> Meaning | None:
        for form in (phrase, *self._grammar.singulars(phrase)):
            if own := self._own.get(form):
                return Meaning(_the_one(own) or "", expected=True)
        return meaning_of(phrase, self._language, self._tables.words)

    def _sense(self, concept: str, said: str) -> Sense:
        listed = self._catalogue.listed.get(concept)
        synset = wordnet.synset((listed and listed.wnid) or concept)
        gloss = synset.gloss if synset else ""
        if concept in self._ids:
            return Sense(concept, self._catalogue.name(concept, self._language), gloss, in_catalogue=True)
        # WordNet's first name for a thing can be strange to the person who has just used another.
        lemmas = synset.lemmas if synset and concept not in everyday.entries() else []
        word = _first(lemma for lemma in lemmas if spelling(lemma) in spelling(said))
        return Sense(concept, word or name_of(concept, self._language), gloss, in_catalogue=False)

    @cached_property
    def _english(self) -> "Vocabulary":
        return Vocabulary(self._catalogue, "en")

    @cached_property
    def _tables(self) -> "_Tables":
        ids = (concept for concept in self._catalogue.ids if concept not in self._catalogue.listed)
        return _tables_for(tuple((self._catalogue.name(each, self._language), each) for each in ids), self._language)

    @cached_property
    def _own(self) -> dict[str, dict[str, str | None]]:
        """The words of listed stimuli by their spelling, each as written with its stimulus, or None if two share it.

        A name wins over another stimulus's other words, and those over the words of a WordNet id.
        """
        ranks: list[dict[str, dict[str, str | None]]] = [{}, {}, {}]
        for id_, each in self._catalogue.listed.items():
            name, *others = self._catalogue.words(id_, self._language)
            known = []
            if each.wnid and (each.wnid == id_ or each.wnid not in self._ids):
                known = [*everyday.words(each.wnid, self._language), *_synonyms(each.wnid) * (self._language == "en")]
            for rank, words in zip(ranks, ([name], others, known), strict=True):
                for word in words:
                    written = rank.setdefault(spelling(word), {})
                    written[word] = id_ if written.get(word, id_) == id_ else None
        return ranks[2] | ranks[1] | ranks[0]

    @cached_property
    def _names(self) -> dict[str, str]:
        """Names that came from folders or from a lab's table of its language, not from WordNet."""
        ids, own = self._catalogue.ids, own_table(self._language)["words"]
        names = {spelling(concept): concept for concept in ids if not wordnet.synset(concept)}
        return names | {spelling(self._catalogue.name(each, self._language)): each for each in ids if each in own}


@dataclass(frozen=True)
class _Tables:
    candidates: list[tuple[str, str]]
    """Each word with a concept of the catalogue that it can name, the likelier meanings first."""
    words: dict[str, str]
    """The likeliest concept, by spelling."""


@lru_cache(maxsize=4)
def _tables_for(names: tuple[tuple[str, str], ...], language: str) -> _Tables:
    """Vocabularies share these, since they take a second to make for 21,000 concepts."""
    ids = dict.fromkeys(concept for _, concept in names)
    table = [(word, c) for c in everyday.entries() | ids if c in ids for word in everyday.words(c, language)]
    lemmas = [(word, concept) for concept in ids for word in _synonyms(concept)] if language == "en" else []
    candidates = table + sorted([*names, *lemmas], key=lambda pair: _rank(*pair))
    return _Tables(candidates, {spelling(word): concept for word, concept in reversed(candidates)})


def name_of(wnid: str, language: str = "en") -> str:
    """Return what to call a concept, in or out of a catalogue."""
    synset = wordnet.synset(wnid)
    return (everyday.words(wnid, language) or everyday.words(wnid, "en") or (synset.lemmas if synset else [wnid]))[0]


def concept_for_folder(name: str) -> str | None:
    """Return the wnid that a folder's name stands for: a wnid, perhaps with words after it, or a plain word."""
    if wordnet.WNID.match(name):
        return name[:9] if wordnet.synset(name[:9]) else None
    word = spelling(name)
    english, italian = ([word, *grammar.singulars(word)] for grammar in (ENGLISH, ITALIAN))
    return (
        _first(map(everyday.meanings("en").get, english))
        or _first(map(wordnet.thing, reversed(english)))
        or _first(map(everyday.meanings("it").get, italian))
    )


def _synonyms(concept: str) -> list[str]:
    """Return a concept's WordNet lemmas, less those that people use for something else: a bicycle is no "wheel"."""
    synset = wordnet.synset(concept)
    lemmas = [lemma for lemma in synset.lemmas if spelling(lemma) not in everyday.meanings("en")] if synset else []
    if concept in everyday.entries():
        return [lemma for lemma in lemmas if wordnet.senses(spelling(lemma))[:1] == [concept]]
    return lemmas


def _rank(word: str, concept: str) -> int:
    senses = wordnet.senses(spelling(word))
    return senses.index(concept) if concept in senses else -1


def _the_one(words: dict[str, str | None]) -> str | None:
    return concepts.pop() if len(concepts := set(words.values())) == 1 else None


def _first(concepts: Iterable[str | None]) -> str | None:
    return next(filter(None, concepts), None)
