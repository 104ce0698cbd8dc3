"""What a transcript names, and whether it is something that we expect to hear."""

import bisect
import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from .languages import Language

# Whisper writes a sound that is not speech as (coughs), [MUSIC], *sigh* or a musical note.
SOUND = re.compile(r"[(\[*♪].*?([)\]*♪]|$)")
FAVOUR = 4.0


@dataclass(frozen=True)
class Reading:
    text: str | None
    """The name that was said, or None if the transcript offers none."""

    meaning: str | None
    """Equal for transcripts that say the same thing: the concept, or else the words."""

    expected: bool


class Lexicon:
    def __init__(self, phrases: Mapping[str, str], language: Language) -> None:
        self._language = language
        self._readings = {" ".join(words_of(text)): Reading(text, concept, True) for text, concept in phrases.items()}
        self._fillers = language.carriers | language.refusals | language.asides
        self._sorted = sorted(self._readings.keys() | self._fillers)
        self.favour = FAVOUR - math.log(max(len(phrases), 1000) / 1000) / 2
        """The log odds by which an expected transcript is preferred. The more words share it, the less each gets."""

    def read(self, transcript: str) -> Reading:
        """Read a whole transcript."""
        words = self._without_opening_no(words_of(transcript))
        if self._fillers.issuperset(words):
            return Reading(None, None, True)
        for name in self._names(words):
            for form in (name, *self._singulars(name)):
                if form in self._readings:
                    return self._readings[form]
        if self._language.refusals.intersection(words):
            return Reading(None, None, False)
        name = self._names(words)[-1]
        return Reading(name, name.replace(" ", ""), False)

    def may_be_expected(self, beginning: str) -> bool:
        """Say whether a transcript that begins like this can still end as an expected one."""
        for name in self._names(self._without_opening_no(words_of(beginning))):
            after = bisect.bisect_left(self._sorted, name)
            if after < len(self._sorted) and self._sorted[after].startswith(name):
                return True
        return self.read(beginning).expected

    def _without_opening_no(self, words: list[str]) -> list[str]:
        """In "no, it was a dog" the denial is of our guess."""
        corrects = len(words) > 1 and words[0] == "no" and words[1] in self._language.carriers
        return words[1:] if corrects else words

    def _names(self, words: list[str]) -> list[str]:
        """Return the words, then the words less each leading carrier in turn."""
        names = [" ".join(words)]
        while len(words) > 1 and words[0] in self._language.carriers:
            words = words[1:]
            names.append(" ".join(words))
        return names

    def _singulars(self, name: str) -> list[str]:
        endings = self._language.plural_endings
        return [name.removesuffix(plural) + singular for plural, singular in endings if name.endswith(plural)]


def words_of(text: str) -> list[str]:
    """Return the spoken words, without case, accents or punctuation."""
    decomposed = unicodedata.normalize("NFKD", SOUND.sub(" ", text).casefold())
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", decomposed))
