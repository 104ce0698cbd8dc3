"""Search at the size of ImageNet-21k, on synthetic vectors, beside exact search and FAISS's usual IVF-PQ.

python -m dreamwalking.scripts.benchmarks.search.speed PHOTO_CATALOGUE WORK_FOLDER

PHOTO_CATALOGUE is built from real photos, several a concept, and supplies the statistics. WORK_FOLDER keeps what is
built, 15 GB in all, so a second run only measures. The largest build needs 22 GB more for its shards.
"""

import math
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import faiss
import numpy as np
import psutil
import typer

from ....base.process import JobProcess
from ....base.vectors import unit
from ....retrieval.catalogue import Catalogue
from ....retrieval.index import K, blocks_of, exact_best, widen
from ..session.rig import own_gb
from .data import Population, lend_pictures, synthesise

SIZES = (140_000, 1_400_000, 14_000_000)
CONCEPTS = 21_000
QUERIES = 500
RECALL = 0.99
ROUNDS = 5
Search = Callable[[np.ndarray], np.ndarray]


def main(
    photo_catalogue: Path,
    work: Path,
    size: Annotated[list[int] | None, typer.Option(help="How many photos. Repeatable.")] = None,
    peer_up_to: Annotated[int, typer.Option(help="IVF-PQ is slow to build: leave it out above this size.")] = SIZES[-1],
    measure: Annotated[bool, typer.Option(help="Without it, only build.")] = True,
) -> None:
    print("Synthetic vectors. Each cell is for photo queries / decoder queries.")
    for count in size or SIZES:
        folder = work / str(count)
        # A process for each step, so that one's memory is not counted in another's.
        steps = [_prepare, *[_build_peer] * (count <= peer_up_to)]
        for step in steps + [_ours, _exact, *[_peer] * (count <= peer_up_to)] * measure:
            with JobProcess() as process:
                for line in process.submit(step, folder, photo_catalogue).result():
                    print(f"{count:>10,}  {line}", flush=True)


def _prepare(folder: Path, photo_catalogue: Path) -> list[str]:
    if (kept := folder.with_suffix(".npz")).exists():
        return []
    real, random, since = Catalogue.open(photo_catalogue), np.random.default_rng(3), time.process_time()
    population = Population(real, int(folder.name), CONCEPTS)
    peak_gb = _peak_gb(lambda: synthesise(real, population, folder))
    spent = time.process_time() - since
    lend_pictures(real, folder)
    catalogue = Catalogue.open(folder)
    photos = [population.photos(concept, 1, random)[0] for concept in random.choice(CONCEPTS, QUERIES)]
    queries = np.array([*photos, *_decoder_outputs(catalogue.cls, random)], np.float32)
    np.savez(kept, queries=queries, best=exact_best(catalogue.contents.vectors, queries, K))
    return [f"synthesised and built in {spent:.0f} s of CPU, with at most {peak_gb:.2f} GB, mapped files aside"]


