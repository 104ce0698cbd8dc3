"""Both error rates of the verdict on a painted word, for a catalogue of photos and for the starter.

python -m dreamwalking.scripts.benchmarks.search.threshold PHOTO_CATALOGUE

A threshold is chosen on half of the concepts and measured on the other half, over 20 random halvings. Photos stand in
for a text-to-image model's pictures.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import typer

from ....retrieval.catalogue import STARTER, Catalogue
from ....retrieval.threshold import against_pictures, best_threshold

HALVINGS = 20
Pairs = tuple[np.ndarray, np.ndarray]


def main(photo_catalogue: Path) -> None:
    photos, starter = Catalogue.open(photo_catalogue), Catalogue.open(STARTER)
    groups = [np.stack([photos.vector(photo) for photo in photos.photos_of(concept)]) for concept in photos.ids]

    def take(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.concatenate([groups[row] for row in rows]), np.array([len(groups[row]) for row in rows])

    def with_drawings(rows: np.ndarray) -> Pairs:
        vectors, counts = take(rows)
        same = np.repeat(np.array(photos.ids)[rows], counts)[:, None] == np.array(starter.ids)
        cosines = vectors @ starter.cls.T
        return cosines[same], cosines[~same]

    every = np.arange(len(groups))
    both = np.flatnonzero(np.isin(photos.ids, starter.ids))
    print(f"{len(every)} concepts, {len(both)} of them in the starter")
    print(f"{'hypothesis against truth':<44}threshold  false dissolve  false solid")
    _held_out("photo against another photo", lambda rows: against_pictures(*take(rows)), every)
    _held_out("starter picture against a photo", with_drawings, both)

    drawn = starter.cls @ starter.cls.T
    pairs = np.diag(drawn), drawn[np.triu_indices(len(drawn), 1)]
    _print("starter picture against starter picture", *_rates(starter.same_picture_threshold, pairs))


def _held_out(name: str, pairs_of: Callable[[np.ndarray], Pairs], rows: np.ndarray) -> None:
    results = []
    for seed in range(HALVINGS):
        chosen_on, measured_on = np.array_split(np.random.default_rng(seed).permutation(rows), 2)
        results.append(_rates(best_threshold(*pairs_of(chosen_on)), pairs_of(measured_on)))
    _print(name, *np.mean(results, axis=0))


def _rates(threshold: float, pairs: Pairs) -> tuple[float, float, float]:
    return threshold, float(np.mean(pairs[0] < threshold)), float(np.mean(pairs[1] >= threshold))


def _print(name: str, threshold: float, false_dissolve: float, false_solid: float) -> None:
    print(f"{name:<44}{threshold:>9.3f}{false_dissolve:>16.1%}{false_solid:>13.2%}")


if __name__ == "__main__":
    typer.run(main)
