"""A fitted decoder. It needs numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from . import archive
from .data import rows_of, unit
from .features import Rhythm, features_of
from .likelihood import Likelihood


@dataclass(frozen=True)
class HeldOut:
    """Top-1 accuracy among the anchors on blocks that were not fitted to, with its 95% interval."""

    accuracy: float
    low: float
    high: float
    chance: float
    p: float
    trials: int
    advice: Literal["ready", "record-more", "no-signal"]


@dataclass(frozen=True, eq=False)
class Decoding:
    """`probabilities` follows `Model.ids`, and `order` indexes it, best candidate first."""

    vector: NDArray[np.float32]
    probabilities: NDArray[np.float64]
    order: NDArray[np.intp]
    confidence: float


@dataclass(frozen=True, eq=False)
class Model:
    channels: tuple[str, ...]
    excluded: tuple[str, ...]
    day: str
    anchors: tuple[str, ...]
    ids: tuple[str, ...]
    score: HeldOut
    rhythms: tuple[Rhythm, ...]
    weights: NDArray[np.float64]
    offset: NDArray[np.float64]
    likelihood: Likelihood | None
    directions: NDArray[np.float32] | None
    sharpness: float

    def decode(self, covariances: NDArray[np.floating], candidates: Sequence[str] | None = None) -> Decoding:
        """Decode one or more epochs of one concept, (n_repeats, n_bands, n_channels, n_channels)."""
        rows = np.arange(len(self.ids)) if candidates is None else np.unique(rows_of(candidates, self._rows))
        if not len(rows):
            raise InputError("There are no candidates. Name at least one concept.")
        vector = features_of(self.rhythms, covariances).mean(axis=0, keepdims=True) @ self.weights + self.offset
        if self.likelihood:
            scores = self.likelihood.scores(vector, len(covariances))[0, rows]
        else:
            scores = (self.directions @ unit(vector[0]))[rows].astype(np.float64)
        probabilities = np.zeros(len(self.ids))
        probabilities[rows] = np.exp(self.sharpness * (scores - scores.max()))
        probabilities /= probabilities.sum()
        order = rows[np.argsort(-scores)]
        return Decoding(vector[0].astype(np.float32), probabilities, order, float(probabilities[order[0]]))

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
        tree["score"] = HeldOut(**tree["score"])
        tree["rhythms"] = tuple(Rhythm(**rhythm) for rhythm in tree["rhythms"])
        tree["likelihood"] = tree["likelihood"] and Likelihood(**tree["likelihood"])
        return Model(**tree)
