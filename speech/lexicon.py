"""What a transcript names, and how much we expect to hear it."""

import bisect
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from .languages import Language, words_of

USUAL_SIZE = 1000


@dataclass(frozen=True)
class ParsedTranscript:
    text: str | None
    """What was said, less its carrier phrase, or None if the transcript offers no name."""

    meaning: str | None
    """Equal for transcripts that say the same thing: the concept, or else the letters."""

    weight: float
    """The prior odds of this transcript against an unexpected one."""


class Lexicon:
    """The expected words. They tip a close call, but their favour is finite, so a clear word outside them wins."""

    def __init__(self, phrases: Mapping[str, str], language: Language, listed: Collection[str] = ()) -> None:
        """`listed` are a lab's own stimuli, whose names count even if they are fillers, as "A" and "left" are."""
        self.favour = language.favour * min(USUAL_SIZE / max(len(phrases), 1), 1) ** 0.5
        self._language = language
        self._fillers = language.carriers | language.refusals | language.asides
        # Spaces cannot be heard, and Whisper puts them anywhere: "tooth brush", "me la".
        spelt = {
            "".join(words_of(text)): ParsedTranscript(text, concept, self.favour) for text, concept in phrases.items()
        }
        twins = {twin: spelt[name] for twin, name in language.homophones.items() if name in spelt}
        self._readings = {name: reading for name, reading in (twins | spelt).items() if name not in self._fillers}
        self._readings.pop("", None)
        self._listed = {name: reading for name, reading in spelt.items() if name and reading.meaning in listed}
        self._sorted = sorted(self._readings)

    def read(self, transcript: str) -> ParsedTranscript:
        """Read a whole transcript."""
        words = words_of(transcript)
        # In "no, it was a dog" the denial is of our guess.
        if words[:1] == ["no"] and self._language.carriers.intersection(words[1:2]):
            words = words[1:]
        for start in range(len(words)):
            if self._language.carriers.issuperset(words[:start]) and (own := self._listed.get("".join(words[start:]))):
                return own
        refuses = self._language.refusals.intersection(words)
        if self._fillers.issuperset(words):
            # "No" is as likely an answer as an object is, "three" less so, and "there" no likelier than any word.
            power = 1 if refuses else 0.5 if self._language.asides.intersection(words) else 0
            return ParsedTranscript(None, None, self.favour**power)
        while not (known := self._known(words)) and words[0] in self._language.carriers:
            words = words[1:]
        if known:
            return known
        # "Not a dog" and "dog house" get the same favour as "dog", or the search would gain by dropping a word.
        holds_name = any(self._known(words[at : at + count]) for at in range(len(words)) for count in (1, 2, 3))
        weight = self.favour if holds_name else 1.0
        if refuses:
            return ParsedTranscript(None, None, weight)
        return ParsedTranscript(" ".join(words), "".join(words), weight)

    def promise(self, beginning: str) -> float:
        """Return the weight of a transcript that begins like this, if the word under way ends as an expected one."""
        words = words_of(beginning)
        if self._fillers.issuperset(words):
            return self.favour
        for start in range(len(words)):
            ending = "".join(words[start:])
            after = bisect.bisect_left(self._sorted, ending)
            if after < len(self._sorted) and self._sorted[after].startswith(ending):
                return self.favour
        return self.read(beginning).weight

    def _known(self, words: list[str]) -> ParsedTranscript | None:
        name, endings = "".join(words), self._language.plural_endings
        if name in self._fillers:
            return None
        singulars = [name.removesuffix(plural) + singular for plural, singular in endings if name.endswith(plural)]
        return next((self._readings[form] for form in (name, *singulars) if form in self._readings), None)
