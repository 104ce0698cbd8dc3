"""From a spoken or typed word to a verdict."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Literal, TypeVar

import numpy as np

from ...base.errors import InputError
from ...base.process import JobProcess
from ...configs.settings import Settings
from ...decoder.data import ConceptSpace, unit
from ...generation import truth
from ...generation.truth_settings import TruthSettings
from ...protocol.binary import Audio, Frame
from ...remote.client import WorkerClient
from ...retrieval.catalogue import Catalogue
from ...retrieval.encoder import embed_pictures
from ...retrieval.encoder_spec import EncoderSpec
from ...retrieval.words import Sense, Vocabulary, name_of
from ...speech import hear
from ..engine.events import Judged, Misheard
from ..engine.ledger import Trial
from ..training.fitting import space_of
from .diagnostics import Diagnostics
from .guess_builder import GuessBuilder
from .inbox import Inbox

Speaker = Literal["voice", "scene", "operator"]
Answer = Callable[[Judged | Misheard, ConceptSpace | None], None]
"""Takes the outcome, and the target to learn towards if there is one."""
Value = TypeVar("Value")


def paint_target(settings: TruthSettings, encoder: EncoderSpec, concept: str, word: str) -> ConceptSpace | None:
    """A job process's job: embed a picture of the word, unless it comes out blank or filtered."""
    if (picture := truth.paint(settings, word)) is None:
        return None
    embedded = embed_pictures(encoder, [picture])
    return ConceptSpace((concept,), embedded.cls, embedded.middle)


class Microphone:
    """Joins the pieces of one utterance."""

    def __init__(self, max_seconds: float) -> None:
        self._max_seconds = max_seconds
        self._source: tuple[int, int, int] | None = None
        self._pcm = bytearray()

    def add(self, client: int, frame: Frame[Audio]) -> bytes | None:
        """Return the utterance once it is whole. Past the limit it stops growing, and Whisper's caller refuses it."""
        audio = frame.header
        if audio.first:
            self._source, self._pcm = (client, audio.trial, audio.rate_hz), bytearray()
        if self._source != (client, audio.trial, audio.rate_hz):
            return None
        if len(self._pcm) <= 2 * audio.rate_hz * self._max_seconds:
            self._pcm += frame.payload
        if not audio.last:
            return None
        whole, self._source, self._pcm = bytes(self._pcm), None, bytearray()
        return whole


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
    ) -> None:
        self._catalogue, self._guesses, self._settings = catalogue, guesses, settings
        self._inbox, self._diagnostics, self._link = inbox, diagnostics, link
        self._vocabulary = Vocabulary(catalogue, settings.speech.language)
        self._phrases = self._vocabulary.phrases()
        self._vocabulary.resolve("thing")  # loads WordNet before the first word needs it
        self._ears, self._painter = JobProcess(), JobProcess()
        if settings.speech.enabled:
            self._then("speech", self._ears.submit(hear.warm_up, settings.speech, self._phrases))
        if settings.truth.model:
            self._then("truth pictures", self._painter.submit(truth.warm_up, settings.truth))

    def close(self) -> None:
        self._ears.close()
        self._painter.close()

    def hear(self, trial: Trial, pcm: bytes, rate_hz: int, answer: Answer) -> None:
        def heard(hearing: hear.Hearing | None) -> None:
            self._diagnostics.took("speech", since)
            if hearing and hearing.text:
                self.read(trial, hearing.text, "voice", answer)
            else:
                answer(Misheard(trial=trial.number, reason=hearing.reason if hearing else "Whisper failed."), None)

        since, samples = time.perf_counter(), np.frombuffer(pcm, "<i2")
        self._then(
            "speech", self._ears.submit(hear.hear, self._settings.speech, self._phrases, samples, rate_hz), heard
        )

    def read(self, trial: Trial, text: str, by: Speaker, answer: Answer) -> None:
        def painted(target: ConceptSpace | None) -> None:
            answer(*self._judge(trial, text, by, sense, target))

        if (found := self._vocabulary.resolve(text)) is None:
            answer(
                Misheard(trial=trial.number, reason=f"“{text}” does not name one object. Say or type just its name."),
                None,
            )
            return
        sense = found
        if self._link and self._link.paints and sense.concept:
            self._then("truth pictures", self._link.paint(sense.concept, name_of(sense.concept)), painted)
        elif self._settings.truth.model and sense.concept:
            english = sense.word if self._settings.speech.language == "en" else name_of(sense.concept)
            job = (self._settings.truth, self._catalogue.encoder, sense.concept, english)
            self._then("truth pictures", self._painter.submit(paint_target, *job), painted)
        else:
            painted(None)

    def _judge(
        self, trial: Trial, text: str, by: Speaker, sense: Sense, painted: ConceptSpace | None
    ) -> tuple[Judged, ConceptSpace | None]:
        catalogue = self._catalogue
        known = space_of(catalogue, [sense.concept]) if sense.concept and sense.in_catalogue else None
        similarity = None
        if compared := painted or known:
            shown = catalogue.photo_with_key(trial.guess.hypotheses[0].picture) if trial.guess else None
            similarity = 0.0 if shown is None else float(unit(compared.cls[0]) @ catalogue.vector(shown))
        threshold = catalogue.same_picture_threshold if painted else catalogue.same_concept_threshold
        pictures = self._guesses.pictures_of(known.ids[0], 1) if known else ()
        judged = Judged(
            trial=trial.number,
            heard=text,
            by=by,
            concept=sense.concept,
            sense=f"{sense.word}: {sense.gloss}" if sense.gloss else sense.word,
            similarity=similarity,
            matches=similarity is not None and similarity >= threshold,
            picture=next(iter(pictures), None),
            painted=tuple(painted.cls[0].tolist()) if painted else None,
        )
        return judged, known or painted

    def _then(self, topic: str, job: Future[Value], use: Callable[[Value | None], None] = lambda _: None) -> None:
        """Hand a job's result to `use` on the session's thread, or None if it failed."""

        def finish() -> None:
            error = job.exception()
            cause = error if isinstance(error, InputError) else f"{error!r}."
            self._diagnostics.report(topic, error and f"There is a fault in {topic}: {cause} Typed words still work.")
            use(None if error else job.result())

        job.add_done_callback(lambda _: self._inbox.put(finish))
