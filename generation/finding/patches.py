"""Where a concept is in each of its photos, from DINOv2's patches alone, with no labels."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy import ndimage
from scipy.special import expit
from skimage.filters import threshold_otsu

from .models import Seen

PERSON = Path(__file__).parents[1] / "data" / "person.npy"
BOXES, POINTS = 2, 4


def people(seen: Seen) -> np.ndarray:
    """Return the probability that each patch shows a person, (n_rows, n_columns)."""
    probe = _probe()
    return expit(seen.patches @ probe[:-1] + probe[-1])


def evidence(photo: Seen, others: Sequence[Seen], shun_people: bool) -> np.ndarray:
    """Return a score for each patch (n_rows, n_columns), in about standard deviations.

    A patch scores if it stands out, and if the concept's other photos have something like it that stands out too.
    """
    own = _standing_out(photo) - 3 * shun_people * people(photo)
    if not others:
        return own
    matches = []
    for other in others:
        handicap = 0.5 * expit(-2 * (_standing_out(other) - 3 * shun_people * people(other) - 0.3))
        likeness = photo.patches.reshape(own.size, -1) @ other.patches.reshape(handicap.size, -1).T
        matches.append((likeness - handicap.ravel()).max(axis=1))
    shared = _standardised(np.mean(matches, axis=0)).reshape(own.shape)
    return 0.7 * shared + 0.5 * own - 1.5 * shun_people * people(photo)


def region(seen: Seen, score: np.ndarray) -> np.ndarray:
    """Spread `evidence` (n_rows, n_columns) over like patches. Return how surely each is the object, from 0 to 1."""
    features = seen.patches.reshape(score.size, -1)
    features = features - features.mean(axis=0)
    features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-9
    spread = np.exp(features @ features.T / 0.15)
    np.fill_diagonal(spread, 0)
    spread /= spread.sum(axis=1, keepdims=True)
    smooth = np.linalg.solve(np.eye(score.size) - 0.5 * spread, score.ravel())
    split = max(float(threshold_otsu(smooth)), 0.3 * smooth.max())
    return expit(4 * (smooth - split) / (smooth.std() + 1e-9)).reshape(score.shape)


def prompts(inside: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Take a `region` and its `evidence`, (n_rows, n_columns). Return boxes (n_boxes, 4) and points (n_points, 2)."""
    size, pieces = np.array(score.shape[::-1]), np.zeros(score.shape, int)
    ndimage.label(inside >= min(0.5, inside.max()), np.ones((3, 3)), pieces)
    weights = np.bincount(pieces.ravel(), np.exp(score).ravel())[1:]
    spans = ndimage.find_objects(pieces)
    chosen = [spans[piece] for piece in np.argsort(-weights)[:BOXES] if weights[piece] >= 0.2 * weights.max()]
    boxes = np.array([(across.start, down.start, across.stop, down.stop) for down, across in chosen]) / np.tile(size, 2)

    left, places, points = ndimage.gaussian_filter(score, 0.5), np.indices(score.shape), []
    for _ in range(POINTS):
        peak = np.array(np.unravel_index(left.argmax(), left.shape))
        points.append((peak[::-1] + 0.5) / size)
        left = left - 1.5 * np.exp(-((places.T - peak) ** 2).sum(axis=2).T / 10)
    return boxes, np.array(points)


def _standing_out(seen: Seen) -> np.ndarray:
    """Attention marks the telling parts. Photographers put the object in the middle, and seldom at the frame."""
    down, across = np.meshgrid(*(np.linspace(-1, 1, length) for length in seen.attention.shape), indexing="ij")
    frame = np.maximum(abs(down), abs(across)) == 1
    attended = _standardised(np.log(seen.attention + 0.15 * seen.attention.mean()))
    return attended - 0.4 * (down**2 + across**2) - 0.5 * frame + 0.4


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-9)


@cache
def _probe() -> np.ndarray:
    return np.load(PERSON)