def _decoder_outputs(means: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Ridge from noisy features to ten anchors, after 120 trials, for 20 simulated people with weak to fair signals."""
    outputs = []
    for strength in np.linspace(0, 1, 20):
        anchors, labels = unit(means[random.choice(len(means), 10, replace=False)]), np.arange(120 + QUERIES // 20) % 10
        features = strength * random.standard_normal((10, 10))[labels] + random.standard_normal((len(labels), 10))
        seen, targets = features[:120], anchors[labels[:120]] - anchors.mean(axis=0)
        weights = np.linalg.solve(seen.T @ seen + 30 * np.eye(10), seen.T @ targets)
        outputs.append(features[120:] @ weights + anchors.mean(axis=0))
    return unit(np.concatenate(outputs))


def _build_peer(folder: Path, _: Path) -> list[str]:
    """The guidelines' least: four times the root of the size in lists, and 30 training vectors a list.

    Finding each photo's list exactly would take hours, so a shortlist of centres is ranked. Queries search them all.
    """
    if (kept := folder.with_suffix(".ivfpq")).exists():
        return []
    vectors, since = Catalogue.open(folder).contents.vectors, time.process_time()
    lists, random = 4 * math.isqrt(len(vectors)), np.random.default_rng(0)
    index: Any = faiss.index_factory(vectors.shape[1], f"IVF{lists}(PQ48x4fs,RFlat),PQ64np", faiss.METRIC_INNER_PRODUCT)
    quantizer: Any = faiss.downcast_index(index.quantizer)
    quantizer.k_factor, index.cp.min_points_per_centroid, index.pq.cp.max_points_per_centroid = 16, 30, 64
    index.train(widen(vectors[np.sort(random.choice(len(vectors), 30 * lists, replace=False))]))
    for block in blocks_of(vectors):
        index.add(block)
    sample = widen(vectors[random.choice(len(vectors), 2000)])
    right = np.mean(quantizer.assign(sample, 1) == quantizer.refine_index.assign(sample, 1))
    index.quantizer, index.own_fields = quantizer.refine_index, False
    faiss.write_index(index, str(kept))
    return [f"IVF{lists},PQ64 built in {time.process_time() - since:.0f} s of CPU; {right:.1%} in their nearest list"]


def _forget(folder: Path) -> None:
    """Drop the vectors from the page cache, so that every first round reads them from the disk."""
    if sys.platform == "linux":
        with (folder / "vectors.npy").open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _ours(folder: Path, _: Path) -> list[str]:
    _forget(folder)
    since = time.perf_counter()
    catalogue = Catalogue.open(folder)
    catalogue.search(catalogue.cls[0], 1)
    opened_s = time.perf_counter() - since
    line = _timed("ours", folder, lambda query: np.array([hit.photo for hit in catalogue.search(query, K)]))
    concepts = np.random.default_rng(0).choice(catalogue.ids, 1000).tolist()
    within = [_ms(catalogue.search, catalogue.cls[0], 1, concept, (0, 1), True) for concept in concepts]
    keys = [_ms(catalogue.photo_with_key, f"{key:016x}") for key in range(0, 2**64, 2**54)]
    return [
        f"{catalogue.manifest.index}",
        f"{line}; opened and searched once in {opened_s:.2f} s",
        f"99th percentile within a concept {np.percentile(within, 99):.2f} ms, by key {np.percentile(keys, 99):.2f} ms",
    ]


def _exact(folder: Path, _: Path) -> list[str]:
    """FAISS's flat scan of the mapped float16 vectors. At full size, float32 would take 21.5 GB."""
    vectors = Catalogue.open(folder).contents.vectors
    scan = faiss.IndexScalarQuantizer(vectors.shape[1], faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT)

    def search(query: np.ndarray) -> None:
        for start in range(0, len(vectors), 2**12):
            scan.reset()
            scan.add_sa_codes(vectors[start : start + 2**12].view(np.uint8))
            scan.search(query[None], K)

    queries = np.load(folder.with_suffix(".npz"))["queries"][:3]
    return [f"exact: {min(_ms(search, query) for query in queries):.0f} ms at best"]


def _peer(folder: Path, _: Path) -> list[str]:
    """With its shortlist ranked by the exact vectors: at the usual settings, and at the quickest with enough recall."""
    vectors, kept = Catalogue.open(folder).contents.vectors, np.load(folder.with_suffix(".npz"))
    index: Any = faiss.read_index(str(folder.with_suffix(".ivfpq")))
    faiss.omp_set_num_threads(1)

    def reranked(lists: int, shortlist: int, query: np.ndarray) -> np.ndarray:
        index.nprobe = lists
        photos = index.search(query[None], shortlist)[1][0]
        return photos[np.argsort(-(widen(vectors[photos]) @ query))[:K]]

    def suffices(settings: tuple[int, int]) -> bool:
        return _recall(partial(reranked, *settings), kept["queries"], kept["best"]).min() >= RECALL

    _forget(folder)
    lines = [_timed("IVF-PQ, 64 lists, 256 re-ranked", folder, partial(reranked, 64, 256))]
    if least := next(filter(suffices, product((4, 8, 16, 24, 32, 48, 64, 128, 256), (64, 128, 256, 512))), None):
        lines += [_timed("IVF-PQ, {} lists, {} re-ranked".format(*least), folder, partial(reranked, *least))]
    return lines


def _recall(search: Search, queries: np.ndarray, best: np.ndarray) -> np.ndarray:
    """Return that of the photo queries, and that of the decoder's."""
    found = np.array([np.isin(right, search(query)) for query, right in zip(queries, best, strict=True)])
    return found.reshape(2, -1).mean(axis=1)


def _timed(name: str, folder: Path, search: Search) -> str:
    kept = np.load(folder.with_suffix(".npz"))
    queries, best = kept["queries"], kept["best"]
    times = np.array([[_ms(search, query) for query in queries] for _ in range(ROUNDS)]).reshape(ROUNDS, 2, -1)
    figures = {
        "recall@10": _recall(search, queries, best),
        "median ms": np.median(times, axis=(0, 2)),
        "99th percentile ms": np.percentile(times[1:], 99, axis=(0, 2)),
        "from a cold disk": np.percentile(times[0], 99, axis=1),
    }
    cells = "; ".join(f"{figure} {photo:.3f} / {decoder:.3f}" for figure, (photo, decoder) in figures.items())
    return f"{name}: {cells}; {own_gb(psutil.Process()):.2f} GB, mapped files aside"


def _peak_gb(call: Callable[[], None]) -> float:
    done, readings = threading.Event(), [own_gb(psutil.Process())]

    def watch() -> None:
        while not done.wait(0.02):
            readings.append(own_gb(psutil.Process()))

    threading.Thread(target=watch, daemon=True).start()
    call()
    done.set()
    return max(readings)


def _ms(call: Callable[..., object], *arguments: object) -> float:
    since = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - since)


if __name__ == "__main__":
    typer.run(main)
