"""The compressed index of a large catalogue: inverted lists of 4-bit codes, which give a shortlist to rank exactly.

`vectors` are always a catalogue's own, float16 (n_photos, width), mapped from disk and never held whole.
"""

import math
import mmap
import sys
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from ..base.vectors import unit
from .store import IndexSpec

BLOCK = 2**14
K = 10
QUERIES = 300
"""Of each kind. Half choose the settings, and half measure them."""
SHORTEST_LIST = 256
WANTED_RECALL = 0.99
NEAR_BEST = 0.005
PROBES = (8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
SHORTLISTS = (128, 192, 256, 384, 512, 768, 1024)
# Time is counted in codes scanned, so that a build gives the same catalogue on a busy machine as on an idle one.
CODES_PER_RERANK, CODES_PER_LIST = 150, 200
MOST_CODES = 1_500_000
ANCHORS = 10
CENTRES_RANKED = 96
"""How many of the lists' centres a query ranks exactly, at least, once their own codes have shortlisted them."""


class Index:
    """Searches `vectors` (n_photos, width). Threads can share it."""

    def __init__(self, path: Path, spec: IndexSpec, vectors: np.ndarray) -> None:
        with path.open("rb") as file:  # FAISS's own reader cannot open every Windows path
            reader = faiss.PyCallbackIOReader(file.read)  # pyright: ignore[reportAttributeAccessIssue]
            self._index: Any = faiss.read_index(reader)
        if self._index.ntotal != len(vectors):
            raise RuntimeError(f"{path.name} is another catalogue's")
        _probe(self._index, spec.probes)
        self._spec, self._vectors = spec, vectors

    def shortlist(self, query: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return photos (n,) among which the best `k` for `query` (width,) very probably are, and their cosines.

        There may be fewer than `k`.
        """
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)  # one query gains nothing from a second thread, and may wait long for it
        try:
            found = self._index.search(query[None], self._spec.shortlist + 4 * max(0, k - K))[1][0]
            photos = np.sort(found[found >= 0])
            _prefetch(self._vectors, photos)
            rows = widen(self._vectors.take(photos, axis=0))
            return photos, np.einsum("pw,w->p", rows, query)  # BLAS has threads of its own
        finally:
            faiss.omp_set_num_threads(threads)


def _probe(index: faiss.IndexIVF, lists: int) -> None:
    quantizer: Any = faiss.downcast_index(index.quantizer)
    index.nprobe, quantizer.k_factor = lists, max(4, CENTRES_RANKED / lists)


def _prefetch(vectors: np.ndarray, rows: np.ndarray) -> None:
    """Ask the disk for all the rows at once. One page fault after another takes nine times as long.

    Asking takes as long as the search itself, so it is left out where a few rows turn out to be in memory.
    """
    if sys.platform != "win32" and isinstance(mapped := vectors.base, np.memmap):
        import resource

        faults = resource.getrusage(resource.RUSAGE_SELF).ru_majflt
        vectors[rows[:: len(rows) // 4 + 1], 0]  # reads four of them
        if resource.getrusage(resource.RUSAGE_SELF).ru_majflt == faults:
            return
        mapping: Any = mapped.base
        size = vectors.strides[0]
        for start in (mapped.offset + size * rows).tolist():
            mapping.madvise(mmap.MADV_WILLNEED, start - start % mmap.PAGESIZE, size + start % mmap.PAGESIZE)


def widen(vectors: np.ndarray) -> np.ndarray:
    """Return float16 rows (n, width) as float32, four times as fast as numpy does."""
    if sys.platform == "darwin":
        # FAISS's threads can crash beside scikit-learn's OpenMP. The limit holds for the calling thread alone, and all
        # that is not already limited to one begins here.
        faiss.omp_set_num_threads(1)
    return _codec(vectors.shape[1]).decode(np.ascontiguousarray(vectors).view(np.uint8))


@cache
def _codec(width: int) -> faiss.ScalarQuantizer:
    return faiss.ScalarQuantizer(width, faiss.ScalarQuantizer.QT_fp16)


def blocks_of(vectors: np.ndarray) -> Iterator[np.ndarray]:
    """Yield `vectors` (n_photos, width) as float32, some rows at a time."""
    return (widen(vectors[start : start + BLOCK]) for start in range(0, len(vectors), BLOCK))


def exact_best(vectors: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Return each query's true best photos, (n_queries, k), best first."""
    heap = faiss.ResultHeap(len(queries), k, keep_max=True)
    for number, block in enumerate(blocks_of(vectors)):
        scores, found = faiss.knn(queries, block, min(k, len(block)), faiss.METRIC_INNER_PRODUCT)
        heap.add_result(scores, found + number * BLOCK)
    heap.finalize()
    return heap.I


def build_index(path: Path, vectors: np.ndarray, means: np.ndarray, on_rows: Callable[[int], None]) -> IndexSpec:
    """Write the index, and return the cheapest settings that match exact search. `means` is (n_concepts, width)."""
    recipe, index = _trained(vectors, np.random.default_rng(0))
    for block in blocks_of(vectors):
        index.add(block)
        on_rows(index.ntotal)
    with path.open("wb") as file:
        file.write(faiss.serialize_index(index).data)
    return _tuned(recipe, index, vectors, means)


def _tuned(recipe: str, index: faiss.IndexIVF, vectors: np.ndarray, means: np.ndarray) -> IndexSpec:
    random = np.random.default_rng(1)
    photos = random.choice(len(vectors), QUERIES)
    queries = np.concatenate([widen(vectors[photos]), _blends(means, random)])
    best = exact_best(vectors, queries, K + 1)
    # A photo finds itself too easily to count.
    best = np.concatenate([best[:QUERIES, 1:], best[QUERIES:, :K]])
    probes, shortlist = _cheapest(index, queries[::2], best[::2])
    photo, decoder = _recalls(index, queries[1::2], best[1::2], probes)[shortlist]
    return IndexSpec(recipe=recipe, probes=probes, shortlist=shortlist, recall={"photo": photo, "decoder": decoder})


def _trained(vectors: np.ndarray, random: np.random.Generator) -> tuple[str, faiss.IndexIVF]:
    count, width = vectors.shape
    lists = 2 ** round(math.log2(min(4 * math.sqrt(count), count / SHORTEST_LIST)))
    # The centres are compressed as well: finding each photo's list is most of the cost of a build.
    codes = f"PQ{width // math.gcd(width, 4)}x4fs"
    recipe = f"IVF{lists}({codes},RFlat),{codes}r"
    index: Any = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
    sample = widen(vectors[np.sort(random.choice(count, min(count, 32 * lists), replace=False))])
    random.shuffle(sample)
    quantizer: Any = faiss.downcast_index(index.quantizer)
    quantizer.k_factor = 8
    centres: Any = faiss.downcast_index(quantizer.base_index)
    centres.pq.cp.min_points_per_centroid = 1  # or FAISS prints a page of warnings
    clustering = faiss.Clustering(width, lists)
    clustering.niter, clustering.spherical, clustering.min_points_per_centroid = 8, True, 1
    clustering.train(sample, quantizer)
    index.train(sample)
    return recipe, index


def _blends(means: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return queries like a decoder's: blends of its anchors, from even (no signal) to uneven, far from any photo."""
    anchors = unit(means[random.choice(len(means), (QUERIES, ANCHORS))])
    weights = 1 / ANCHORS + random.uniform(0, 0.2, (QUERIES, 1)) * random.standard_normal((QUERIES, ANCHORS))
    return unit(np.einsum("qa,qaw->qw", weights, anchors)).astype(np.float32)


def _cheapest(index: faiss.IndexIVF, queries: np.ndarray, best: np.ndarray) -> tuple[int, int]:
    """Return the cheapest probes and shortlist that reach the wanted recall, or come near the best affordable."""

    def cost(probes: int, shortlist: int) -> float:
        return probes * (CODES_PER_LIST + index.ntotal / index.nlist) + CODES_PER_RERANK * shortlist

    affordable = [pair for pair in product(PROBES, SHORTLISTS) if cost(*pair) <= MOST_CODES]
    affordable = sorted(affordable, key=lambda pair: cost(*pair)) or [(PROBES[0], SHORTLISTS[-1])]
    recalls = {probes: _recalls(index, queries, best, probes) for probes in {probes for probes, _ in affordable}}
    worst = {(probes, shortlist): min(recalls[probes][shortlist]) for probes, shortlist in affordable}
    wanted = min(WANTED_RECALL, max(worst.values()) - NEAR_BEST)
    return next(pair for pair in affordable if worst[pair] >= wanted)


def _recalls(index: faiss.IndexIVF, queries: np.ndarray, best: np.ndarray, probes: int) -> dict[int, list[float]]:
    """Return, by length of shortlist, the recall of the first half of the queries and that of the second."""
    _probe(index, probes)
    matches = index.search(queries, SHORTLISTS[-1])[1][:, :, None] == best[:, None, :]
    return {size: matches[:, :size].any(axis=1).reshape(2, -1).mean(axis=1).tolist() for size in SHORTLISTS}
