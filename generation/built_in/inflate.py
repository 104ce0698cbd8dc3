"""Inflate a cut-out's silhouette into a closed body, as thick as its `Form` says.

u solves -Δu = 1 inside the silhouette, and is zero on its outline. Each piece's u is scaled to peak at the squared
radius of the largest disc that fits. With z² = u, a disc becomes a ball, a bar a round rod and a ring a torus, and
front and back meet without a crease. z² then levels off at the form's depth.
"""

import numpy as np
from PIL import Image
from scipy import ndimage, sparse
from scipy.sparse.linalg import splu
from skimage.measure import label, marching_cubes

from ..mesh import MAX_FACES, MAX_VERTICES, Mesh, unit
from .forms import USUAL, Form
from .projection import folded, sampled, texture_of

OUTLINE_ALPHA = 0.45  # under a half, so that a line one pixel wide stays whole
MARGIN = 2
LAYER = 2.5  # the grid's step in depth, where its step across is 1
STEPS = ((0, 1), (0, -1), (1, 0), (-1, 0))


def inflate(cutout: Image.Image, form: Form = USUAL, cells: int = 8_000) -> Mesh:
    """Return the body of an RGBA cut-out, on a grid with up to about `cells` points inside the silhouette."""
    field = _silhouette(cutout, cells)
    planes = _squared_height(field, form)
    reach = int(np.sqrt(planes[0].max()) / LAYER) + 1
    depths = LAYER * np.arange(-reach, reach + 1)
    points, faces, *_ = marching_cubes(_continued(planes[0], field)[..., None] - depths**2, 0)
    if (excess := max(len(points) / MAX_VERTICES, len(faces) / MAX_FACES)) > 1:
        return inflate(cutout, form, int(0.97 * cells / excess))

    grid, z = points[:, :2], LAYER * (points[:, 2] - reach)
    squared, *slopes = (ndimage.map_coordinates(plane, grid.T, order=1) for plane in planes)
    # Between two layers, marching cubes takes z² for a straight line. Over a grid point the true height is known.
    z = np.where((grid % 1 == 0).all(axis=1), np.sign(z) * np.sqrt(squared), z)
    inwards, size = np.stack(slopes, axis=1) / 2, np.array(field.shape) - 2 * MARGIN
    normals = unit(np.stack([-inwards[:, 1], inwards[:, 0], z], axis=1))
    places = ((grid + folded(inwards, z, form.fold_deg) - MARGIN + 0.5) / size).clip(0, 1)
    texture, vertices = texture_of(cutout), np.stack([grid[:, 1], -grid[:, 0], z], axis=1)
    mesh = Mesh.fitted(vertices, faces[:, ::-1], normals, sampled(texture, places, int(size.max())))
    return mesh.textured(texture, places[:, ::-1])


def _silhouette(cutout: Image.Image, cells: int) -> np.ndarray:
    """Return a smooth field (n_rows, n_columns) that is positive inside the object."""
    alpha = cutout.getchannel("A")
    zoom = min(np.sqrt(cells * 255 / np.asarray(alpha).sum(dtype=float)), 3 * np.sqrt(cells) / max(alpha.size))
    size = max(1, round(alpha.width * zoom)), max(1, round(alpha.height * zoom))
    field = np.pad(np.asarray(alpha.convert("F").resize(size, Image.Resampling.BICUBIC)), MARGIN)
    field = ndimage.gaussian_filter(field, 0.6)
    field = field / field.max() - OUTLINE_ALPHA
    # A grid point exactly on the outline would give triangles with no area.
    return np.where(field > 0, np.maximum(field, 0.01), np.minimum(field, -0.01))


def _squared_height(field: np.ndarray, form: Form) -> np.ndarray:
    """Return z² and its slopes down and across, (3, n_rows, n_columns), continued outside the silhouette."""
    inside = field > 0
    rows, columns = np.nonzero(inside)
    count = len(rows)
    index = np.full(field.shape, -1)
    index[inside] = np.arange(count)
    neighbours = np.stack([index[rows + down, columns + across] for down, across in STEPS])
    beyond = np.stack([field[rows + down, columns + across] for down, across in STEPS])
    # A step out of the silhouette is cut short at the outline (Gibou et al. 2002), or the grid would ripple the flanks.
    linked = neighbours >= 0
    reach = np.where(linked, 1, field[inside] / (field[inside] - np.minimum(beyond, 0)))
    weights = np.array([1, 1, form.stiffness, form.stiffness])[:, None] / reach
    links = sparse.csc_array((weights[linked], (np.nonzero(linked)[1], neighbours[linked])), (count, count))
    laplacian = sparse.diags_array(weights.sum(axis=0), format="csc") - links
    factors = splu(laplacian, "MMD_AT_PLUS_A", relax=1, panel_size=1, options={"SymmetricMode": True})
    u = factors.solve(np.ones(count))

    pieces = np.asarray(label(inside, connectivity=1), int)[inside]
    radii, peaks = np.zeros((2, pieces.max() + 1))
    np.maximum.at(radii, pieces, np.asarray(ndimage.distance_transform_edt(inside))[inside])
    np.maximum.at(peaks, pieces, u)
    u *= radii[pieces] ** 2 / peaks[pieces]

    right, left, below, above = (np.where(linked, u[neighbours], 0) - u) / reach
    planes = np.zeros((3, *field.shape))
    most = max(form.depth * radii.max(), 0.5) ** 2
    level = np.tanh(form.steepness * u / most)
    gain = form.steepness * (1 - level**2)
    planes[:, inside] = most * level, gain * (below - above) / 2, gain * (right - left) / 2
    weight = np.maximum(ndimage.gaussian_filter(inside.astype(float), 1), 1e-9)
    planes[1:] = ndimage.gaussian_filter(planes[1:], 1, axes=(1, 2)) / weight
    return planes


def _continued(squared: np.ndarray, field: np.ndarray) -> np.ndarray:
    """Return z² (n_rows, n_columns) falling on below zero outside, so that it crosses zero where `field` does."""
    inside = field > 0
    rim = np.logical_xor(inside, ndimage.binary_erosion(inside))
    height, clearance = (ndimage.gaussian_filter(plane * rim, 1) + 1e-6 for plane in (squared, field))
    return np.where(inside, np.maximum(squared, 1e-3), np.minimum(field * height / clearance, -1e-3))
