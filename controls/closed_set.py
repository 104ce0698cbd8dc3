"""Which of the recorded concepts was it? Every trial is classified by a fit to the other folds."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from .classifier import held_out_logits
from .design import Design
from .scores import PERMUTATIONS, Finding, Floats, Ints, Mask, Score, p_value, wilson

BARRED = np.float32(-1e30)


class ClosedSet(Score):
    """`accuracy` weighs every concept the same. `p` tests `evidence`, which uses more than the best guess alone."""

    evidence: float
    """The mean held-out probability of the true concept."""
    trials: int
    concepts: tuple[str, ...]
    confusion: tuple[tuple[int, ...], ...]
    """A row for each true concept."""
    null_evidence: np.ndarray = Field(exclude=True, repr=False)
    probabilities: np.ndarray = Field(exclude=True, repr=False)
    """(n_trials, n_concepts)"""


class Categories(Finding):
    """How often the true concept beats one rival. A split is None where the design has no such rival."""

    within: Score | None
    across: Score | None
    same_category_share: float
    pairwise: float
    category_alone: float | None
    """What `pairwise` would be with this `across`, and chance within categories."""


@dataclass(frozen=True, eq=False)
class Classification:
    features: dict[int, Floats]
    """Every trial's (n_trials, n_bands, n_features), as each fold sees them."""
    design: Design
    count: int = PERMUTATIONS

    def closed_set(self, labellings: Ints | None = None) -> ClosedSet:
        """`labellings` is (1 + n_shuffles, n_trials), the true labels first. The default is the design's."""
        labellings = self.design.labellings(self.count) if labellings is None else labellings
        return scored(held_out_logits(self.features, self.design.folds, labellings), self.design)

    def categories(self, categories: Ints) -> Categories:
        """`categories` is (n_concepts,). The test within them shuffles only within them."""
        same, rivals = categories[:, None] == categories, self.design.rivals
        within, across = self._pairwise(rivals & same, categories), self._pairwise(rivals & ~same, None)
        share = (rivals & same).sum() / rivals.sum()
        return Categories(
            within=within,
            across=across,
            same_category_share=share,
            pairwise=(within.accuracy * share if within else 0) + (across.accuracy * (1 - share) if across else 0),
            category_alone=category_alone(share, across.accuracy) if across else None,
        )

    def _pairwise(self, rivals: Mask, within: Ints | None) -> Score | None:
        if not rivals.any():
            return None
        values, design = [], self.design
        for labels, logits in held_out_logits(self.features, design.folds, design.labellings(self.count, within)):
            beaten = (_of_truth(logits, labels)[:, None] > logits) & rivals[labels].mT
            values += [*_balanced(beaten.sum(axis=1), labels, len(rivals)) * len(rivals) / rivals.sum()]
        return Score.of(np.array(values), wilson(values[0], _independent(design, rivals.sum(axis=1) > 0)), 0.5)


def scored(batches: Iterable[tuple[Ints, Floats]], design: Design) -> ClosedSet:
    """Score labellings (n, n_trials) by their logits (n, n_concepts, n_trials). The very first is the true one."""
    size, choices = len(design.concepts), np.bincount(design.groups)[design.groups]
    barred = np.where(design.groups[:, None] == design.groups[design.labels], 0, BARRED)
    accuracy, evidence, true = [], [], np.empty(0)
    for labels, unbarred in batches:
        logits = unbarred + barred
        odds = np.exp((logits - logits.max(axis=1, keepdims=True)).clip(-50))
        probabilities = odds / odds.sum(axis=1, keepdims=True)
        true = true if len(true) else probabilities[0].T
        evidence += [*_balanced(_of_truth(probabilities, labels), labels, size)]
        accuracy += [*_balanced(logits.argmax(axis=1) == labels, labels, size)]
    confusion = np.zeros((size, size), int)
    np.add.at(confusion, (design.labels, true.argmax(axis=1)), 1)
    return ClosedSet.of(
        np.array(accuracy),
        wilson(accuracy[0], _independent(design, np.ones(size, bool))),
        float(np.mean(1 / choices)),
        p=p_value(np.array(evidence)),
        evidence=evidence[0],
        trials=len(design.labels),
        concepts=design.concepts,
        confusion=confusion.tolist(),
        null_evidence=np.array(evidence[1:]),
        probabilities=true,
    )


def _independent(design: Design, concepts: Mask) -> float:
    """How many independent trials a mean over these concepts is worth."""
    episodes = np.bincount(design.labels[design.first_trials])[concepts]
    return len(episodes) ** 2 / np.sum(1 / episodes)


def category_alone(same_category_share: float, across: float) -> float:
    """Eq. 21: the pairwise accuracy of a decoder that knows the category, and nothing within it."""
    return 0.5 * same_category_share + across * (1 - same_category_share)


def _of_truth(values: Floats, labels: Ints) -> Floats:
    return np.take_along_axis(values, labels[:, None], axis=1)[:, 0]


def _balanced(values: np.ndarray, labels: Ints, size: int) -> Floats:
    """Return the mean over concepts of the mean over their trials, for each row of (n_labellings, n_trials)."""
    cells = labels + size * np.arange(len(labels))[:, None]
    return (values / np.bincount(cells.ravel())[cells]).sum(axis=1) / size
