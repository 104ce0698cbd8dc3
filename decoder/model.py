"""A fitted decoder. It needs numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..base import archive
from ..base.errors import InputError
from .chain import Chain, Cosine
from .data import rows_of
from .threads import one_thread


@dataclass(frozen=True)
class HeldOut:
    """Top-1 accuracy among the anchors on blocks that were not fitted to, with its 95% interval."""

    accuracy: float
    low: float
    high: float
    chance: float
    p: float
    trials: int
    advice: Literal["ready", "record-more", "no-signal", "confounded"]
    reason: str = ""
    """The advice as a sentence for the operator."""


@dataclass(frozen=True, eq=False)
class Decoding:
    """`probabilities` follows `Model.ids`. `order` indexes it, best candidate first, even where it is flat."""

    vector: NDArray[np.float32]
    probabilities: NDArray[np.float64]
    order: NDArray[np.intp]
    confidence: float


@dataclass(frozen=True, eq=False)
class Model:
    channels: tuple[str, ...]
    excluded: tuple[str, ...]
    bands_hz: tuple[tuple[float, float], ...]
    day: str
    anchors: tuple[str, ...]
    ids: tuple[str, ...]
    score: HeldOut
    chain: Chain
    sharpness: float
    """What scores are multiplied by to be log probabilities. It is 0 where calibration found no signal."""
    days: tuple[str, ...]
    alignments: NDArray[np.floating]
    """For each of `days`, the map (n_channels, n_channels) from its EEG to that of the first day."""
    log_prior: NDArray[np.floating] | None = None
    """For each of `ids`, learnt from spoken words. Without it every candidate is equally likely beforehand."""

    @one_thread()
    def decode(self, covariances: NDArray[np.floating], candidates: Sequence[str] | None = None) -> Decoding:
        """Decode one or more epochs of one concept, (n_repeats, n_bands, n_channels, n_channels)."""
        self.check(covariances)
        rows = np.arange(len(self.ids)) if candidates is None else np.unique(rows_of(candidates, self._rows))
        if not len(rows):
            raise InputError("There are no candidates. Name at least one concept.")
        vector = self.chain.vectors(covariances, self.alignment(self.day)).mean(axis=0, keepdims=True)
        scores = self.chain.reader.scores(vector, len(covariances))[0]
        if self.log_prior is not None:
            scores += self.log_prior / self.sharpness
        order = rows[np.argsort(-scores[rows])]
        logits = self.sharpness * scores
        if isinstance(self.chain.reader, Cosine):
            # A cosine is evidence only about the anchors. Any other concept is as likely as the average anchor.
            seen = self.chain.reader.seen
            logits = np.where(np.isin(np.arange(len(logits)), seen), logits, np.log(np.exp(logits[seen]).mean()))
        probabilities = np.zeros(len(self.ids))
        probabilities[rows] = np.exp(logits[rows] - logits[rows].max())
        probabilities /= probabilities.sum()
        return Decoding(vector[0].astype(np.float32), probabilities, order, float(probabilities[order[0]]))

    def confounded(self, reason: str) -> "Model":
        """Return this model giving fog, because its score may come from something other than imagery."""
        return replace(self, score=replace(self.score, advice="confounded", reason=reason), sharpness=0.0)

    def check(self, covariances: NDArray[np.floating]) -> None:
        """Refuse epochs that this model cannot read."""
        shape = (len(self.bands_hz), len(self.channels), len(self.channels))
        if not len(covariances) or covariances.shape[1:] != shape:
            raise InputError(
                f"The model reads epochs of {shape[0]} bands and {shape[1]} channels, and was given the shape "
                f"{covariances.shape}. Use the channels and decoder.band_edges_hz of the calibration."
            )

    def alignment(self, day: str) -> NDArray[np.floating]:
        """Return a day's alignment. A day that the fit knew nothing of is taken to be like the model's own."""
        return self.alignments[self.days.index(day if day in self.days else self.day)]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {concept: row for row, concept in enumerate(self.ids)}

    @cached_property
    def identity(self) -> str:
        return archive.digest(self)

    def save(self, path: Path) -> None:
        archive.save(path, "a model", self)

    @staticmethod
    def load(path: Path) -> "Model":
        tree = archive.load(path, "a model")
        return Model(**tree | {"score": HeldOut(**tree["score"]), "chain": Chain.from_tree(tree["chain"])})
