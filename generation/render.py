"""A small orthographic renderer."""

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from .mesh import Mesh
from .particles import Particles, scatter

LIGHT = np.array([-0.35, 0.5, 0.79])


def turned(vectors: np.ndarray, yaw_deg: float, pitch_deg: float = 0) -> np.ndarray:
    """Return `vectors` (n, 3) as seen from a camera that has gone round to the right by yaw, and up by pitch."""
    return vectors @ Rotation.from_euler("yx", [-yaw_deg, pitch_deg], degrees=True).as_matrix().T


def dense(mesh: Mesh, size: int) -> Particles:
    """Return enough points to draw the surface without gaps at this size."""
    return scatter(mesh, 14 * size**2)


def draw(
    points: Particles, size: int, yaw_deg: float = 0, lit: bool = True, span: float = 1.1, pitch_deg: float = 0
) -> Image.Image:
    """Return an RGBA view of [-span, span], in which each pixel shows its nearest point."""
    x, y, z = turned(points.positions, yaw_deg, pitch_deg).T
    columns, rows = (np.clip((np.stack([x, -y]) / span + 1) * size / 2, 0, size - 1)).astype(int)
    pixels = rows * size + columns
    depth = np.full(size * size, -np.inf)
    np.maximum.at(depth, pixels, z)
    seen = z == depth[pixels]
    light = 0.45 + 0.6 * np.clip(turned(points.normals[seen], yaw_deg, pitch_deg) @ LIGHT, 0, 1)[:, None] if lit else 1
    image = np.zeros((size * size, 4), np.uint8)
    image[pixels[seen], :3] = np.clip(points.colours[seen] * light, 0, 255)
    image[pixels[seen], 3] = 255
    return Image.fromarray(image.reshape(size, size, 4))
