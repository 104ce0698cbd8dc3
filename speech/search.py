"""A beam search for the likely transcripts of an utterance, which looks harder where the lexicon points."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch

from .backends import WhisperBackend
from .lexicon import Lexicon, words_of

BEAMS = 8
TOKENS_TRIED = 40
MAX_TOKENS = 24
NEGLIGIBLE = 0.003  # a beam is dropped below this share of what has been found, and a token at a tenth of it


@dataclass
class Beam:
    parent: int
    tokens: list[int]
    text: str
    probability: float
    weight: float
    """The most weight that the lexicon is likely to give it in the end."""

    @property
    def score(self) -> float:
        return self.probability * self.weight


@torch.inference_mode()
def transcripts(backend: WhisperBackend, audio: np.ndarray, lexicon: Lexicon) -> dict[str, float]:
    """Return Whisper's probabilities of transcripts of `audio` (n_times,) at 16 kHz. Those unexplored are missing."""
    step = backend.listen(audio)
    logits = step([0], [backend.opening])
    beams = [Beam(0, [], "", 1.0, lexicon.favour)]
    found: dict[str, float] = defaultdict(float)
    found_score = 0.0
    for _ in range(MAX_TOKENS):
        odds, tokens = logits[:, : backend.end + 1].softmax(dim=1).topk(TOKENS_TRIED)
        # Spellings of the same words ("Dog.", " dog!") go on as one beam, or they would fill the search.
        merged: dict[tuple[str, ...], list[Beam]] = defaultdict(list)
        for row, beam in enumerate(beams):
            for odd, token in zip(odds[row].tolist(), tokens[row].tolist(), strict=True):
                probability = beam.probability * odd
                if probability * beam.weight < NEGLIGIBLE * max(found_score, beams[0].score) / 10:
                    break
                if token == backend.end:
                    found[beam.text] += probability
                    found_score += probability * lexicon.read(beam.text).weight
                    continue
                text = backend.text([*beam.tokens, token])
                weight = lexicon.promise(text)
                key = (*words_of(text), "" if text[-1:].isalnum() else ".")
                merged[key].append(Beam(row, [*beam.tokens, token], text, probability, weight))
        beams = sorted(map(_join, merged.values()), key=lambda beam: -beam.score)[:BEAMS]
        beams = [beam for beam in beams if beam.score > NEGLIGIBLE * max(found_score, 1.0)]
        if not beams:
            break
        logits = step([beam.parent for beam in beams], [beam.tokens[-1:] for beam in beams])
    return found


def _join(beams: list[Beam]) -> Beam:
    best = max(beams, key=lambda beam: beam.probability)
    best.probability = sum(beam.probability for beam in beams)
    return best
