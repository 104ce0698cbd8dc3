"""From DINOv2's view of a photo to the outline of its main object, with no labels and no training."""

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.linalg import solveh_banded
from skimage.color import rgb2lab
from skimage.filters import threshold_otsu
from skimage.measure import label

PIXELS = 26_000  # the outline is found on about this many
COLOUR_BINS = 16


def objectness(tokens: np.ndarray, attention: np.ndarray) -> np.ndarray:
    """Return how surely each patch is of the object, from -1 to 1, (n_rows, n_columns).

    `tokens` is (n_rows, n_columns, width). `attention` (n_rows, n_columns) is what the CLS token pays each patch. It
    picks out the object's telling parts, and likeness between tokens spreads that over the whole.
    """
    shape = attention.shape
    features = tokens.reshape(attention.size, -1)
    features = features - features.mean(axis=0)
    features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-9
    likeness = features @ features.T
    spread = np.exp(likeness / 0.2)
    np.fill_diagonal(spread, 0)
    spread /= spread.sum(axis=1, keepdims=True)

    # Photographers put the object in the middle, and seldom let it touch the frame.
    down, across = np.meshgrid(*(np.linspace(-1, 1, length) for length in shape), indexing="ij")
    border = np.maximum(abs(down), abs(across)) == 1
    seed = np.log(attention + 0.15 * attention.mean())
    seed = (seed - seed.mean()) / (seed.std() + 1e-9) - 0.5 * (down**2 + across**2) - 0.6 * border
    score = np.linalg.solve(np.eye(attention.size) - 0.6 * spread, 0.4 * seed.ravel())
    side = np.where(score > threshold_otsu(score), 1.0, -1.0)

    # Ridge from the tokens to that split grades the patches that straddle the outline, and drops stray ones.
    kernel = likeness + 1
    graded = kernel @ np.linalg.solve(kernel + 1.5 * np.eye(attention.size), side)
    low, high = (np.median(graded[side == sign]) if (side == sign).any() else sign for sign in (-1, 1))
    return np.clip((2 * graded - low - high) / (high - low + 1e-9), -1, 1).reshape(shape)


def outline(photo: Image.Image, patches: np.ndarray) -> Image.Image | None:
    """Return an alpha channel that draws `objectness` (n_rows, n_columns) to the photo's edges. None if empty."""
    patch = round(np.sqrt(PIXELS / patches.size))
    small = photo.resize((patch * patches.shape[1], patch * patches.shape[0]), Image.Resampling.BILINEAR)
    rgb = np.asarray(small)
    # Any patch that the object touches counts as object, so the prior is softened and drawn in by part of a patch.
    prior = ndimage.gaussian_filter(_resized(patches, small.size), 0.38 * patch, truncate=2.5)
    prior = prior - 0.12 * (1 - prior**2)
    lab = rgb2lab(rgb.astype(np.float32) / 255)
    field = prior
    for _ in range(3):
        colour = _colour_evidence(rgb, field, prior)
        field = _smoothed(prior + 1.1 * colour * (1.3 - prior**2), lab).clip(-1, 1)
    mask = _main_pieces(field > 0, prior)
    if mask.mean() < 0.003:
        return None
    alpha = _resized(ndimage.gaussian_filter(mask.astype(np.float32), 0.9), photo.size)
    return Image.fromarray(np.clip(127.5 + 400 * (alpha - 0.5), 0, 255).astype(np.uint8))


def _resized(values: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.asarray(Image.fromarray(values.astype(np.float32)).resize(size, Image.Resampling.BILINEAR))


def _colour_evidence(rgb: np.ndarray, field: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return how much commoner each pixel's colour is in the object than around it, from -1 to 1."""
    bins = np.ravel_multi_index(tuple(rgb.transpose(2, 0, 1) // (256 // COLOUR_BINS)), (COLOUR_BINS,) * 3)
    near = ndimage.uniform_filter(np.maximum(prior, 0), 41) + 0.01
    densities = []
    for weights in (np.maximum(field, 0) ** 2, np.maximum(-field, 0) * near):
        counts = np.bincount(bins.ravel(), weights.ravel(), COLOUR_BINS**3).reshape((COLOUR_BINS,) * 3)
        densities.append(ndimage.gaussian_filter(counts / (counts.sum() + 1e-9), 0.6).ravel()[bins])
    inside, outside = densities
    return (inside - outside) / (inside + outside + 1e-5)


def _smoothed(values: np.ndarray, lab: np.ndarray) -> np.ndarray:
    """Smooth `values` except across the picture's edges, by rows and columns in turn (Min et al. 2014)."""
    links = []
    for lines in (lab, lab.transpose(1, 0, 2)):
        steps = np.diff(lines, axis=1)
        contrast = np.einsum("ijk,ijk->ij", steps, steps)
        links.append(np.pad((1 + contrast / 8) ** -1.5 + 0.004, ((0, 0), (0, 1))).ravel())
    for strength in (30, 8):
        for link in links:
            # Each line minimises Σ (f - values)² + Σ w (f - next f)². End to end, they are one tridiagonal system.
            weights = strength * link
            bands = np.stack([1 + weights + np.roll(weights, 1), -weights])
            values = solveh_banded(bands, values.ravel(), lower=True).reshape(values.shape).T
    return values


def _main_pieces(mask: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Return the mask without its lesser pieces, and without the holes that are small or inside the object."""
    pieces = _labels(mask | (prior > 0))
    weights = np.bincount(pieces.ravel(), (np.maximum(prior, 0) * mask).ravel())
    mask = mask & (weights >= 0.35 * weights.max())[pieces]
    parts = _labels(mask)
    mask &= (np.bincount(parts.ravel()) >= 0.04 * mask.sum())[parts]
    holes = _labels(ndimage.binary_fill_holes(mask) & ~mask)
    background = np.bincount(holes.ravel(), (prior < -0.3).ravel())
    return mask | ((holes > 0) & (background < 0.015 * mask.sum())[holes])


def _labels(mask: np.ndarray) -> np.ndarray:
    return np.asarray(label(mask, connectivity=1), int)
