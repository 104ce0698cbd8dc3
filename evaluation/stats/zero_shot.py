"""Can a map that was fitted without two concepts tell them apart?

The null hypothesis is that the catalogue's geometry says nothing about the EEG. So a shuffle deals the vectors to the
concepts anew and leaves each concept its trials: shuffling trials would only test whether concepts differ at all.
"""

from math import log

import numpy as np
from scipy.special import gammaln

from ...controls.design import FEWEST_ARRANGEMENTS, Design
from ...controls.scores import Z_95, Floats, Ints, Score, shuffles
from .ridge import HeldOutRidge

FEWEST_CONCEPTS = 6
MOST_PAIRS = 1000


class ZeroShot(Score):
    """Leave-pair-out, trial by trial."""

    concepts: int
    pairs: int
    concept_mean: Score
    """The same, for the mean prediction of each concept's trials."""
    leave_one_out: Score
    """Biased: a held-out concept is compared with rivals that the map was fitted to. See its `null_mean`."""


def supports_zero_shot(design: Design) -> bool:
    ways = gammaln(np.bincount(design.groups) + 1).sum()
    return len(design.concepts) >= FEWEST_CONCEPTS and ways >= log(FEWEST_ARRANGEMENTS)


def zero_shot(ridge: HeldOutRidge, design: Design, vectors: Floats) -> ZeroShot:
    """`vectors` is (n_concepts, width), at unit length."""
    pairs = np.argwhere(np.triu(design.rivals))
    pairs = np.random.default_rng(0).permutation(pairs)[:MOST_PAIRS]
    deals, cosines = shuffles(design.groups), vectors @ vectors.T
    by_trial, by_mean = leave_pair_out(ridge, design.labels, pairs, cosines, deals)
    alone = leave_one_out(ridge, design, cosines, deals)
    each = np.arange(len(design.concepts))[:, None]
    return ZeroShot.of(
        by_trial.mean(axis=0),
        _jackknife(by_trial[:, 0], pairs),
        0.5,
        concepts=len(design.concepts),
        pairs=len(pairs),
        concept_mean=Score.of(by_mean.mean(axis=0), _jackknife(by_mean[:, 0], pairs), 0.5),
        leave_one_out=Score.of(alone.mean(axis=0), _jackknife(alone[:, 0], each), 0.5),
    )


def leave_pair_out(ridge: HeldOutRidge, labels: Ints, pairs: Ints, cosines: Floats, deals: Ints) -> Floats:
    """Return the accuracy by trial and by concept mean, (2, n_pairs, n_deals). A pair's concepts weigh the same.

    In a deal (n_concepts,), concept c has the vector `deal[c]`, and `cosines` holds those of all the vectors.
    """
    members = np.eye(len(cosines))[labels]
    scores = np.zeros((2, len(pairs), len(deals)))
    for number, (a, b) in enumerate(pairs):
        held = np.flatnonzero((labels == a) | (labels == b))
        towards_a = cosines[deals[:, [a]], deals] - cosines[deals[:, [b]], deals]
        margins = ridge.blend(held) @ members @ towards_a.T
        for own in (margins[labels[held] == a], -margins[labels[held] == b]):
            scores[0, number] += _wins(own).mean(axis=0) / 2
            scores[1, number] += _wins(own.mean(axis=0)) / 2
    return scores


def leave_one_out(ridge: HeldOutRidge, design: Design, cosines: Floats, deals: Ints) -> Floats:
    """Return the share of its rivals that each held-out concept's mean prediction beats, (n_concepts, n_deals)."""
    members = np.eye(len(cosines))[design.labels]
    blends = members.T @ ridge.blend_by_fold(design.labels) @ members
    scores = np.empty((len(cosines), len(deals)))
    for number, deal in enumerate(deals):
        closeness = blends @ cosines[deal][:, deal]
        scores[:, number] = _wins(closeness.diagonal()[:, None] - closeness).mean(axis=1, where=design.rivals)
    return scores


def _wins(margins: Floats) -> Floats:
    return (np.sign(margins) + 1) / 2


def _jackknife(scores: Floats, concepts: Ints) -> tuple[float, float]:
    """Return a 95% interval for the mean of `scores`, whose rows of `concepts` say which each depends on."""
    without = np.array([scores[(concepts != concept).all(axis=1)].mean() for concept in np.unique(concepts)])
    reach = Z_95 * np.sqrt((len(without) - 1) * without.var())
    return max(scores.mean() - reach, 0.0), min(scores.mean() + reach, 1.0)
