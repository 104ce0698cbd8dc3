"""The things that a sentence says were seen. Rules and WordNet's counts stand in for a tagger."""

import re
from collections.abc import Iterator

from ...retrieval.language import everyday, wordnet
from ...retrieval.language.everyday import spelling
from ...retrieval.language.grammar import ENGLISH, GRAMMARS, Grammar, word_set
from ...retrieval.language.sentence import LONGEST_NAME_WORDS

PHYSICAL = frozenset({"n00002684", "n00020827", "n00007846", "n07950920"})  # object, matter, person and social group
PEOPLE = {"people", "someone", "somebody", "persons"}
PERSON = "n00007846"
CLAUSE = re.compile(r"[.,;:!?()\n]|\b(?:but|just|only|except|ma|solo|tranne)\b", re.IGNORECASE)
CONTRACTION = re.compile(r"\b(?:do|does|did|is|are|was|were|ca|could|would|have|had)n\W?t\b", re.IGNORECASE)
LIST_COMMA = re.compile(r",(?=(?: ?\w+(?: \w+)?,){0,9} ?(?:\w+ ){0,2}n?or\b)", re.IGNORECASE)
DENIALS = {
    "en": word_set("no not never neither nor without cannot instead"),
    "it": word_set("non ne nessun nessuno nessuna senza"),
}
DETERMINERS = word_set("his her its our their your another many several few two three four five of with")
SUBJECTS = word_set("i we you he she it they who that to would could can will ll d")
NO_THINGS = word_set(
    "front back side top bottom middle centre center edge end lot lots couple part place scene view background "
    "foreground distance dream nothing while way inside outside behind above under near there all us him them his her "
    "our their your its and or but with by from into were has will may might"
)


def nouns_in(text: str, language: str = "en") -> dict[str, str]:
    """Return each wnid with the word that named it. What a clause denies is left out."""
    found: dict[str, str] = {}
    for clause in CLAUSE.split(LIST_COMMA.sub(" or ", CONTRACTION.sub("do not", text))):
        words, denied = spelling(clause).split(), False
        names = dict(_names(words, language))
        for place, word in enumerate(words):
            # "No dog or cat" denies both, but "no dog in the street" leaves the street.
            denied = word in DENIALS[language] or (denied and not (place - 1 in names and word not in ("or", "o")))
            if place in names and not denied:
                found.setdefault(*names[place])
    return found


def sense_of(phrase: str, language: str = "en") -> str | None:
    """Return the everyday sense of a noun or a wnid, or else its commonest one if that can be seen."""
    if wordnet.synset(phrase):
        return phrase
    forms = [phrase, *GRAMMARS[language].singulars(phrase)]
    senses = [*map(everyday.meanings(language).get, forms)]
    if language == "en" and len(phrase) > 2:  # to WordNet "t" and "in" are chemicals
        commonest = [sense for form in reversed(forms) for sense in wordnet.senses(form)[:1]]
        senses += [PERSON if phrase in PEOPLE else None, *map(wordnet.thing, reversed(forms))]
        senses += [sense for sense in commonest[:1] if PHYSICAL & wordnet.ancestors(sense)]
    return next(filter(None, senses), None)


def _names(words: list[str], language: str) -> Iterator[tuple[int, tuple[str, str]]]:
    """Yield where each name ends, with its wnid and its words, taking the longest wherever there is a choice."""
    grammar, start, after_noun = GRAMMARS[language], 0, False
    while start < len(words):
        stops = range(min(start + LONGEST_NAME_WORDS, len(words)), start, -1)
        named = ((stop, sense_of(" ".join(words[start:stop]), language)) for stop in stops)
        stop, sense = next((each for each in named if each[1] and _whole(words[start : each[0]], grammar)), (0, None))
        after_noun = bool(sense) and (stop - start > 1 or _is_noun(words, start, after_noun, language))
        if sense and after_noun:
            yield stop - 1, (sense, " ".join(words[start:stop]))
        start = max(stop, start + 1)


def _whole(name: list[str], grammar: Grammar) -> bool:
    """To WordNet a black cat is a marten, and "the street" is Wall Street."""
    return len(name) == 1 or name[0] not in grammar.looks | grammar.articles | grammar.fillers


def _is_noun(words: list[str], place: int, after_noun: bool, language: str) -> bool:
    grammar, word = GRAMMARS[language], words[place]
    before, after = words[place - 1] if place else "", words[place + 1] if place + 1 < len(words) else ""
    introduced = before in grammar.articles | DETERMINERS or grammar.describes(before)
    if word in grammar.fillers | grammar.articles | grammar.negations:
        return False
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
    return plain and not verb and sense_of(word) is not None


def _is_everyday(stems: list[str], introduced: bool) -> bool:
    """Whether a word that is an adjective too, such as "orange" or "dark", is well known as a thing."""
    return any(stem in everyday.meanings("en") or (introduced and wordnet.thing(stem)) for stem in stems)
