"""Inflate a cut-out's silhouette into a closed, rounded body.

The body is z² = k u(x, y), where u solves -Δu = 1 inside the silhouette and is zero on its outline. In each piece, k
makes the greatest height equal the radius of the largest disc that fits. So a disc becomes a ball, a bar a round rod
and a ring a torus, and front and back meet without a crease.
"""

import numpy as np
from PIL import Image
from scipy import ndimage, sparse
from scipy.sparse.linalg import splu
from skimage.measure import label, marching_cubes

from ..mesh import MAX_FACES, MAX_VERTICES, Mesh, unit
from .projection import project

OUTLINE_ALPHA = 0.45  # under a half, so that a line one pixel wide stays whole
MARGIN = 2
STEPS = ((0, 1), (0, -1), (1, 0), (-1, 0))


def inflate(cutout: Image.Image, cells: int = 8_800) -> Mesh:
    """Return the body of an RGBA cut-out, on a grid with about `cells` points inside the silhouette."""
    field = _silhouette(cutout, cells)
    # In a volume three layers deep, marching cubes puts a vertex before and behind each inside point and joins the two
    # sheets along the outline, found between grid points. That is closed whatever the silhouette; heights come after.
    outside = np.full_like(field, -1)
    points, faces, *_ = marching_cubes(np.dstack([outside, field, outside]), 0)
    if len(points) > MAX_VERTICES or len(faces) > MAX_FACES:
        return inflate(cutout, int(cells * 0.85))

    grid, side = points[:, :2].T, np.sign(points[:, 2] - 1)
    squared, *slopes = (ndimage.map_coordinates(plane, grid, order=1) for plane in _squared_height(field))
    z = side * np.sqrt(squared)
    normals = unit(np.stack([-slopes[1], slopes[0], 2 * z], axis=1))
    places = (points[:, :2] - MARGIN + 0.5) / (np.array(field.shape) - 2 * MARGIN)
    vertices = np.stack([grid[1], -grid[0], z], axis=1)
    return Mesh.fitted(vertices, faces[:, ::-1], normals, project(cutout, places, normals))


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


def _squared_height(field: np.ndarray) -> np.ndarray:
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
    links = sparse.csc_array((np.ones(linked.sum()), (np.nonzero(linked)[1], neighbours[linked])), (count, count))
    laplacian = sparse.diags_array((1 / reach).sum(axis=0), format="csc") - links
    factors = splu(laplacian, "MMD_AT_PLUS_A", relax=1, panel_size=1, options={"SymmetricMode": True})
    u = factors.solve(np.ones(count))

    pieces = np.asarray(label(inside, connectivity=1), int)[inside]
    radii, peaks = np.zeros((2, pieces.max() + 1))
    np.maximum.at(radii, pieces, np.asarray(ndimage.distance_transform_edt(inside))[inside])
    np.maximum.at(peaks, pieces, u)
    u *= radii[pieces] ** 2 / peaks[pieces]

    right, left, below, above = (np.where(linked, u[neighbours], 0) - u) / reach
    planes = np.zeros((3, *field.shape))
    planes[:, inside] = u, (below - above) / 2, (right - left) / 2
    weight = np.maximum(ndimage.gaussian_filter(inside.astype(float), 1), 1e-9)
    planes[1:] = ndimage.gaussian_filter(planes[1:], 1, axes=(1, 2)) / weight
    return planes
