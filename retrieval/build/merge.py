"""From finished shards, and perhaps an earlier catalogue, to one catalogue. The vectors are never all in memory."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from .. import store
from ..catalogue import Catalogue
from ..encoder_spec import EncoderSpec
from .finish import Photos, finish
from .plan import BuildPlan, BuildReport
from .shard import HELD
from .sources import LAYOUT

BLOCK_BYTES = 2**30


def merge(
    folder: Path,
    plan: BuildPlan,
    parts: list[Path],
    earlier: Catalogue | None,
    encoder: EncoderSpec,
    report: BuildReport,
    on_indexed: Callable[[int, int], None],
) -> None:
    """`parts` holds the result of each of the plan's shards. An earlier catalogue's photos come first, and all stay."""
    known = {id_: store.Concept(id=id_, name=name, photos=0) for id_, name in plan.names.items()}
    if earlier:
        known |= {each.id: each.away_from(earlier.root) for each in earlier.manifest.concepts}
    known |= plan.listed
    ids = np.array(sorted(known))
    concepts, places, clarity, usable = _gather(plan, parts, ids, report)
    files, held = plan.files, earlier.photo_count if earlier else 0
    if earlier:
        sizes = [concept.photos for concept in earlier.manifest.concepts]
        concepts = np.concatenate([np.repeat(np.searchsorted(ids, earlier.ids), sizes), concepts])
        places = np.concatenate([earlier.contents.places, places])
        places["file"][:held] += len(files)
        clarity = np.concatenate([earlier.contents.clarity, clarity])
        usable = np.concatenate([np.ones(held, bool), usable])
        moved = earlier.root != plan.root
        files = [*files, *(str(earlier.root / file) if moved else file for file in earlier.contents.files)]
    order = _choose(concepts, places["key"], usable, held, plan.selection.per_concept, report)
    if not len(order):
        raise nothing_usable(plan.root, report)
    present, counts = np.unique(concepts[order], return_counts=True)
    report.notes += [f"{known[id_].name} has no usable photo, and is left out." for id_ in np.delete(ids, present)]
    destinations = np.full(len(places), -1)
    destinations[order] = np.arange(len(order))
    spans = np.split(destinations, np.cumsum([held, *map(len, plan.shards)]))
    pieces = [(part, span) for part, span in zip(parts, spans[1:], strict=False) if span.max() >= 0]
    width = earlier.cls.shape[1] if earlier else np.load(pieces[0][0], mmap_mode="r")["cls"].shape[1]
    vectors = store.write_vectors(folder, _blocks(pieces, earlier, spans[0], len(order), width), (len(order), width))
    cls, middle = _sums(pieces, earlier, ids[present], counts, width) / counts[:, None]
    places = places[order]
    used, places["file"] = np.unique(places["file"], return_inverse=True)
    photos = Photos(
        Path() if plan.listed else plan.root, [files[file] for file in used], places, clarity[order], vectors
    )
    listed = [
        known[id_].model_copy(update={"photos": count, "category": plan.categories.get(id_, known[id_].category)})
        for id_, count in zip(ids[present].tolist(), counts.tolist(), strict=True)
    ]
    means = cls.astype(np.float32), middle.astype(np.float32)
    finish(folder, encoder, photos, listed, *means, report.skipped.counts, lambda done: on_indexed(done, len(order)))


def nothing_usable(root: Path, report: BuildReport) -> InputError:
    counts = report.skipped.counts
    reasons = "".join(f"; {count} {reason}" for reason, count in counts.items())
    return InputError(f"{root} has no usable photos ({counts.total()} files skipped{reasons}). {LAYOUT}")


def _gather(plan: BuildPlan, parts: list[Path], ids: np.ndarray, report: BuildReport) -> tuple[np.ndarray, ...]:
    """Return each planned photo's row in `ids`, place and clarity, and whether it is usable."""
    entries = np.concatenate(plan.shards)
    places = np.zeros(len(entries), store.PLACE)
    places[["file", "offset", "size"]] = entries[["file", "offset", "size"]]
    clarity, usable, start = np.zeros(len(entries), np.uint8), np.zeros(len(entries), bool), 0
    for part in parts:
        rows = np.load(part, mmap_mode="r")
        span, start = slice(start, start + len(rows)), start + len(rows)
        places["key"][span], clarity[span], usable[span] = rows["key"], rows["clarity"], rows["fault"] == b""
        for row in np.flatnonzero(~usable[span]):
            file, offset, *_ = places[span][row].item()
            if (fault := rows["fault"][row].decode()) != HELD:
                report.skipped.add(fault, f"{plan.files[file]} at byte {offset}" if offset else plan.files[file])
    return np.searchsorted(ids, list(plan.names))[entries["label"]], places, clarity, usable


def _choose(
    concepts: np.ndarray, keys: np.ndarray, usable: np.ndarray, held: int, cap: int | None, report: BuildReport
) -> np.ndarray:
    """Return the photos to keep, concept by concept."""
    rows = np.flatnonzero(usable)
    rows = rows[np.lexsort((keys[rows], concepts[rows]))]
    # Copies would make a concept look more alike than it is, and so raise the threshold.
    copies = np.flatnonzero((np.diff(keys[rows]) == 0) & (np.diff(concepts[rows]) == 0)) + 1
    rows = np.sort(np.delete(rows, copies))
    rows = rows[np.argsort(concepts[rows], kind="stable")]
    ranks = np.arange(len(rows)) - np.searchsorted(concepts[rows], concepts[rows])
    over = np.flatnonzero((rows >= held) & (ranks >= (cap or len(rows))))
    for reason, dropped in (("a copy of another", copies), ("over the cap", over)):
        report.skipped.add(reason, count=len(dropped))
    return np.delete(rows, over)


def _blocks(
    pieces: list[tuple[Path, np.ndarray]], earlier: Catalogue | None, moves: np.ndarray, count: int, width: int
) -> Iterator[np.ndarray]:
    """Yield the vectors in order. Shuffled shards are read once a block: a cluster's disks hate scattered writes."""
    step = BLOCK_BYTES // (2 * width)
    for start in range(0, count, step):
        block = np.empty((min(step, count - start), width), np.float16)
        for source, destinations in [(earlier, moves), *pieces]:
            if source and len(rows := np.flatnonzero((start <= destinations) & (destinations < start + step))):
                vectors = np.load(source, mmap_mode="r")["cls"] if isinstance(source, Path) else source.contents.vectors
                block[destinations[rows] - start] = vectors[rows]
        yield block


def _sums(
    pieces: list[tuple[Path, np.ndarray]], earlier: Catalogue | None, ids: np.ndarray, counts: np.ndarray, width: int
) -> np.ndarray:
    """Return each concept's sum of CLS vectors and of middle vectors, (2, n_concepts, width)."""
    sums, ends = np.zeros((2, len(ids), width)), np.cumsum(counts)
    if earlier:
        sizes = np.array([[concept.photos] for concept in earlier.manifest.concepts])
        sums[:, np.searchsorted(ids, earlier.ids)] = np.stack([earlier.cls, earlier.middle]) * sizes
    for part, destinations in pieces:
        kept = np.flatnonzero(destinations >= 0)
        kept = kept[np.argsort(destinations[kept])]
        concepts, firsts = np.unique(np.searchsorted(ends, destinations[kept], side="right"), return_index=True)
        rows = np.load(part)[kept]
        sums[:, concepts] += np.add.reduceat(np.stack([rows["cls"], rows["middle"]], dtype=float), firsts, axis=1)
    return sums
