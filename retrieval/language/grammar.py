"""As much English and Italian as it takes to find the nouns in a sentence. Words are in `everyday.spelling`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product

from ...base.languages import own_words
from . import wordnet
from .everyday import spelling

MATERIALS = frozenset(
    {"baby", "chocolate", "glass", "leather", "metal", "paper", "plastic", "steel", "stone", "toy", "wood"}
)
SOUNDS = r"\[.*?\]|\(.*?\)|\*.*?\*"


@dataclass(frozen=True)
class Grammar:
    singulars: Callable[[str], list[str]]
    """What a phrase may be the plural of."""
    noun_first: bool
    """Whether a noun comes before the words that describe it."""
    describes: Callable[[str], bool]
    """Whether a word beside a noun describes it, though alone it may name a thing: "an orange cat"."""
    looks: frozenset[str]
    """Colours and sizes. Before an everyday noun they are taken literally, not as part of a species' name."""
    articles: frozenset[str]
    negations: frozenset[str]
    """Words that deny a thing, or leave it open: "not a dog", "a dog or something"."""
    denials: frozenset[str]
    """The negations that say outright that a thing was absent."""
    asides: re.Pattern[str]
    """What to pass over: idioms, a transcriber's "[dog barking]", and the "no" of "no, it was a cat"."""
    fillers: frozenset[str]
    """Words that frame an answer, or steer a session. None is ever the thing named."""
    two_faced: frozenset[str]
    """Fillers that name a thing when alone or after an article: "I saw a saw"."""
    knows_negations: bool = True
    """If not, a word that is not known may deny the noun that follows it."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _by_ending(word: str, endings: list[tuple[str, str]]) -> list[str]:
    return [word.removesuffix(plural) + singular for plural, singular in endings if word.endswith(plural)]


def _english_singulars(phrase: str) -> list[str]:
    start, space, last = phrase.rpartition(" ")
    if irregular := wordnet.irregular_singular(last):
        return [start + space + irregular]
    endings = [
        ("s", ""),
        ("ies", "y"),
        ("men", "man"),
        *((f"{end}es", end) for end in ("s", "x", "z", "ch", "sh", "o")),
    ]
    return [] if phrase.endswith("ss") else _by_ending(phrase, endings)


def _describes_in_english(word: str) -> bool:
    return word in MATERIALS or wordnet.is_adjective(word) or (word.endswith("ing") and not wordnet.thing(word))


def _italian_singulars(phrase: str) -> list[str]:
    endings = [("chi", "co"), ("ghi", "go"), ("che", "ca"), ("ghe", "ga"), ("i", "o"), ("i", "e"), ("i", "io")]
    endings += [("e", "a"), ("ce", "cia"), ("ge", "gia"), ("i", "a")]
    return [" ".join(words) for words in product(*([word, *_by_ending(word, endings)] for word in phrase.split()))]


ENGLISH = Grammar(
    singulars=_english_singulars,
    noun_first=False,
    describes=_describes_in_english,
    looks=word_set("red blue green yellow black white brown grey gray pink purple big little small round old flying"),
    articles=word_set("a an the some my"),
    negations=word_set(
        "no not never neither nor nothing none without cannot or except instead unlike wrong incorrect forget "
        "undo cancel isn isnt wasn wasnt aren arent weren werent don dont didn didnt doesn doesnt couldn couldnt ain"
    ),
    denials=word_set("no not never neither nor without cannot instead"),
    asides=re.compile(
        rf"{SOUNDS}|^\W*(no\b\W*)+(?=(it|that|this|i|a|an|the)\b)"
        r"|\b(in my (head|mind\Ws eye)|watch (out|this|it))\b",
        re.IGNORECASE,
    ),
    fillers=word_set(
        "i me we you he she it its s m d ve that this these those they there here is was were are am be been had has "
        "have do did does of about at in on for to as so like just really actually maybe perhaps probably definitely "
        "think thinking thought guess believe mean meant said say see seeing imagine imagined imagining pictured "
        "picturing picture shape mind time image word answer kind sort type pair piece slice bunch "
        "thing things something anything object stuff what who which why how now then again too also please thanks "
        "thank sorry pardon well ok okay yes yeah yep nope hello hi hey bye wow oh ah uh um er erm hmm mm right "
        "up down back forward off out over go stop start wait pause next skip repeat retry help done ready end finish "
        "correct left quit exit good bad fine great blank silence music noise sir madam "
        "zero one two three four five six seven eight nine ten"
    ),
    two_faced=word_set("saw can boy man"),
)

ITALIAN_ADJECTIVE = re.compile(
    r"(ross|giall|azzurr|ner|bianch?|grigi?|marron|verd|arancion|grand|gross|piccol|alt|bass|lungh?|cort|bell|"
    r"vecchi?|nuov|rotond)[oaie]|blu|rosa|viola"
)
ITALIAN = Grammar(
    singulars=_italian_singulars,
    noun_first=True,
    describes=lambda word: bool(ITALIAN_ADJECTIVE.fullmatch(word)),
    looks=frozenset(),
    articles=word_set("il lo la l i gli le un uno una del dello della dell dei degli delle"),
    negations=word_set(
        "no non ne niente nulla nessun nessuno nessuna neanche nemmeno senza mai o oppure tranne invece sbagliato"
    ),
    denials=word_set("non ne nessun nessuno nessuna senza"),
    asides=re.compile(
        rf"{SOUNDS}|^\W*(no\b\W*)+(?=(era|erano|è|ho|un|uno|una|il|lo|la|l|i|gli|le)\b)|\bho letto\b", re.IGNORECASE
    ),
    fillers=word_set(
        "io mi e era erano sono ho a ad al alla di che credo penso pensavo pensato immagino immaginavo immaginato "
        "direi forse proprio si grazie per favore ok stop basta due tre"
    ),
    two_faced=word_set("ancora piano"),
)


@cache
def grammar_of(language: str) -> Grammar:
    """A lab's own language has only the two lists of its table."""
    carriers, refusals = (
        word_set(spelling(" ".join(own_words(language, "speech", key)))) for key in ("carriers", "refusals")
    )
    own = Grammar(
        singulars=lambda phrase: [],
        noun_first=False,
        describes=lambda word: False,
        looks=frozenset(),
        articles=frozenset(),
        negations=refusals,
        denials=refusals,
        asides=re.compile(SOUNDS),
        fillers=carriers,
        two_faced=frozenset(),
        knows_negations=False,
    )
    return {"en": ENGLISH, "it": ITALIAN}.get(language, own)
