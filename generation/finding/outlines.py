"""Ways to cut one photo, from where its patches put the concept, and what is wrong with each."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.measure import label

from ..cutout import cut_out
from . import models, patches

KEPT, KEPT_IN_A_CROWD = 5, 8
SAME_OUTLINE = 0.85
WHOLE = np.array([0.0, 0, 1, 1])
PLAIN = 36
"""How far a colour must be from a studio's ground, of 255."""


@dataclass(frozen=True)
class Flaws:
    """What is wrong with an outline, each from 0 to 1."""

    person: float
    cropped: float
    """How much of the outline is the photo's frame."""
    small: float
    ragged: float
    """How unsure SAM 2 is of it, and how much it falls into pieces."""
    astray: float
    """How little it overlaps where the patches put the concept."""

    @property
    def cost(self) -> float:
        return 0.5 * self.person + 0.3 * self.cropped + 0.1 * self.small + 0.3 * self.ragged + 0.1 * self.astray


def cut_outs(
    photo: Image.Image, inside: np.ndarray, score: np.ndarray, person: np.ndarray
) -> list[tuple[Image.Image, Flaws]]:
    """Return those that have the fewest flaws and differ from one another.

    `inside`, `score` and `person` are `patches.region`, `evidence` and `people`, each (n_rows, n_columns).
    """
    boxes, points = patches.prompts(inside, score)
    window, most = _window(boxes, photo.size), KEPT_IN_A_CROWD if person.mean() > 0.05 else KEPT
    corner, span = window[:2], window[2:] - window[:2]
    photo = photo.crop(tuple(np.rint(window * np.tile(photo.size, 2)).tolist()))
    logits, trust = models.outlines(
        photo, (boxes - np.tile(corner, 2)) / np.tile(span, 2), ((points - corner) / span).clip(0.05, 0.95)
    )
    grid = logits.shape[1:]
    inside, person = _resized(inside, grid, window), _resized(person, grid, window)
    flawed = []
    for field, trusted in [*zip(logits, trust, strict=True), *_joined(logits, trust, inside), *_on_plain_ground(photo)]:
        coarse = _resized(field, grid)
        if (mask := _main_pieces(coarse > 0)).mean() > 0.003:
            flawed.append((_flaws(mask, coarse, trusted, inside, person, span.prod()), mask, field))
    kept: list[tuple[Flaws, np.ndarray, np.ndarray]] = []
    for flaws, mask, field in sorted(flawed, key=lambda each: each[0].cost + 0.3 * each[0].astray):
        if all((mask & other).sum() < SAME_OUTLINE * (mask | other).sum() for _, other, _ in kept):
            kept.append((flaws, mask, field))
    cut = ((_masked(photo, field), flaws) for flaws, _, field in kept[:most])
    return [(cutout, flaws) for cutout, flaws in cut if cutout]


def _window(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Return the part of the photo that SAM 2 is shown, from 0 to 1: round a small object, or else all of it."""
    low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    margin = (0.35 * ((high - low) * size).max() + 0.05 * max(size)) / np.array(size)
    window = np.r_[low - margin, high + margin].clip(0, 1)
    return window if (window[2:] - window[:2]).prod() < 0.6 else WHOLE


def _joined(logits: np.ndarray, trust: np.ndarray, inside: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """SAM 2 often gives only parts, such as a hammer's head and its handle. Join those that lie in the concept."""
    masks = logits > 0
    parts = (trust > 0.5) & ((masks * inside).sum(axis=(1, 2)) > 0.7 * masks.sum(axis=(1, 2)))
    return [(logits[parts].max(axis=0), float(trust[parts].mean()))] if parts.sum() > 1 else []


def _on_plain_ground(photo: Image.Image) -> list[tuple[np.ndarray, float]]:
    """In a studio photo, all that differs from the ground is an outline, both with its holes and without."""
    pixels = np.asarray(photo, np.float32)
    frame = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    ground = np.median(frame, axis=0)
    if np.mean(np.abs(frame - ground).max(axis=1) < PLAIN / 3) < 0.7:
        return []
    differs = np.abs(pixels - ground).max(axis=2) > PLAIN
    return [(np.where(mask, 4.0, -4.0), 0.85) for mask in (differs, np.asarray(ndimage.binary_fill_holes(differs)))]


def _flaws(
    mask: np.ndarray, logits: np.ndarray, trust: float, inside: np.ndarray, person: np.ndarray, share: float
) -> Flaws:
    """`share` is how much of the photo the grid covers."""
    largest = np.bincount(np.asarray(label(mask), int)[mask]).max() / mask.sum()
    sure = (logits[mask] > 1).sum() / np.logical_and(ndimage.binary_dilation(mask, iterations=3), logits > -1).sum()
    rim = np.logical_xor(mask, ndimage.binary_erosion(mask))
    near_frame = sum(edge.any(axis=0).sum() for edge in (mask[:2], mask[-2:], mask.T[:2], mask.T[-2:]))
    return Flaws(
        person=float(person[mask].mean()),
        cropped=min(1, 2.5 * near_frame / rim.sum()),
        small=max(0, 1 - np.sqrt(share * mask.mean() / 0.15)),
        ragged=float(1 - trust * sure * largest),
        astray=float(1 - inside[mask].sum() / np.maximum(inside, mask).sum()),
    )


def _masked(photo: Image.Image, logits: np.ndarray) -> Image.Image | None:
    field = ndimage.gaussian_filter(_resized(logits.clip(-4, 4), (photo.height, photo.width)), max(photo.size) / 350)
    if not (mask := _main_pieces(field > 0)).any():
        return None
    masked = photo.copy()
    masked.putalpha(Image.fromarray(ndimage.gaussian_filter(255 * mask.astype(np.uint8), 0.6)))
    return cut_out(masked)


def _main_pieces(mask: np.ndarray) -> np.ndarray:
    """Return the mask without its specks and pinholes."""
    pieces = np.asarray(label(mask), int)
    sizes = np.bincount(pieces.ravel(), mask.ravel())
    mask = mask & (sizes >= 0.15 * sizes.max())[pieces]
    holes = np.asarray(label(ndimage.binary_fill_holes(mask) & ~mask, connectivity=1), int)
    return mask | ((holes > 0) & (np.bincount(holes.ravel()) < 0.01 * mask.sum())[holes])


def _resized(values: np.ndarray, shape: tuple[int, ...], window: np.ndarray = WHOLE) -> np.ndarray:
    plane = Image.fromarray(values.astype(np.float32))
    box = tuple((window * np.tile(plane.size, 2)).tolist())
    return np.asarray(plane.resize((shape[1], shape[0]), Image.Resampling.BILINEAR, box))
