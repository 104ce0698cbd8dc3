"""Does seeing transfer to imagining? A decoder is fitted to either state and tested on both."""

from dataclasses import dataclass, replace

import numpy as np

from ...base.errors import InputError
from ...base.vectors import unit
from ...controls.checks import SIGNAL_P
from ...controls.classifier import logits_across
from ...controls.closed_set import Classification, ClosedSet, scored
from ...controls.design import Design
from ...controls.scores import Z_95, Finding, Floats, Mask, Score
from ...controls.trials import LabelledTrials
from ...evaluation.loading import EvaluationData
from ...retrieval.catalogue import Catalogue
from ..answer import STATES, Answer, OnProgress, design_for, provenance, testable, trials_of
from ..reading import Extractor, Family, FeatureChoice, TrialFeatures
from .gain import Shift, shift_between

DRAWS = 10_000
NEAR_S = 60


class Retention(Finding):
    ratio: float
    low: float
    high: float


class Direction(Finding):
    """One state's decoder. `retention` is None where it does not beat chance in its own state."""

    trained_on: str
    tested_on: str
    within: ClosedSet
    across: ClosedSet
    retention: Retention | None


class Transfer(Answer):
    features: Family
    concepts: tuple[str, ...]
    see_to_imagine: Direction
    imagine_to_see: Direction
    shift: Shift


@dataclass(frozen=True, eq=False)
class _State:
    task: str
    design: Design
    measured: TrialFeatures


def transfer(
    data: EvaluationData, catalogue: Catalogue, reading: FeatureChoice, on_progress: OnProgress = lambda *_: None
) -> Transfer:
    """`reading` must name its family, so that both states are read alike."""
    assert reading.family
    both = trials_of(data, "see", "imagine"), trials_of(data, "imagine", "see")
    designs = _matched(*both)
    measured = [reading.measure(trials).take(design.rows) for trials, design in zip(both, designs, strict=True)]
    pooled, seen = measured[0].joined(measured[1]), len(designs[0].rows)
    see = _State("see", designs[0], pooled.take(np.arange(seen)))
    imagine = _State("imagine", designs[1], pooled.take(seen + np.arange(len(designs[1].rows))))
    on_progress("Fitting", 0, 3)
    see_to_imagine = _direction(see, imagine)
    on_progress("Fitting", 1, 3)
    imagine_to_see = _direction(imagine, see)
    on_progress("Fitting", 2, 3)
    stretches = np.concatenate([see.design.stretches, -1 - imagine.design.stretches])
    features = Extractor.fit(pooled).for_ridge(pooled, stretches)
    concepts, notes = see.design.concepts, [*see.design.ties, *imagine.design.ties]
    if left_out := sum(len(trials.concepts) for trials in both) - len(features):
        notes.append(f"{left_out} trials are left out: their concepts are too rare in one state or the other.")
    if set(concepts) <= set(catalogue.ids):
        vectors = unit(catalogue.cls[[catalogue.ids.index(concept) for concept in concepts]])
    else:
        vectors = np.eye(len(concepts))
        notes.append("The catalogue lacks some of the concepts, so the maps predict the concept, not its CLS vector.")
    viewing, imagery = _apart(both, designs)
    if not imagery.all():
        notes.append("Imagery follows its own picture, so gain only and refit use other trials than the viewing map.")
    shift = shift_between(
        features[:seen][viewing],
        _part(see.design, viewing),
        features[seen:][imagery],
        _part(imagine.design, imagery),
        vectors,
    )
    if shift.favours == "shared-code" and see_to_imagine.across.p > SIGNAL_P:
        shift = shift.model_copy(update={"favours": "undecided"})
    return Transfer(
        **provenance(data, notes),
        features=reading.family,
        concepts=concepts,
        see_to_imagine=see_to_imagine,
        imagine_to_see=imagine_to_see,
        shift=shift,
    )


def retention(across: Score, within: Score) -> Retention | None:
    """Eq. 2: the share of the margin over chance that survives the move. The two scores come from different trials."""
    if within.p > SIGNAL_P or within.low <= within.chance:
        return None
    random = np.random.default_rng(0)
    kept, had = (random.normal(s.accuracy - s.chance, (s.high - s.low) / (2 * Z_95), DRAWS) for s in (across, within))
    low, high = np.percentile(kept / had.clip(1e-3), (2.5, 97.5))
    ratio = (across.accuracy - across.chance) / (within.accuracy - within.chance)
    return Retention(ratio=ratio, low=low, high=high)


def _matched(*both: LabelledTrials) -> list[Design]:
    """Return the two designs, with only the concepts that can be tested in each."""
    designs = [testable(trials, design_for(trials)) for trials in both]
    while designs[0].concepts != designs[1].concepts:
        shared = sorted(set(designs[0].concepts) & set(designs[1].concepts))
        if len(shared) < 2:
            states = " and ".join(STATES[trials.task] for trials in both)
            raise InputError(f"The {states} trials have fewer than two concepts in common. Label both alike.")
        kept = (design.select(np.isin(design.concepts, shared)[design.labels]) for design in designs)
        designs = [testable(trials, design) for trials, design in zip(both, kept, strict=True)]
    return [replace(design, folds=np.unique(design.folds, return_inverse=True)[1]) for design in designs]


def _apart(both: tuple[LabelledTrials, LabelledTrials], designs: list[Design]) -> tuple[Mask, Mask]:
    """Return which viewing and imagery trials to fit maps to.

    If each imagining lies beside its own picture, the two share their noise, and a map of one would seem to explain the
    other. Then the earlier folds supply the viewing and the later ones the imagery.
    """
    seen_s, imagined_s = (1e7 * t.recordings[d.rows] + t.onsets_s[d.rows] for t, d in zip(both, designs, strict=True))
    sides = (np.searchsorted(seen_s, imagined_s)[:, None] - (1, 0)).clip(0, len(seen_s) - 1)
    near = np.abs(seen_s[sides] - imagined_s[:, None]) < NEAR_S
    own = near & (designs[0].labels[sides] == designs[1].labels[:, None])
    viewing, imagery, chance = np.ones(len(seen_s), bool), np.ones(len(imagined_s), bool), 1 / len(designs[0].concepts)
    if own.mean(axis=0).max() > chance + (1 - chance) / 3:
        imagery = designs[1].folds >= max((designs[1].folds.max() + 1) // 2, 1)
        viewing[sides[imagery][own[imagery]]] = False
    return viewing, imagery


def _part(design: Design, kept: Mask) -> Design:
    """Unlike `Design.select`, keep the concepts' numbers."""
    return replace(design.select(kept), labels=design.labels[kept], concepts=design.concepts)


def _direction(source: _State, other: _State) -> Direction:
    """The fits that are tested within the state are tested across too, so both scores rest on as many trials."""
    design, count = source.design, len(source.design.concepts)
    logits, folds = np.empty((count, len(other.design.rows)), np.float32), design.folds.max() + 1
    features: dict[int, Floats] = {}
    for fold in range(folds):
        training, tested = np.flatnonzero(design.folds != fold), other.design.folds % folds == fold
        extractor = Extractor.fit(source.measured.take(training))
        features[fold] = extractor.for_classifier(source.measured, design.stretches)
        if tested.any():
            others = extractor.for_classifier(other.measured, other.design.stretches)[tested]
            logits[:, tested] = logits_across(features[fold][training], design.labels[training], count, others)
    within = Classification(features, design).closed_set()
    across = scored(((labels[None], logits[None]) for labels in other.design.labellings()), other.design)
    return Direction(
        trained_on=source.task, tested_on=other.task, within=within, across=across, retention=retention(across, within)
    )
