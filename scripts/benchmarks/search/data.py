"""Synthetic catalogues of any size, with the statistics of a real one. They are for timing, and show no real photos.

A concept's direction is part its family's and part its own, so that it has close relatives. A photo is the sum of:

- its concept's direction, with a weight drawn from the real photos' cosines with their own concepts;
- if that weight is low, some other concept, since such a photo mostly shows something else;
- variation along a few axes of its concept's own, and along the main axes that the real concepts share;
- noise.
"""

import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ....base.vectors import unit
from ....retrieval import store
from ....retrieval.build.build import build
from ....retrieval.build.shard import Shard, empty_rows
from ....retrieval.build.sources import ENTRY, Listing, PhotoSource, Skipped, list_source
from ....retrieval.build.subjects import Selection, is_sensitive
from ....retrieval.catalogue import Catalogue
from ....retrieval.language import everyday, wordnet
from ....retrieval.threshold import against_pictures

FAMILY = 8
OWN_AXES, SHARED_AXES, STRAYS = 8, 24, 4
OWN_SHARE = 0.3
"""Of a photo's variation. It is assumed: a few photos a concept cannot show it."""
THINGS = {"n00004258", "n00021939", "n00021265", "n07555863"}  # living thing, artifact and two senses of food


class Population:
    def __init__(self, real: Catalogue, photos: int, concepts: int) -> None:
        self._random = random = np.random.default_rng(0)
        vectors = np.stack([real.vector(photo) for photo in range(real.photo_count)])
        counts = np.array([concept.photos for concept in real.manifest.concepts])
        alike = against_pictures(vectors, counts)[0].mean()
        others = np.repeat(real.cls * counts[:, None], counts, axis=0) - vectors  # each photo's concept, without it
        paired = np.repeat(counts > 1, counts)
        weights = np.sum(vectors[paired] * unit(others[paired]), axis=1).clip(0)
        # The mean of a few photos is noisy, which shrinks every cosine with it.
        self._weights = (weights * np.sqrt(alike) / weights.mean()).clip(0, 0.95)
        self._usual = np.median(self._weights)
        _, spread, axes = np.linalg.svd(vectors - np.repeat(real.cls, counts, axis=0), full_matrices=False)
        above = spread[:SHARED_AXES] ** 2 - spread[SHARED_AXES] ** 2
        self._shared = np.sqrt(above / np.sum(spread**2))[:, None] * axes[:SHARED_AXES]
        self._scale = vectors.std(axis=0) / np.linalg.norm(vectors.std(axis=0))
        kinship = np.median(np.sort(real.cls @ real.cls.T)[:, -2]) / alike
        families = self._noise(concepts // FAMILY + 1)[np.arange(concepts) // FAMILY]
        self.directions = unit(np.sqrt(kinship) * families + np.sqrt(1 - kinship) * self._noise(concepts))
        sizes = random.uniform(0.1, 1.9, concepts)
        self.counts = 1 + random.multinomial(photos - concepts, sizes / sizes.sum())
        self._pool = self._noise(2 * self.counts.max() + 4096)

    def photos(self, concept: int, count: int, random: np.random.Generator) -> np.ndarray:
        """Return new photos of a concept, float32 (count, width)."""
        own = np.random.default_rng((1, concept))
        strays = self.directions[own.choice(len(self.directions), STRAYS)]
        axes = self._noise(OWN_AXES, own) * np.sqrt(OWN_SHARE / OWN_AXES)
        weight = random.choice(self._weights, (count, 1))
        stray = np.sqrt((self._usual**2 - weight**2).clip(0))
        rest = np.sqrt(1 - weight**2 - stray**2)
        varied = rest * random.standard_normal((count, OWN_AXES + SHARED_AXES), np.float32)
        mixture = np.hstack([weight, stray * np.eye(STRAYS)[random.choice(STRAYS, count)], varied], dtype=np.float32)
        photos = mixture @ np.vstack([self.directions[concept], strays, axes, self._shared], dtype=np.float32)
        # Fresh noise would take most of the time. Random signs make noise that was used before independent again.
        noise = self._pool[random.integers(len(self._pool) - count) :][:count]
        noise = noise * random.choice(np.array([-1, 1], np.float32), noise.shape[1])
        noise *= (rest * np.sqrt(1 - OWN_SHARE - np.sum(self._shared**2))).astype(np.float32)
        photos += noise
        photos /= np.sqrt(np.einsum("pw,pw->p", photos, photos))[:, None]
        return photos

    def _noise(self, count: int, random: np.random.Generator | None = None) -> np.ndarray:
        return (random or self._random).standard_normal((count, len(self._scale)), np.float32) * self._scale


class _Imaginary:
    """A build's pool whose jobs read no file: a folder holds as many photos as the population gives its concept."""

    def __init__(self, population: Population, ids: list[str]) -> None:
        self._population, self._random = population, np.random.default_rng(2)
        self._rows = {id_: row for row, id_ in enumerate(ids)}

    def submit(self, job: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(self._list(arguments[1]) if job is list_source else self._embed(*arguments))
        return future

    def _list(self, source: PhotoSource) -> Listing:
        entries = np.zeros(self._population.counts[self._rows[source.label]], ENTRY)
        entries["file"] = np.arange(len(entries))
        files = [f"{source.path}/{source.label}_{number}.JPEG" for number in range(len(entries))]
        return Listing([source.label], files, entries, Skipped())

    def _embed(self, shard: Shard) -> np.ndarray:
        photos = self._population.photos(self._rows[shard.files[0].partition("/")[0]], len(shard.files), self._random)
        rows = empty_rows(*photos.shape)
        rows["key"] = self._random.integers(2**63, size=len(rows))
        rows["middle"] = rows["cls"] = photos.astype(np.float16)
        return rows


def synthesise(real: Catalogue, population: Population, out: Path) -> None:
    """Run the real build over loose files, which take it the most memory. Only listing and embedding are made up."""
    things = [wnid for wnid in wordnet.wnids() if THINGS & wordnet.ancestors(wnid) and not is_sensitive(wnid)]
    things = np.random.default_rng(2).permutation(things).tolist()
    ids = sorted(list(dict.fromkeys([*everyday.entries(), *things]))[: len(population.counts)])
    with tempfile.TemporaryDirectory() as photos:
        for id_ in ids:
            Path(photos, id_).mkdir()
        build(Path(photos), out, real.encoder, Selection(allow_sensitive=True), pool=_Imaginary(population, ids))


def lend_pictures(real: Catalogue, out: Path) -> None:
    """Give every synthetic photo the file and the key of a real one, so that a session can show it."""
    made, source = store.read(out), real.contents
    borrowed = np.random.default_rng(2).integers(real.photo_count, size=len(made.vectors))
    places = source.places[borrowed]
    lent = {"places": places, "clarity": source.clarity[borrowed], "by_key": np.argsort(places["key"]).astype("<u4")}
    manifest = made.manifest.model_copy(update={"root": str(real.root)})
    store.write(out, replace(made, manifest=manifest, files=source.files, **lent))
