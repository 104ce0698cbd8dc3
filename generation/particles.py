"""Particles on a mesh's surface, and their sharing among hypotheses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image
from scipy import sparse

from .mesh import Mesh, unit

BLUR, FOG_SPREAD = 0.045, 0.38
PALE = np.array([[70, 120, 215], [205, 232, 255]], np.float32)  # what black and white become


@dataclass(frozen=True, eq=False)
class Particles:
    """In random order, so that any prefix is an even sample of the surface."""

    positions: np.ndarray
    """float32 (n_particles, 3)."""
    normals: np.ndarray
    """float32 (n_particles, 3), of unit length."""
    colours: np.ndarray
    """uint8 sRGB (n_particles, 3)."""


def scatter(mesh: Mesh, count: int) -> Particles:
    """Spread `count` particles evenly by area. The same mesh always gives the same particles."""
    a, b, c = mesh.vertices.take(mesh.faces.T, axis=0)
    across = np.cross(b - a, c - a)
    area = np.sqrt(np.einsum("ij,ij->i", across, across)).cumsum(dtype=np.float64)
    # Even steps through the total area leave fewer clumps and gaps than independent draws.
    counts = np.diff(np.rint(area * (count / area[-1])), prepend=0).astype(np.intp)
    order, weights = _draws(count)
    corners = mesh.faces.take(np.repeat(np.arange(len(area)), counts).take(order), axis=0).astype(np.int32)
    starts = np.arange(0, 3 * count + 1, 3, dtype=np.int32)
    blend = sparse.csr_array((weights, corners.ravel(), starts), (count, len(mesh.vertices)))
    colours = blend @ mesh.colours.astype(np.float32) + 0.5
    return Particles((blend @ mesh.vertices).clip(-1, 1), unit(blend @ mesh.normals), colours.astype(np.uint8))


def fog(picture: Image.Image, count: int) -> Particles:
    """Return a haze with no surface and no outline, in pale tints of the picture's colours."""
    pixels = np.asarray(picture.resize((8, 8), Image.Resampling.NEAREST).convert("RGB")).reshape(-1, 3)
    tints = (0.4 * pixels + 0.3 * PALE.sum(axis=0)).astype(np.uint8)
    return Particles(*_haze(count), np.tile(tints, (count // len(tints) + 1, 1))[:count])


@lru_cache(maxsize=1)
def _haze(count: int) -> tuple[np.ndarray, np.ndarray]:
    positions = _jitter(count) * (FOG_SPREAD / BLUR)
    positions /= np.maximum(np.linalg.norm(positions, axis=1, keepdims=True), 1) ** 2  # strays come back inside
    return positions, unit(positions)


@lru_cache(maxsize=2)
def _draws(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the particles' order (count,), and the weights of the three corners of each one's face (3 * count,)."""
    random = np.random.default_rng(0)
    return random.permutation(count), random.dirichlet((1, 1, 1), count).astype(np.float32).ravel()


def blurred(positions: np.ndarray, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return positions (n, 3) and uint8 sRGB (n, 3) that keep a shape's outline, and lose its detail and its hue."""
    lightness = colours @ np.full((3, 1), 1 / (3 * 255), np.float32)
    return (1 - BLUR) * positions + _jitter(len(positions)), (PALE[0] + lightness * (PALE[1] - PALE[0])).astype(
        np.uint8
    )


@lru_cache(maxsize=1)
def _jitter(count: int) -> np.ndarray:
    return BLUR * np.random.default_rng(0).standard_normal((count, 3), np.float32)


def share(probabilities: Sequence[float] | np.ndarray, total: int) -> list[int]:
    """Split `total` as `probabilities` (n,) do, by largest remainder. They need not sum to one; zeros share equally."""
    weights = np.asarray(probabilities, np.float64)
    if not weights.any():
        weights = np.ones_like(weights)
    exact = weights / weights.sum() * total
    counts = exact.astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: total - counts.sum()]] += 1
    return counts.tolist()
