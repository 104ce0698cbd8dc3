"""The features of pictures in each target space. Torch runs in a `JobProcess`, never in the caller's process."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...base.errors import InputError
from ...base.process import JobProcess
from ...retrieval.encoder import CPU_BATCH
from ..answer import OnProgress
from . import jobs
from .agreement import SMALLEST_DEVIATION, Agreement, agreement_of
from .spec import Dino, Resnet, Sew, Target

Job = Callable[[np.ndarray], list[np.ndarray]]
Run = Callable[[str, Job], list[np.ndarray]]


@dataclass(frozen=True)
class Embedded:
    features: np.ndarray
    """float32 (n_pictures, width), at the network's own scale."""
    agreement: Agreement | None = None
    """A spiking conversion's, with its original."""
    reading: str | None = None
    """A sentence for the report: what was read from a user's checkpoint, and what had to be assumed."""


def embed_targets(targets: Sequence[Target], crops: np.ndarray, on_progress: OnProgress) -> list[Embedded]:
    """Embed `pictures.crop` results, uint8 (n_pictures, 224, 224, 3). `on_progress` gets a label, done and total."""
    if len(crops) == 0 or (crops == crops[0]).all():
        raise InputError("There are fewer than two different pictures. Give a picture for each thing that was shown.")
    found: dict[Target, Embedded] = {}
    with JobProcess() as process:
        run = partial(_run, process, crops, on_progress)
        # Checkpoints come first, so that a wrong one is refused before the long work.
        readings = {one: process.submit(jobs.sew_reading, one).result() for one in targets if isinstance(one, Sew)}
        for target, reading in readings.items():
            features = run(target.title, partial(jobs.sew_features, target))[0]
            found[target] = _varying(target, Embedded(features, reading=reading))
        for family in (_dinos, _resnets):
            found.update((target, _varying(target, embedded)) for target, embedded in family(targets, run))
    return [found[target] for target in targets]


def _run(process: JobProcess, crops: np.ndarray, on_progress: OnProgress, label: str, job: Job) -> list[np.ndarray]:
    parts = []
    for start in range(0, len(crops), CPU_BATCH):
        on_progress(label, start, len(crops))
        parts.append(process.submit(job, crops[start : start + CPU_BATCH]).result())
    on_progress(label, len(crops), len(crops))
    return [*map(np.concatenate, zip(*parts, strict=True))]


def _dinos(targets: Sequence[Target], run: Run) -> Iterator[tuple[Target, Embedded]]:
    dinos = [target for target in targets if isinstance(target, Dino)]
    for model in dict.fromkeys(target.model for target in dinos):
        group = [target for target in dinos if target.model == model]
        features = run(model, partial(jobs.dino_features, model, [target.block for target in group]))
        yield from zip(group, map(Embedded, features), strict=True)


def _resnets(targets: Sequence[Target], run: Run) -> Iterator[tuple[Target, Embedded]]:
    resnets = [target for target in targets if isinstance(target, Resnet)]
    if not resnets:
        return
    steps = sorted({target.steps for target in resnets if target.steps})
    original, classes, *rest = run("Spiking ResNet-18" if steps else "ResNet-18", partial(jobs.resnet_features, steps))
    by_steps: dict[int | None, Embedded] = {None: Embedded(original)}
    for count, features, spiking_classes in zip(steps, rest[::2], rest[1::2], strict=True):
        by_steps[count] = Embedded(features, agreement_of(count, features, original, spiking_classes == classes))
    yield from ((target, by_steps[target.steps]) for target in resnets)


def _varying(target: Target, embedded: Embedded) -> Embedded:
    if not (np.ptp(embedded.features, axis=0) > SMALLEST_DEVIATION).any():
        cure = f"Check that it was trained as it was read. {embedded.reading}" if embedded.reading else "Leave it out."
        raise InputError(f"{target.name} gives every picture the same features, so there is nothing to decode. {cure}")
    return embedded
