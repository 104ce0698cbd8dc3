"""Which image encoder's vectors can best be decoded? Each gets the same trials, folds, decoder and shuffles."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ...base.errors import InputError
from ...controls.checks import CONTROL_P, clock_waves
from ...controls.design import Design
from ...controls.scores import PERMUTATIONS, Finding, Floats, rotations, shuffles
from ...evaluation.loading import EvaluationData
from ...evaluation.stats.vectors import COVERAGE
from ...evaluation.stats.zero_shot import FEWEST_CONCEPTS, supports_zero_shot
from ...retrieval.pictures import crop
from ...retrieval.words import name_of
from ..answer import Answer, OnProgress, design_for, provenance, trials_of
from ..reading import Extractor, Family, FeatureChoice
from ..stimuli import Stimuli, kinship_of
from ..targets.agreement import Agreement
from ..targets.embed import embed_targets
from ..targets.spec import Target
from .measures import FLAT, Measure, Recovery

MOST_CONCEPTS = 2000
MANY_CONCEPTS, FEW_SHUFFLES = 400, 200


class TargetResult(Finding):
    name: str
    title: str
    measures: dict[str, Measure]
    time_alone: Measure
    """Two-way identification from when each concept was shown, with no EEG."""
    confounded: bool
    agreement: Agreement | None


class TargetDifference(Finding):
    target: str
    minus: str
    measures: dict[str, Measure]


class Comparison(Answer):
    task: str
    features: Family
    trials: int
    concepts: int
    candidates: float
    """How many concepts each is ranked among, on average."""
    shuffles: int
    targets: tuple[TargetResult, ...]
    differences: tuple[TargetDifference, ...]


def compare(
    data: EvaluationData,
    stimuli: Stimuli,
    targets: Sequence[Target],
    reading: FeatureChoice,
    task: str | None = None,
    on_progress: OnProgress = lambda *_: None,
) -> Comparison:
    trials = trials_of(data, task)
    if len(set(trials.concepts)) > MOST_CONCEPTS:
        raise InputError(f"There are {len(set(trials.concepts))} concepts. Compare at most {MOST_CONCEPTS} at a time.")
    design = design_for(trials)
    crops = {concept: [crop(picture) for picture in stimuli.pictures(concept)] for concept in design.concepts}
    design, notes = _scorable(design, [concept for concept in crops if not crops[concept]])
    measured = reading.measure(trials).take(design.rows)
    features = Extractor.fit(measured).for_ridge(measured, design.stretches)
    sizes = [len(crops[concept]) for concept in design.concepts]
    embedded = embed_targets(targets, np.stack([each for c in design.concepts for each in crops[c]]), on_progress)

    kinship = kinship_of(design.concepts)
    known = np.isfinite(kinship.diagonal())
    if not known.all():
        notes.append(f"Wu-Palmer similarity leaves out {(~known).sum()} concepts that WordNet lacks.")
    deals = shuffles(design.groups, FEW_SHUFFLES if len(sizes) > MANY_CONCEPTS else PERMUTATIONS)
    if design.order_is_predictable():
        order = np.argsort(np.unique(design.labels, return_index=True)[1])
        deals[:, order] = order[rotations(design.groups[order], len(deals) - 1)]
        notes.append(
            "The concepts come in a fixed order, so shuffles only rotate it, lest drift count as signal. "
            "With few concepts, p cannot then be small."
        )
    eeg = Recovery(_means(features, design.labels), design.rivals, deals, kinship if known.sum() > 1 else None)
    clock = clock_waves(trials, design).reshape(len(features), -1)
    time = Recovery(_means(clock, design.labels), design.rivals, shuffles(design.groups, len(deals) - 1))
    scores, results = {}, []
    for done, (target, each) in enumerate(zip(targets, embedded, strict=True)):
        on_progress("Shuffling", done, len(targets))
        vectors = _means(each.features, np.repeat(np.arange(len(sizes)), sizes))
        if vectors.std(axis=0).max() < FLAT:
            raise InputError(f"{target.name} gives every concept the same vector. Check that the pictures differ.")
        notes += [each.reading] if each.reading else []
        scores[target.name] = eeg.scores(vectors)
        time_alone = time.two_way(vectors).measure("two_way")
        results.append(
            TargetResult(
                name=target.name,
                title=target.title,
                measures={name: values.measure(name) for name, values in scores[target.name].items()},
                time_alone=time_alone,
                confounded=time_alone.p < CONTROL_P,
                agreement=each.agreement,
            )
        )
    differences = (
        TargetDifference(target=b, minus=a, measures={m: (scores[b][m] - scores[a][m]).difference() for m in scores[a]})
        for a, b in combinations(scores, 2)
    )
    return Comparison(
        **provenance(data, [*design.ties, *notes]),
        task=trials.task,
        features=reading.family_for(trials.task),
        trials=len(design.rows),
        concepts=len(sizes),
        candidates=1 + design.rivals.sum(axis=1).mean(),
        shuffles=len(deals) - 1,
        targets=tuple(results),
        differences=tuple(differences),
    )


def _scorable(design: Design, lacking: list[str]) -> tuple[Design, list[str]]:
    """Keep the concepts that have a picture and a rival."""
    named, notes = ", ".join(map(name_of, lacking[:3])), []
    if len(lacking) > (1 - COVERAGE) * len(design.concepts):
        raise InputError(
            f"There is no picture of {len(lacking)} of the {len(design.concepts)} concepts, such as {named}. "
            "Give --pictures a folder with a subfolder for each label, or --catalogue one that holds them."
        )
    if lacking:
        notes.append(f"{len(lacking)} concepts have no picture, and are left out, such as {named}.")
        design = design.select(~np.isin(design.concepts, lacking)[design.labels])
    rivalled = design.rivals.sum(axis=1) > 0
    if rivalled.any() and not rivalled.all():
        notes.append(f"{(~rivalled).sum()} concepts share a recording with no other, and are left out.")
        design = design.select(rivalled[design.labels])
    if not supports_zero_shot(design):
        raise InputError(
            f"Too few of the {len(design.concepts)} concepts can be compared. Record at least {FEWEST_CONCEPTS}, "
            "shuffled within every run."
        )
    return design, notes


def _means(values: Floats, labels: np.ndarray) -> Floats:
    return np.stack([values[labels == label].mean(axis=0, dtype=np.float64) for label in range(labels.max() + 1)])
