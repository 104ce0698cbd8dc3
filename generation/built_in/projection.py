"""Lay a cut-out's picture on a surface: from the front, straight through to the back, and round the flanks."""

import numpy as np
from PIL import Image
from scipy import ndimage

from ..cutout import shrunk


def texture_of(cutout: Image.Image) -> Image.Image:
    """Return the cut-out as RGB, with the object's own colours carried outwards over the background."""
    rgba = np.asarray(cutout)
    solid = rgba[..., 3] >= rgba[..., 3].max() / 2
    # The outermost pixels are mixed with the background, so they too take the colour of the nearest clean pixel. A part
    # too thin to have any keeps its own.
    fringe = max(1, round(max(solid.shape) / 130))
    core = ndimage.minimum_filter(solid, 2 * fringe + 1, mode="constant")
    clean = core | (solid & np.logical_not(ndimage.maximum_filter(core, 4 * fringe + 3)))
    nearest = np.asarray(ndimage.distance_transform_edt(~clean, return_distances=False, return_indices=True))
    return Image.fromarray(rgba[nearest[0], nearest[1], :3])


def sampled(texture: Image.Image, places: np.ndarray, side: int) -> np.ndarray:
    """Return sRGB (n, 3) at `places` (n, 2), from 0 to 1 down and across, with no detail finer than 1 / `side`."""
    planes = np.asarray(shrunk(texture, round(1.5 * side)), np.float32).transpose(2, 0, 1)
    pixels = (places * planes.shape[1:] - 0.5).T
    return np.stack([ndimage.map_coordinates(plane, pixels, order=1, mode="nearest") for plane in planes], axis=1)


def folded(inwards: np.ndarray, z: np.ndarray, fold_deg: float) -> np.ndarray:
    """Return how far from its own place each vertex takes its colour, (n_vertices, 2), down and across.

    Projected, the picture's edge would be drawn out over the whole flank. Instead the picture is folded back where the
    surface has turned by `fold_deg`, and runs on at about its own scale. `inwards` (n_vertices, 2) is half the slope of
    z², which on a ball leads to the middle. `z` is (n_vertices,).
    """
    reach = 1 / np.tan(np.radians(fold_deg))
    steps = reach * np.abs(inwards) - np.stack([np.hypot(z, reach * inwards[:, 1]), np.abs(z)], axis=1)
    return np.sign(inwards) * np.maximum(steps, 0)


def project(cutout: Image.Image, places: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Colour a surface of any shape. Return sRGB (n_vertices, 3) for `places` (n_vertices, 2), as `sampled` takes."""
    texture = texture_of(cutout)
    # Where the surface turns away, detail would become streaks, so it fades to the colour round about.
    facing = np.clip(np.abs(normals[:, 2:]) / 0.55, 0, 1) ** 2
    return facing * sampled(texture, places, 130) + (1 - facing) * sampled(texture, places, 14)
