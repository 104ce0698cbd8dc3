"""Jobs for a `JobProcess`: from an utterance to the name of an object, or to "say it again"."""

import ctypes
import functools
import platform
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .languages import language_of
from .lexicon import Lexicon
from .settings import SpeechSettings

SURE = 0.6
UNEXPLORED = 0.2  # what the search leaves is spread over many readings, so only a share of it is a rival
RATES_HZ = range(4_000, 384_001)


@dataclass(frozen=True)
class Hearing:
    text: str | None
    """The name that was said, without its carrier phrase. None means "say it again"."""

    confidence: float
    """From 0 to 1, how far the best reading leads its strongest rival. It is not a calibrated probability."""

    reason: str
    """A sentence for the participant."""


def hear(
    settings: SpeechSettings,
    phrases: Mapping[str, str],
    samples: np.ndarray,
    rate_hz: float,
    listed: tuple[str, ...] = (),
) -> Hearing:
    """Hear int16 `samples` (n_times,). `phrases` maps each expected word to its concept; others can be heard too.

    `listed` are the concepts that are a lab's own stimuli.
    """
    from .audio import utterance
    from .backends import load_backend
    from .search import transcripts

    if round(rate_hz) not in RATES_HZ:
        return Hearing(None, 0.0, f"Audio at {rate_hz:g} Hz cannot be heard. Send it at 16000 or 48000 Hz.")
    if len(samples) > settings.max_seconds * rate_hz:
        return Hearing(None, 0.0, f"That was over {settings.max_seconds:g} s long. Say just the object's name.")
    audio = utterance(samples, round(rate_hz))
    if audio is None:
        return Hearing(None, 0.0, "No speech was heard. Hold the button while you say the word.")
    backend = load_backend(settings.backend, settings.whisper, settings.language)
    lexicon = _lexicon(tuple(phrases.items()), settings.language, listed)
    return judge(transcripts(backend, audio, lexicon), lexicon)


def warm_up(settings: SpeechSettings, phrases: Mapping[str, str]) -> None:
    """Load the model and run it once, so that the first word is as quick as the rest."""
    beep = np.pad(8000 * np.sin(0.2 * np.arange(4000)), 2000).astype(np.int16)
    hear(settings.model_copy(update={"max_seconds": 1.0}), phrases, beep, 16_000)
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)  # gives back the 50 MB that loading has left unused


def judge(found: Mapping[str, float], lexicon: Lexicon) -> Hearing:
    """Choose among transcripts, each with its probability. Those that mean the same are counted together."""
    scores: dict[str | None, float] = defaultdict(float)
    texts: dict[str | None, str | None] = {}
    for transcript in sorted(found, key=lambda transcript: -found[transcript]):
        reading = lexicon.read(transcript)
        scores[reading.meaning] += found[transcript] * reading.weight
        texts.setdefault(reading.meaning, reading.text)
    best = max(scores, key=lambda meaning: scores[meaning], default=None)
    score = scores.pop(best, 0.0)
    doubt = max(scores.values(), default=0.0) + UNEXPLORED * max(1 - sum(found.values()), 0)
    confidence = score / (score + doubt)
    if confidence < SURE:
        return Hearing(None, confidence, "That was not clear. Say it again.")
    if best is None:
        return Hearing(None, confidence, "No object was named. Say just the object's name.")
    return Hearing(texts[best], confidence, f'Heard "{texts[best]}".')


@functools.lru_cache(maxsize=2)
def _lexicon(phrases: tuple[tuple[str, str], ...], language: str, listed: tuple[str, ...]) -> Lexicon:
    return Lexicon(dict(phrases), language_of(language), set(listed))
