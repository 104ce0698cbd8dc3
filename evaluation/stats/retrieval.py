"""Search the whole catalogue with held-out predictions, and ask how much the result owes to the EEG.

The map is the published one: ridge to the CLS vector, then cosine. Equation numbers are those of the review that
docs/evaluation.md cites.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from ...controls.design import Design
from ...controls.scores import PERMUTATIONS, Finding, Floats, Ints, Score, p_value, shuffles, wilson
from .ridge import HeldOutRidge

TOP = (1, 5, 10)
MOST_TRIALS = 400
MOST_PRODUCTS = 2e10  # a large catalogue gets fewer shuffles, though never under 200


class MedianRank(Finding):
    rank: float
    low: float
    high: float
    chance: float
    null_mean: float
    p: float


class Retrieval(Finding):
    candidates: int
    top: dict[int, Score]
    median: MedianRank
    ranks: np.ndarray = Field(exclude=True, repr=False)
    shuffled: np.ndarray = Field(exclude=True, repr=False)
    """Each percentile of the ranks under shuffles."""


class Dependence(Finding):
    """Eq. 17 and 18, for the cosine between a prediction and its concept."""

    score: float
    mismatched: float
    """With the prediction from a trial of another concept."""
    dependence: float
    normalised: float | None
    p: float


class Collapse(Finding):
    """Eq. 20, averaged over the folds."""

    r95: float
    kappa: float
    effective_rank_ratio: float
    shows_a_trained_concept: float
    """The share of searches whose best match is a concept that the map was fitted to."""


@dataclass(frozen=True, eq=False)
class CatalogueSearch:
    """`vectors` (n_candidates, width) are the catalogue's at unit length, and `rows` finds the design's among them."""

    ridge: HeldOutRidge
    design: Design
    vectors: Floats
    rows: Ints

    @property
    def targets(self) -> Floats:
        """The design's concepts, (n_concepts, width)."""
        return self.vectors[self.rows]

    def predictions(self) -> Floats:
        """Return (n_trials, width), each trial's from the other folds."""
        return self.ridge.blend_by_fold(self.design.folds) @ self.targets[self.design.labels]

    def seen(self) -> Retrieval:
        """The map knows the concept from other folds. A shuffle swaps labels, as in the closed-set test."""
        trials, members = self._trials(), np.eye(len(self.rows))
        blend, cosines = self.ridge.blend_by_fold(self.design.folds)[trials], self.targets @ self.vectors.T
        labellings = self.design.labellings(self._count())
        ranks = [_ranks(blend @ members[labels] @ cosines, self.rows[labels[trials]]) for labels in labellings]
        return self._summary(np.array(ranks), np.arange(len(trials)))

    def unseen(self) -> Retrieval:
        """The map has no trial of the concept. A shuffle deals the vectors anew, as in the zero-shot test."""
        trials, labels, cosines = self._trials(), self.design.labels, self.targets @ self.vectors.T
        blend = self.ridge.blend_by_fold(labels)[trials] @ np.eye(len(self.rows))[labels]
        deals = shuffles(self.design.groups, self._count())
        ranks = [_ranks(blend @ cosines[deal], self.rows[deal[labels[trials]]]) for deal in deals]
        return self._summary(np.array(ranks), labels[trials])

    def dependence(self, categories: Ints | None = None) -> Dependence | None:
        """Mismatch a trial with those of any other concept or, given categories (n_concepts,), of one in its own."""
        rivals = self.design.rivals & (True if categories is None else categories[:, None] == categories)
        if not (scored := rivals.any(axis=1)).any():
            return None
        trials, members = self._trials(), np.eye(len(self.rows))
        blend, cosines = self.ridge.blend_by_fold(self.design.folds)[trials], self.targets @ self.targets.T
        scores = []
        for labels in self.design.labellings(self._count(), categories):
            weights, own = blend @ members[labels], members[labels[trials]]
            weights /= np.sqrt(np.vecdot(weights @ cosines, weights))[:, None]
            means = own.T @ weights / own.sum(axis=0).clip(1)[:, None]
            closeness = (cosines @ means.T)[scored]  # of a concept, to the predictions from each concept's trials
            matched, mismatched = closeness[:, scored].diagonal(), closeness.mean(axis=1, where=rivals[scored])
            at_random = means[scored] @ (self.targets @ self.vectors.mean(axis=0)) if not scores else 0
            scores.append((matched.mean(), mismatched.mean(), np.mean(at_random)))
        (score, mismatched, chance), drops = scores[0], np.array(scores) @ (1, -1, 0)
        normalised = drops[0] / (score - chance) if score > chance else None
        return Dependence(
            score=score, mismatched=mismatched, dependence=drops[0], normalised=normalised, p=p_value(drops)
        )

    def collapse(self) -> Collapse:
        predictions, targets, folds = self.predictions(), self.targets[self.design.labels], self.design.folds
        ranks, kappas = np.transpose(
            [kept_share(predictions[folds == fold], targets[folds != fold]) for fold in np.unique(folds)]
        )
        shown = (predictions[self._trials()] @ self.vectors.T).argmax(axis=1)
        return Collapse(
            r95=ranks.mean(),
            kappa=kappas.mean(),
            effective_rank_ratio=effective_rank(predictions) / effective_rank(targets),
            shows_a_trained_concept=np.isin(shown, self.rows).mean(),
        )

    def _trials(self) -> Ints:
        return np.sort(np.random.default_rng(0).permutation(len(self.design.labels))[:MOST_TRIALS])

    def _count(self) -> int:
        products = len(self._trials()) * len(self.rows) * (len(self.vectors) + len(self.design.labels))
        return int(np.clip(MOST_PRODUCTS / products, 200, PERMUTATIONS))

    def _summary(self, ranks: Ints, units: Ints) -> Retrieval:
        """`ranks` is (1 + n_shuffles, n_trials). Trials of one unit are not independent."""
        candidates, groups = len(self.vectors), [ranks[0, units == unit] for unit in np.unique(units)]
        shares = {k: (ranks <= k).mean(axis=1) for k in TOP if k < candidates}
        top = {k: Score.of(share, wilson(share[0], len(groups)), k / candidates) for k, share in shares.items()}
        draws = np.random.default_rng(0).integers(len(groups), size=(PERMUTATIONS, len(groups)))
        low, high = np.percentile([np.median(np.concatenate([groups[i] for i in draw])) for draw in draws], (2.5, 97.5))
        medians = np.median(ranks, axis=1)
        median = MedianRank(
            rank=medians[0],
            low=low,
            high=high,
            chance=(candidates + 1) / 2,
            null_mean=medians[1:].mean(),
            p=p_value(-medians),
        )
        shuffled = np.percentile(ranks[1:], np.arange(100) + 0.5, method="nearest")
        return Retrieval(candidates=candidates, top=top, median=median, ranks=ranks[0], shuffled=shuffled)


def kept_share(predictions: Floats, training: Floats) -> tuple[int, float]:
    """Return how many axes hold 95% of `training`, and the predictions' share in them. Both are (n_trials, width)."""
    centre = training.mean(axis=0)
    _, sizes, axes = np.linalg.svd(training - centre, full_matrices=False)
    rank = int(np.searchsorted(np.cumsum(sizes**2), 0.95 * np.sum(sizes**2))) + 1
    spread = np.sum((predictions - centre) ** 2) + 1e-30
    return rank, float(np.sum(((predictions - centre) @ axes[:rank].T) ** 2) / spread)


def effective_rank(vectors: Floats) -> float:
    """Return the participation ratio of the covariance of (n_vectors, width)."""
    covariance = np.cov(vectors.T)
    return float(np.trace(covariance) ** 2 / (np.sum(covariance**2) + 1e-300))


def _ranks(closeness: Floats, truths: Ints) -> Ints:
    return np.count_nonzero(closeness >= closeness[np.arange(len(truths)), truths, None], axis=1)
