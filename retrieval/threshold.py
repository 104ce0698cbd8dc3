"""The cosine between hypothesis and truth at which a cloud turns solid, from a catalogue's own similarities."""

import numpy as np
from pydantic import BaseModel, ConfigDict

# Most hypotheses are wrong, so a rate of false solids weighs more than the same rate of false dissolves.
FALSE_SOLID_COST = 20
# For catalogues with one picture a concept; the `search.threshold` benchmark measures both. A right hypothesis is then
# the truth itself, so the first lies just above the starter's most alike pair. The second sets drawings against photos.
ONE_PICTURE_MEAN = 0.96
ONE_PICTURE_PICTURE = 0.21
# Unrelated photos come this close by chance, which a catalogue of a few concepts has too few pairs to show.
LOWEST = 0.2
SAMPLED_PHOTOS = 1000


class Thresholds(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    mean: float
    """Where the truth is a concept's mean vector."""
    picture: float
    """Where the truth is one picture from elsewhere."""
    false_dissolve: float | None = None
    """The share of the catalogue's right pairs below `mean`. None where it has no pairs to measure."""
    false_solid: float | None = None
    """The share of its wrong pairs at or above `mean`."""


def derive_thresholds(vectors: np.ndarray, means: np.ndarray, counts: np.ndarray) -> Thresholds:
    """Take unit `vectors` (n_photos, width), concept by concept, with each concept's mean and number of photos."""
    if counts.max() == 1:
        return Thresholds(mean=ONE_PICTURE_MEAN, picture=ONE_PICTURE_PICTURE)
    if len(counts) == 1:
        return Thresholds(mean=LOWEST, picture=LOWEST)
    same, different = against_means(vectors, means, counts)
    mean = max(best_threshold(same, different), LOWEST)
    return Thresholds(
        mean=mean,
        picture=max(best_threshold(*against_pictures(vectors, counts)), LOWEST),
        false_dissolve=float(np.mean(same < mean)),
        false_solid=float(np.mean(different >= mean)),
    )


def against_means(vectors: np.ndarray, means: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return cosines (n_pairs,) of photos with their own concept's mean, taken without them, and with other means."""
    photos, concepts = _sample(counts)
    chosen = vectors[photos].astype(np.float32)
    same = np.sum(chosen * unit(means[concepts] * counts[concepts, None] - chosen), axis=1)
    return same, (chosen @ unit(means).T)[concepts[:, None] != np.arange(len(counts))]


def against_pictures(vectors: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return cosines (n_pairs,) of photos with another photo of their concept, and with one of each other concept."""
    photos, concepts = _sample(counts)
    starts = np.cumsum(counts) - counts
    chosen = vectors[photos].astype(np.float32)
    following = starts[concepts] + (photos - starts[concepts] + 1) % counts[concepts]
    others = chosen @ vectors[starts].astype(np.float32).T
    return np.sum(chosen * vectors[following], axis=1), others[concepts[:, None] != np.arange(len(counts))]


def best_threshold(same: np.ndarray, different: np.ndarray) -> float:
    """Minimise false dissolves plus `FALSE_SOLID_COST` times false solids, as rates among cosines (n_pairs,)."""
    same, different = np.sort(same), np.sort(different)
    below = np.searchsorted(different, same)
    best = np.argmin(np.searchsorted(same, same) / len(same) + FALSE_SOLID_COST * (1 - below / len(different)))
    # Any value down to the next wrong pair costs the same, and the middle of that gap leaves room on both sides.
    return float((same[best] + different[below[best] - 1]) / 2 if below[best] else same[best])


def unit(vectors: np.ndarray) -> np.ndarray:
    """Return `vectors` (..., width) at unit length."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _sample(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return evenly spaced photos that are not alone in their concept, and the concept of each."""
    concepts = np.repeat(np.arange(len(counts)), counts)
    photos = np.flatnonzero(counts[concepts] > 1)
    photos = photos[:: -(-len(photos) // SAMPLED_PHOTOS)]
    return photos, concepts[photos]
