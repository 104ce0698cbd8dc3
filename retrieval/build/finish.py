"""From vectors on disk to a whole catalogue: its thresholds, its index and its manifest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .. import store
from ..encoder_spec import EncoderSpec
from ..threshold import derive_thresholds

# Up to here an exact search takes a few milliseconds: 52,000 photos with the small encoder.
MOST_EXACT_VALUES = 20_000_000


@dataclass(frozen=True)
class Photos:
    """A row a photo, concept by concept. `vectors` is what `store.write_vectors` returned."""

    root: Path
    files: Sequence[str]
    places: np.ndarray
    clarity: np.ndarray
    vectors: np.ndarray


def finish(
    folder: Path,
    encoder: EncoderSpec,
    photos: Photos,
    concepts: list[store.Concept],
    cls: np.ndarray,
    middle: np.ndarray,
    skipped: dict[str, int],
    on_indexed: Callable[[int], None] = lambda photos: None,
    packed_from: store.CatalogueManifest | None = None,
) -> None:
    """Write the rest of the catalogue whose vectors are in `folder`. `cls` and `middle` are (n_concepts, width)."""
    vectors, index = photos.vectors, "exact"
    if vectors.size > MOST_EXACT_VALUES:
        from ..index import build_index

        index = build_index(folder / store.INDEX, vectors, cls, on_indexed)
    counts = np.array([concept.photos for concept in concepts])
    manifest = store.CatalogueManifest(
        root=str(photos.root),
        identity=store.identity_of(concepts, vectors, cls, middle),
        packed_from=packed_from and (packed_from.packed_from or packed_from.identity),
        encoder=encoder,
        index=index,
        thresholds=packed_from.thresholds if packed_from else derive_thresholds(vectors, counts),
        skipped=skipped,
        concepts=concepts,
    )
    by_key = np.argsort(photos.places["key"], kind="stable").astype("<u4")
    store.write(
        folder, store.Contents(manifest, vectors, cls, middle, photos.places, photos.clarity, by_key, photos.files)
    )
