"""The cosine at which a guess passes for the painted picture of a word that the catalogue lacks."""

import numpy as np
from pydantic import BaseModel, ConfigDict

# Most hypotheses are wrong, so a rate of false solids weighs more than the same rate of false dissolves.
FALSE_SOLID_COST = 20
# For catalogues with one picture a concept. The `search.threshold` benchmark measures it, drawings against photos.
ONE_PICTURE = 0.21
# Unrelated photos come this close by chance, which a catalogue of a few concepts has too few pairs to show.
LOWEST = 0.2
SAMPLED_PHOTOS = 1000


class Thresholds(BaseModel):
    model_config = ConfigDict(frozen=True)

    picture: float


def derive_thresholds(vectors: np.ndarray, counts: np.ndarray) -> Thresholds:
    """Take unit `vectors` (n_photos, width), concept by concept, with each concept's number of photos."""
    if counts.max() == 1:
        return Thresholds(picture=ONE_PICTURE)
    return Thresholds(picture=max(best_threshold(*against_pictures(vectors, counts)) if len(counts) > 1 else 0, LOWEST))


def against_pictures(vectors: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return cosines (n_pairs,) of photos with another photo of their concept, and with one of each other concept."""
    owners = np.repeat(np.arange(len(counts)), counts)
    photos = np.flatnonzero(counts[owners] > 1)
    photos = photos[:: -(-len(photos) // SAMPLED_PHOTOS)]
    concepts = owners[photos]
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
