"""Colour a surface by projecting its cut-out from the front, straight through to the back."""

import numpy as np
from PIL import Image
from scipy import ndimage

from ..cutout import shrunk


def project(cutout: Image.Image, places: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Return sRGB (n_vertices, 3) for vertices at `places` (n_vertices, 2), from 0 to 1 down and across the cut-out."""
    rgba = np.asarray(shrunk(cutout, 200))
    solid = rgba[..., 3] >= rgba[..., 3].max() / 2
    pixels = (places * solid.shape - 0.5).T
    # The outermost pixels are mixed with the background, and would be stretched over the whole flank. They take the
    # colour of the nearest clean pixel. A part too thin to have any keeps its own.
    fringe = max(1, round(max(solid.shape) / 100))
    core = ndimage.minimum_filter(solid, 2 * fringe + 1, mode="constant")
    clean = core | (solid & np.logical_not(ndimage.maximum_filter(core, 4 * fringe + 3)))
    nearest = np.asarray(ndimage.distance_transform_edt(~clean, return_distances=False, return_indices=True))
    sharp = rgba[nearest[0], nearest[1], :3].astype(np.float32)
    # Where the surface turns away, detail would become streaks, so it fades to the colour round about.
    soft = ndimage.gaussian_filter(sharp, max(solid.shape) / 45, axes=(0, 1), truncate=2)
    both = np.dstack([sharp, soft]).transpose(2, 0, 1)
    sampled = np.stack([ndimage.map_coordinates(plane, pixels, order=1, mode="nearest") for plane in both], axis=1)
    facing = np.clip(np.abs(normals[:, 2:]) / 0.55, 0, 1) ** 2
    return facing * sampled[:, :3] + (1 - facing) * sampled[:, 3:]
