"""The decoder that asks a lab's classifier. It holds the trials to fit that to, and never the classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..chain import repeats_worth
from ..tangent import Centre
from .host import HOST, Training

Floats = NDArray[np.floating]
PATIENCE_S = 10.0
"""For one trial's answer."""


@dataclass(frozen=True, eq=False)
class OwnDecoder:
    """Its features are what `evidence` gives. The classifier reads the model's channels at `rows` (n_channels,).

    Its classes are the concepts `seen` (n_anchors,) of `count`, whose CLS vectors are `directions` (n_anchors, width).
    """

    training: Training
    rows: NDArray[np.intp]
    seen: NDArray[np.intp]
    count: int
    directions: Floats

    def evidence(self, imaginings: Sequence[NDArray[np.float32]]) -> Floats:
        """Return log probabilities (n_epochs, n_anchors) for epochs in µV, each (n_channels, n_times) at any rate."""
        epochs = np.stack([resampled(each[self.rows], self.training.samples_uv.shape[2]) for each in imaginings])
        return HOST.log_probabilities(self.training, epochs, PATIENCE_S)

    def no_evidence(self) -> Floats:
        """Return (1, n_anchors) that favour no concept."""
        return np.zeros((1, len(self.seen)))

    def features(self, covariances: Floats, alignment: Floats, centre: Centre) -> tuple[Floats, Centre]:
        """Take `evidence` (n_epochs, n_anchors) in place of covariances. No day is aligned or followed."""
        return covariances - covariances.mean(axis=1, keepdims=True), centre

    def vectors(self, features: Floats) -> Floats:
        """Return the anchors' vectors, blended by probability, (n_trials, width) from (n_trials, n_anchors)."""
        return np.exp(features) / np.exp(features).sum(axis=1, keepdims=True) @ self.directions

    def scores(self, features: Floats, repeats: int = 1) -> Floats:
        """Return (n_trials, n_concepts) from (n_trials, n_anchors). Any other concept ranks as the average anchor."""
        scores = np.zeros((len(features), self.count))
        scores[:, self.seen] = features * repeats_worth(repeats)
        return scores

    def logits(self, scores: Floats, sharpness: float) -> Floats:
        """Return log likelihoods (n_concepts,) from scores (n_concepts,)."""
        return anchors_only(sharpness * scores, self.seen)

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        return cls(Training(**tree["training"]), tree["rows"], tree["seen"], tree["count"], tree["directions"])


def anchors_only(logits: Floats, seen: NDArray[np.intp]) -> Floats:
    """Return `logits` (n_concepts,) in which all but the anchors `seen` (n_anchors,) are as likely as their average."""
    spread = np.full(len(logits), np.logaddexp.reduce(logits[seen]) - np.log(len(seen)))
    spread[seen] = logits[seen]
    return spread


def resampled(samples_uv: NDArray[np.float32], length: int) -> NDArray[np.float32]:
    """Return the same stretch of time, µV (n_channels, n_times), in `length` samples."""
    if samples_uv.shape[1] == length:
        return samples_uv
    from scipy.signal import resample_poly

    offsets = samples_uv.mean(axis=1, keepdims=True)
    return (offsets + resample_poly(samples_uv - offsets, length, samples_uv.shape[1], axis=1, padtype="line")).astype(
        "f4"
    )
