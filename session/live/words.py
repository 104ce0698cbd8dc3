"""Words on their way to a verdict: the pieces of an utterance, and which trial each word is for."""

from collections.abc import Iterator
from concurrent.futures import Future, wait

from ...protocol.binary import Audio, Frame
from ..engine.ledger import Ledger, Trial
from .word_judge import UnderstoodWord

LAST_WORDS_S = 30.0


class PendingWords:
    """A word is for an object, however often that is imagined meanwhile. A newer word for it replaces an older one."""

    def __init__(self) -> None:
        self._words: dict[int, Future[UnderstoodWord]] = {}
        """By the object's first trial."""

    def add(self, trial: Trial, word: Future[UnderstoodWord]) -> None:
        self._words[trial.first_imagining] = word

    def drop(self, trial: Trial) -> None:
        self._words.pop(trial.first_imagining, None)

    def due(self, ledger: Ledger, ending: bool = False) -> Iterator[tuple[Trial, UnderstoodWord]]:
        """Yield each word that is understood, with its object's latest imagining, once that is no longer under way."""
        if ending:
            wait(self._words.values(), LAST_WORDS_S)
        for first, word in list(self._words.items()):
            if word.done() and not (trial := ledger.latest_imagining(first)).pending:
                del self._words[first]
                yield trial, word.result()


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
