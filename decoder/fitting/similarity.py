"""Which concepts are expected to look alike in the EEG."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from ...base.vectors import unit

LANDMARKS = 512
NEIGHBOUR_SHARE = 15  # one landmark in this many is a concept's neighbour
AXES = 48

_latest: dict[bytes, NDArray[np.floating]] = {}


def diffusion_coordinates(*layers: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return unit vectors (n_concepts, n_axes) whose dot product is high for concepts of one kind.

    An encoder's concept means are nearly orthogonal, so a cosine is informative only between close neighbours. Here
    two concepts are alike if three random steps from neighbour to neighbour lead them to the same places. Each of
    `layers` (n_concepts, width) has an equal say in who is a neighbour. A large catalogue walks among landmarks.
    """
    # A job process is sent a fresh copy of the catalogue with every word.
    key = b"".join(hashlib.sha256(np.ascontiguousarray(layer).data).digest() + b"%d" % len(layer) for layer in layers)
    if (coordinates := _latest.get(key)) is None:
        _latest.clear()
        coordinates = _latest[key] = _walk(layers)
    return coordinates


def _walk(layers: tuple[NDArray[np.floating], ...]) -> NDArray[np.floating]:
    count = len(layers[0])
    landmarks = np.sort(np.random.default_rng(0).permutation(count)[:LANDMARKS])
    cosines = np.zeros((count, len(landmarks)), np.float32)
    for layer in layers:
        centred = unit(layer - layer.mean(axis=0)).astype(np.float32)
        marks = centred[landmarks]
        cosines += centred @ (marks.T / ((marks @ marks.T).std() + 1e-6))
    furthest = len(landmarks) - 1 - len(landmarks) // NEIGHBOUR_SHARE
    links = (cosines >= np.partition(cosines, furthest)[:, [furthest]]).astype(np.float32)
    links[landmarks] += links[landmarks].T
    links /= links.sum(axis=1, keepdims=True)
    step = links[landmarks].astype(np.float64)
    ends = step @ step
    ends -= (step @ ends).mean(axis=0)
    axes = np.linalg.eigh(ends.T @ ends)[1][:, -AXES:]
    return unit(links @ (ends @ axes))
