"""How nearly the spiking conversion of ResNet-18 gives the original's answers."""

import numpy as np

from ...controls.scores import Finding, Floats

SMALLEST_DEVIATION = 1e-8


class Agreement(Finding):
    steps: int
    cosine: float
    """The mean over pictures of the cosine between the two networks' features."""
    correlation: float
    """The mean over features of their correlation across pictures. One that the conversion never varies counts as 0."""
    top1: float
    """The share of pictures given the same ImageNet class."""


def agreement_of(steps: int, spiking: Floats, original: Floats, same_class: np.ndarray) -> Agreement:
    """Both are (n_pictures, width), and `same_class` is (n_pictures,)."""
    varying = original.std(0) > SMALLEST_DEVIATION
    centred = [(features - features.mean(0))[:, varying].T for features in (spiking, original)]
    return Agreement(
        steps=steps,
        cosine=_mean_cosine(spiking, original),
        correlation=_mean_cosine(*centred),
        top1=float(same_class.mean()),
    )


def _mean_cosine(a: Floats, b: Floats) -> float:
    lengths = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    return float(np.sum((a * b).sum(1) / np.maximum(lengths, SMALLEST_DEVIATION)) / max(len(a), 1))
