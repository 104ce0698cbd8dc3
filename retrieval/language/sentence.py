"""Find the one thing that a short answer names. An answer becomes a training label, so doubt gives nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .everyday import spelling
from .grammar import Grammar

LONGEST_NAME_WORDS = 5


@dataclass(frozen=True)
class Meaning:
    concept: str
    expected: bool
    """Whether it is an everyday thing or in the catalogue. WordNet alone has an object for almost any word."""


Lookup = Callable[[str], Meaning | None]


def named_in(text: str, grammar: Grammar, look_up: Lookup) -> str | None:
    """Return the concept of a sentence that names one thing, denies nothing, and does not go on to something else."""
    words = spelling(grammar.asides.sub(" ", text)).split()
    names = list(_names(words, grammar, look_up))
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
        if word in grammar.negations or not (harmless or (meaning.expected and place < span.start)):
            return None
    return meaning.concept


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
    introduced = len(words) == 1 or (start > 0 and words[start - 1] in grammar.articles | grammar.looks)
    if phrase in grammar.two_faced and not introduced:
        return None
    meaning = look_up(phrase)
    if meaning is None or meaning.expected:
        return meaning
    # To WordNet a black cat is a marten, and a don't-know is a person.
    rests = (look_up(" ".join(words[start + 1 : end])) for end in (stop, stop + 1))
    literal = words[start] in grammar.looks and (stop == start + 1 or any(rest and rest.expected for rest in rests))
    return None if literal or grammar.negations.intersection(words[start:stop]) else meaning
