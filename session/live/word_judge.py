"""From a spoken or typed word to a verdict."""

from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar

import numpy as np

from ...base.errors import InputError
from ...configs.settings import Settings
from ...decoder.data import ConceptSpace
from ...generation import truth
from ...generation.truth_settings import TruthSettings
from ...remote.client import WorkerClient
from ...retrieval.catalogue import Catalogue
from ...retrieval.encoder import embed_pictures
from ...retrieval.encoder_spec import EncoderSpec
from ...retrieval.language.kinds import belongs
from ...retrieval.words import Sense, Vocabulary, name_of
from ...speech import hear
from ..engine.events import Judged, Misheard
from ..engine.ledger import Trial
from ..training.fitting import space_of
from .diagnostics import Diagnostics
from .guessing.guess_builder import GuessBuilder
from .inbox import Inbox, SideThread, at_once
from .jobs import Jobs

HEARING_S = 15.0
"""How long the participant is kept waiting for Whisper."""
TOO_SLOW = f"Whisper gave no answer in {HEARING_S:g} s, and may still be loading. Type the word."
Speaker = Literal["voice", "scene", "operator"]
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class UnderstoodWord:
    """What was said or typed, as it was understood."""

    text: str
    by: Speaker
    sense: Sense | None
    painted: ConceptSpace | None = None
    unheard: str | None = None
    """Why speech gave no text."""
    cause: Literal["unclear", "no-object", "no-speech"] = "no-object"
    """If it has no sense."""


def paint_target(settings: TruthSettings, encoder: EncoderSpec, concept: str, word: str) -> ConceptSpace | None:
    """Embed a picture of the word, unless it comes out blank or filtered."""
    if (picture := truth.paint(settings, word)) is None:
        return None
    embedded = embed_pictures(encoder, [picture])
    return ConceptSpace((concept,), embedded.cls, embedded.middle)


class WordJudge:
    """The word is settled before the guess is looked at, so the system cannot confirm itself."""

    def __init__(
        self,
        catalogue: Catalogue,
        guesses: GuessBuilder,
        settings: Settings,
        inbox: Inbox,
        diagnostics: Diagnostics,
        link: WorkerClient | None,
        jobs: Jobs,
    ) -> None:
        self._catalogue, self._guesses, self._settings = catalogue, guesses, settings
        self._diagnostics, self._link = diagnostics, link
        self._vocabulary = Vocabulary(catalogue, settings.speech.language)
        self._phrases = self._vocabulary.phrases()
        self._vocabulary.resolve("thing")  # loads WordNet before the first word needs it
        self._ears, self._painter, self._closed = jobs.speech, jobs.truth, False
        self._waiting = SideThread("words", inbox, threads=8)
        for topic in ("speech", "truth pictures"):
            jobs.when_loaded(topic, partial(self._result, topic))

    def close(self) -> None:
        self._closed = True
        self._waiting.close(wait=False)

    def hear(self, pcm: bytes, rate_hz: int) -> Future[UnderstoodWord]:
        return self._waiting.later(self._heard, pcm, rate_hz)

    def read(self, text: str, by: Speaker) -> Future[UnderstoodWord]:
        """Where no truth picture is painted, the word is understood at once."""
        paints = self._settings.truth.model or (self._link and self._link.paints)
        return self._waiting.later(self._understood, text, by) if paints else at_once(self._understood(text, by))

    def verdict(self, trial: Trial, word: UnderstoodWord) -> tuple[Judged | Misheard, ConceptSpace | None]:
        """Return it with the target to learn towards, if there is one.

        The guess is right if it is the spoken concept or one that this is a kind of. The cosine adds to that only for
        a painted word. Failing that, the claim may hold the word.
        """
        catalogue, sense, painted = self._catalogue, word.sense, word.painted
        if sense is None:
            reason = word.unheard or f"“{word.text}” does not name one object. Say or type just its name."
            cause = word.cause if word.by == "voice" else "typed"
            return Misheard(trial=trial.number, reason=reason, cause=cause), None
        assert trial.guess
        guessed, claim, spoken = trial.guess.hypotheses[0], trial.guess.claim, sense.concept
        taken = spoken if sense.in_catalogue else None if painted else self._vocabulary.taken_as(spoken)
        known = space_of(catalogue, [taken]) if taken else None
        similarity = None
        if compared := painted or known:
            photo = catalogue.photo_with_key(guessed.picture)
            shown = space_of(catalogue, [guessed.concept]).directions[0] if photo is None else catalogue.vector(photo)
            similarity = float(compared.directions[0] @ shown)
        alike = not known and similarity is not None and similarity >= catalogue.same_picture_threshold
        in_claim = claim and belongs(spoken, claim.roots or [guessed.concept])
        if not in_claim and belongs(guessed.concept, [spoken]):
            in_claim = None  # "animal" neither bears out "a mammal" nor denies it
        meaning = f"{sense.word}: {sense.gloss}" if sense.gloss else sense.word
        if taken and taken != spoken:
            meaning = f"{sense.word} → {catalogue.name(taken, self._settings.speech.language)}: {sense.gloss}"
        judged = Judged(
            trial=trial.number,
            heard=word.text,
            by=word.by,
            concept=taken or spoken,
            sense=meaning,
            similarity=similarity,
            matches=alike or belongs(spoken, [guessed.concept]),
            picture=next(iter(self._guesses.pictures_of(taken, 1) if taken else ()), None),
            painted=tuple(painted.cls[0].tolist()) if painted else None,
            in_claim=in_claim,
        )
        return judged, known or painted

    def _heard(self, pcm: bytes, rate_hz: int) -> UnderstoodWord:
        with self._diagnostics.timing("speech"):
            samples, listed = np.frombuffer(pcm, "<i2"), tuple(self._catalogue.listed)
            job = self._ears.submit(hear.hear, self._settings.speech, self._phrases, samples, rate_hz, listed)
            if not wait([job], HEARING_S).done:
                job.cancel()
                return UnderstoodWord("", "voice", None, unheard=TOO_SLOW, cause="no-speech")
            hearing = self._result("speech", job)
        if hearing and hearing.text:
            return self._understood(hearing.text, "voice")
        if hearing is None:
            return UnderstoodWord("", "voice", None, unheard="Whisper failed.", cause="no-speech")
        cause = "no-object" if hearing.confidence >= hear.SURE else "unclear"
        return UnderstoodWord("", "voice", None, unheard=hearing.reason, cause=cause)

    def _understood(self, text: str, by: Speaker) -> UnderstoodWord:
        sense, job = self._vocabulary.resolve(text), None
        if sense and sense.concept in self._catalogue.listed:  # nobody can paint Rex from his name
            return UnderstoodWord(text, by, sense)
        if sense and self._link and self._link.paints:
            job = self._link.paint(sense.concept, name_of(sense.concept))
        elif sense and self._settings.truth.model:
            english = sense.word if self._settings.speech.language == "en" else name_of(sense.concept)
            job = self._painter.submit(
                paint_target, self._settings.truth, self._catalogue.encoder, sense.concept, english
            )
        return UnderstoodWord(text, by, sense, job and self._result("truth pictures", job))

    def _result(self, topic: str, job: Future[Value]) -> Value | None:
        """Wait for a job. If it fails, say so and return None."""
        try:
            result = job.result()
        except Exception as error:
            cause = error if isinstance(error, InputError) else f"{error!r}."
            if not self._closed:
                self._diagnostics.report(topic, f"There is a fault in {topic}: {cause} Typed words still work.")
            return None
        self._diagnostics.report(topic, None)
        return result
