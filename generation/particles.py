"""Particles on a mesh's surface, and their sharing among hypotheses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .mesh import Mesh, unit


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
    random = np.random.default_rng(0)
    a, b, c = mesh.vertices.take(mesh.faces.T, axis=0)
    across = np.cross(b - a, c - a)
    area = np.sqrt(np.einsum("ij,ij->i", across, across)).cumsum(dtype=np.float64)
    # Even steps through the total area leave fewer clumps and gaps than independent draws.
    counts = np.diff(np.rint(area * (count / area[-1])), prepend=0).astype(np.intp)
    corners = mesh.faces.take(random.permutation(np.repeat(np.arange(len(area)), counts)), axis=0)

    u, v = random.random((2, count), np.float32)
    root = np.sqrt(u)
    weights = np.stack([1 - root, root * (1 - v), root * v], axis=1)
    values = np.hstack([mesh.vertices, mesh.normals, mesh.colours], dtype=np.float32)
    mixed = np.einsum("nk,nkj->nj", weights, values.take(corners, axis=0))
    return Particles(mixed[:, :3].clip(-1, 1), unit(mixed[:, 3:6]), np.rint(mixed[:, 6:]).astype(np.uint8))


def share(probabilities: Sequence[float] | np.ndarray, total: int) -> list[int]:
    """Split `total` in proportion, by largest remainder. Probabilities need not sum to one; all zero shares equally."""
    weights = np.asarray(probabilities, np.float64)
    if not weights.any():
        weights = np.ones_like(weights)
    exact = weights / weights.sum() * total
    counts = exact.astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: total - counts.sum()]] += 1
    return counts.tolist()
