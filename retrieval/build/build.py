"""From a collection of photos to a catalogue: list it, embed it shard by shard, and merge the shards."""

from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...base.files import atomic_write
from ...base.process import JobProcess
from ..catalogue import Catalogue
from ..encoder_spec import EncoderSpec
from .merge import merge, nothing_usable
from .plan import BuildPlan, BuildReport
from .pool import Pool, as_finished
from .shard import embed_shard
from .sources import LAYOUT, Listing, PhotoSource, list_source, survey
from .staging import staging_folder
from .stimuli import Renderer, copied, warnings_about
from .stimulus_table import SUFFIXES, read_stimuli
from .subjects import Selection

OnProgress = Callable[[str, int, int], None]
"""Takes the stage, and how much of it is done out of how much."""


def build(
    photos: Path,
    out: Path,
    encoder: EncoderSpec | None = None,
    selection: Selection = Selection(),  # noqa: B008  (it is immutable)
    extend: Path | None = None,
    pool: Pool | None = None,
    on_progress: OnProgress = lambda stage, done, total: None,
    render: Renderer | None = None,
) -> BuildReport:
    """Write a catalogue to `out`, which appears whole or not at all. After a kill, the same call goes on.

    `extend` is a catalogue whose photos are taken over without being embedded again. `photos` may be a table of
    stimuli, whose GLB files need `render`.
    """
    photos, report = photos.resolve(), BuildReport()
    if not photos.exists():
        raise InputError(f"There is no {photos}. {LAYOUT}")
    earlier = Catalogue.open(extend) if extend else None
    encoder = _encoder_for(earlier, encoder)
    with staging_folder(out) as (folder, scratch):
        try:
            with nullcontext(pool) if pool else JobProcess() as pool:
                if photos.is_file() and photos.suffix.lower() in SUFFIXES:
                    plan = _from_table(photos, folder, selection, report, render, on_progress)
                else:
                    root, sources = survey(photos, report.skipped)
                    plan = BuildPlan(root, _listings(pool, root, sources, on_progress), selection, report)
                if not plan.shards:
                    raise nothing_usable(photos, report)
                parts = _embed(pool, plan, encoder, earlier, scratch, report, on_progress)
        except BrokenProcessPool as error:
            raise InputError(
                "The encoder's process died, perhaps for lack of memory. Free some, and run the same command to go on."
            ) from error
        merge(folder, plan, parts, earlier, encoder, report, lambda *counts: on_progress("Indexing", *counts))
    report.notes += warnings_about(Catalogue.open(out)) if plan.listed else []
    return report


def _from_table(
    table: Path,
    folder: Path,
    selection: Selection,
    report: BuildReport,
    render: Renderer | None,
    on_progress: OnProgress,
) -> BuildPlan:
    if selection.only or selection.without:
        raise InputError("Every row of a table is taken. Delete rows from it, and leave out --only and --without.")
    stimuli, done = read_stimuli(table, report.notes), []
    for stimulus in stimuli:
        on_progress("Reading", len(done), len(stimuli))
        done.append(copied(table, stimulus, folder, render))
    return BuildPlan(folder, (listing for _, listing in done), selection, report, (concept for concept, _ in done))


def _encoder_for(earlier: Catalogue | None, asked: EncoderSpec | None) -> EncoderSpec:
    if earlier is None:
        return asked or EncoderSpec()
    if earlier.manifest.packed_from:
        raise InputError(f"{earlier.path} is a pack. Extend the full catalogue, and pack that again.")
    if asked not in (None, earlier.encoder):
        raise InputError(f"{earlier.path} was built with {earlier.encoder.model}. Leave out --encoder to extend it.")
    return earlier.encoder


def _listings(pool: Pool, root: Path, sources: list[PhotoSource], on_progress: OnProgress) -> Iterator[Listing]:
    """Yield them in the sources' order, so that the catalogue does not depend on which job was quickest."""
    early: dict[int, Listing] = {}
    wanted = 0
    on_progress("Listing", 0, len(sources))
    for number, listing in as_finished(pool, list_source, enumerate((root, source) for source in sources)):
        early[number] = listing
        while wanted in early:
            yield early.pop(wanted)
            wanted += 1
            on_progress("Listing", wanted, len(sources))


def _embed(
    pool: Pool,
    plan: BuildPlan,
    encoder: EncoderSpec,
    earlier: Catalogue | None,
    scratch: Path,
    report: BuildReport,
    on_progress: OnProgress,
) -> list[Path]:
    """Return the file that holds each shard's result."""
    context = f"{encoder!r} {earlier and earlier.identity}"
    parts = [scratch / f"{plan.fingerprint(entries, context)}.npy" for entries in plan.shards]
    missing = [number for number, part in enumerate(parts) if not part.exists()]
    total = sum(map(len, plan.shards))
    done = total - sum(len(plan.shards[number]) for number in missing)
    if done:
        report.notes.append(f"{done} of {total} files were already done by an interrupted build.")
    on_progress("Embedding", done, total)
    tasks = ((number, (plan.shard(plan.shards[number], encoder, earlier and earlier.path),)) for number in missing)
    for number, rows in as_finished(pool, embed_shard, tasks):
        with atomic_write(parts[number]) as file:
            np.save(file, rows, allow_pickle=False)
        done += len(rows)
        on_progress("Embedding", done, total)
    return parts
