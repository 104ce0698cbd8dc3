"""The things that a sentence names: the one in a short answer, or all those in a free report.

Rules and WordNet's counts stand in for a tagger.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from . import everyday, wordnet
from .everyday import spelling
from .grammar import ENGLISH, Grammar, grammar_of, word_set

LONGEST_NAME_WORDS = 5
PHYSICAL = frozenset({"n00002684", "n00020827", "n00007846", "n07950920"})  # object, matter, person and social group
PEOPLE = word_set("people someone somebody persons")
PERSON = "n00007846"
CLAUSE = re.compile(r"[.,;:!?()\n]|\b(?:but|just|only|except|ma|solo|tranne)\b", re.IGNORECASE)
CONTRACTION = re.compile(r"\b(?:do|does|did|is|are|was|were|ca|could|would|have|had)n\W?t\b", re.IGNORECASE)
LIST_COMMA = re.compile(r",(?=(?: ?\w+(?: \w+)?,){0,9} ?(?:\w+ ){0,2}n?or\b)", re.IGNORECASE)
DETERMINERS = word_set("his her its our their your another many several few two three four five of with")
SUBJECTS = word_set("i we you he she it they who that to would could can will ll d")
NO_THINGS = word_set(
    "front back side top bottom middle centre center edge end lot lots couple part place scene view background "
    "foreground distance dream nothing while way inside outside behind above under near there all us him them his her "
    "our their your its and or but with by from into were has will may might"
)


@dataclass(frozen=True)
class Meaning:
    concept: str
    expected: bool
    """Whether it is an everyday thing or in the catalogue. WordNet alone has an object for almost any word."""


Lookup = Callable[[str], Meaning | None]


def meaning_of(phrase: str, language: str, preferred: Mapping[str, str]) -> Meaning | None:
    """Take the `preferred` concept for a spelling before any other sense, and a word before its singular."""
    forms = [phrase, *grammar_of(language).singulars(phrase)]
    for form in forms:
        if concept := preferred.get(form) or everyday.meanings(language).get(form):
            return Meaning(concept, expected=True)
    things = filter(None, map(wordnet.thing, reversed(forms))) if language == "en" else ()
    return next((Meaning(concept, expected=False) for concept in things), None)


def seen_as(phrase: str, language: str = "en") -> Meaning | None:
    """Like `meaning_of`, for a report, which may also name a wnid, people, a place or a substance."""
    if wordnet.synset(phrase):
        return Meaning(phrase, expected=True)
    meaning = meaning_of(phrase, language, dict.fromkeys(PEOPLE, PERSON) if language == "en" else {})
    if language != "en" or len(phrase) <= 2:  # to WordNet "t" and "in" are chemicals
        return meaning if meaning and meaning.expected else None
    senses = [sense for form in reversed([phrase, *ENGLISH.singulars(phrase)]) for sense in wordnet.senses(form)]
    return meaning or (Meaning(senses[0], False) if senses and PHYSICAL & wordnet.ancestors(senses[0]) else None)


def named_in(text: str, grammar: Grammar, look_up: Lookup) -> str | None:
    """Return the concept of a sentence that names one thing, denies nothing, and does not go on to something else.

    An answer becomes a training label, so doubt gives nothing.
    """
    words = spelling(grammar.asides.sub(" ", text)).split()
    names = [(span, meaning) for span, meaning in _names(words, grammar, look_up) if _is_meant(words, span, grammar)]
    inside = {place for span, _ in names for place in span}
    heads = [
        (span, meaning)
        for span, meaning in names
        if not (
            len(span) == 1
            and grammar.describes(words[span.start])
            and (span.start - 1 if grammar.noun_first else span.stop) in inside
        )
    ]
    if len({meaning.concept for _, meaning in heads}) != 1:
        return None
    span, meaning = heads[-1]
    for place, word in enumerate(words):
        if place in inside:
            continue
        harmless = word in grammar.fillers | grammar.articles | grammar.two_faced or grammar.describes(word)
        # There are too many ways to lead up to a noun to list them, so an expected one may follow any.
        if word in grammar.negations or not (
            harmless or (meaning.expected and place < span.start and grammar.knows_negations)
        ):
            return None
    return meaning.concept


def nouns_in(text: str, language: str = "en") -> dict[str, str]:
    """Return each wnid with the word that named it. What a clause denies is left out."""
    grammar, found = grammar_of(language), {}
    openers = grammar.looks | grammar.articles | grammar.fillers

    def look_up(phrase: str) -> Meaning | None:
        """To WordNet "the street" is Wall Street, and a has-been is a person."""
        return None if " " in phrase and phrase.split()[0] in openers else seen_as(phrase, language)

    for clause in CLAUSE.split(LIST_COMMA.sub(" or ", CONTRACTION.sub("do not", text))):
        words, denied, by_end = spelling(clause).split(), False, {}
        for span, meaning in _names(words, grammar, look_up):
            if len(span) > 1 or _is_noun(words, span.start, span.start - 1 in by_end, grammar):
                by_end[span.stop - 1] = meaning.concept, " ".join(words[span.start : span.stop])
        for place, word in enumerate(words):
            # "No dog or cat" denies both, but "no dog in the street" leaves the street.
            denied = word in grammar.denials or (denied and not (place - 1 in by_end and word not in ("or", "o")))
            if place in by_end and not denied:
                found.setdefault(*by_end[place])
    return found


def _names(words: list[str], grammar: Grammar, look_up: Lookup) -> Iterator[tuple[range, Meaning]]:
    """Yield where each name lies, taking the longest wherever there is a choice."""
    start = 0
    while start < len(words):
        for stop in range(min(start + LONGEST_NAME_WORDS, len(words)), start, -1):
            if meaning := _meaning_at(words, start, stop, grammar, look_up):
                yield range(start, stop), meaning
                start = stop - 1
                break
        start += 1


def _meaning_at(words: list[str], start: int, stop: int, grammar: Grammar, look_up: Lookup) -> Meaning | None:
    phrase = " ".join(words[start:stop])
    if phrase in grammar.fillers | grammar.articles | grammar.negations:
        return None
    meaning = look_up(phrase)
    if meaning is None or meaning.expected:
        return meaning
    # To WordNet a black cat is a marten, and a don't-know is a person.
    rests = (look_up(" ".join(words[start + 1 : end])) for end in (stop, stop + 1))
    literal = words[start] in grammar.looks and (stop == start + 1 or any(rest and rest.expected for rest in rests))
    return None if literal or grammar.negations.intersection(words[start:stop]) else meaning


def _is_meant(words: list[str], span: range, grammar: Grammar) -> bool:
    """In an answer, a filler such as "saw" names a thing only if it stands alone or is introduced."""
    introduced = len(words) == 1 or (span.start > 0 and words[span.start - 1] in grammar.articles | grammar.looks)
    return introduced or len(span) > 1 or words[span.start] not in grammar.two_faced


def _is_noun(words: list[str], place: int, after_noun: bool, grammar: Grammar) -> bool:
    word = words[place]
    before, after = words[place - 1] if place else "", words[place + 1] if place + 1 < len(words) else ""
    introduced = before in grammar.articles | DETERMINERS or grammar.describes(before)
    if grammar is not ENGLISH:
        return introduced or word not in grammar.two_faced
    stems = [word, *grammar.singulars(word)]
    if word in NO_THINGS or (before in SUBJECTS and before not in ("to", "that")):
        return False
    # In "a plane lands", the article shows that the last word is no plural.
    singular = not {"a", "an"}.isdisjoint(words[max(place - 3, 0) : place])
    describes = _heads(after) and not (singular and after.endswith("s"))
    if grammar.describes(word) and (word in grammar.looks or describes or not _is_everyday(stems, introduced)):
        return False
    verb_like = word.endswith("ing") or any(map(wordnet.is_mostly_verb, stems))
    if after_noun:  # "a dog barks", against "a dog collar"
        return not (verb_like or (word != stems[-1] and singular))
    if verb_like and not introduced:
        return len(words) == 1 or (word != stems[-1] and before not in SUBJECTS and after not in grammar.articles)
    return True


def _heads(word: str) -> bool:
    """Whether the word before this one can only be describing it."""
    plain = not (word in ENGLISH.fillers | ENGLISH.articles | NO_THINGS or word.endswith(("ing", "ed")))
    verb = any(map(wordnet.is_mostly_verb, [word, *ENGLISH.singulars(word)]))
    return plain and not verb and seen_as(word) is not None


def _is_everyday(stems: list[str], introduced: bool) -> bool:
    """Whether a word that is an adjective too, such as "orange" or "dark", is well known as a thing."""
    return any(stem in everyday.meanings("en") or (introduced and wordnet.thing(stem)) for stem in stems)
