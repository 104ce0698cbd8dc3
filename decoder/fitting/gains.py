"""Fit how far kinds can be trusted for concepts without trials, by treating each anchor in turn as one of those."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, logsumexp, softmax

from ..data import ConceptSpace
from ..sharing import Sharing

USUAL_GAINS = np.array([2.8, 1.7, 0.6])
SCALES = np.geomspace(0.05, 2, 15)
USUAL_SPREAD = 0.25  # of a person's log scale
UNUSUAL = 0.15  # the share of people who may have any scale, as does one whose EEG does not follow kinds
ANCHOR_WORTH = 1.2  # an anchor's trials all share its own departure from its kind
FEWEST_ANCHORS, MOST_FOLDS, CONTENDERS = 4, 10, 300

ScoreOthers = Callable[[NDArray[np.bool_], ConceptSpace, NDArray[np.intp]], NDArray[np.floating]]


def fit_gains(sharing: Sharing, score_others: ScoreOthers, rows: NDArray[np.intp], space: ConceptSpace) -> Sharing:
    """Return `sharing` at the posterior mean of one scale on the usual gains, for trials of `rows` (n_trials,).

    `score_others` fits to the trials of a mask, given a space and every trial's row in it, and returns the other
    trials' log likelihoods (n_others, n_concepts).
    """
    anchors = np.unique(rows)
    untried = ~np.isin(np.arange(len(space.ids)), anchors)
    if len(anchors) < FEWEST_ANCHORS or not untried.any() or len(np.unique(sharing.groups[1])) < 2:
        return sharing
    contenders = np.union1d(anchors, np.linspace(0, len(space.ids) - 1, CONTENDERS, dtype=int))
    few, places, groups = space.narrowed(contenders), np.searchsorted(contenders, rows), sharing.groups[:, contenders]
    folds, weights = np.searchsorted(anchors, rows) % MOST_FOLDS, ANCHOR_WORTH / np.bincount(rows)[rows]
    fits = np.zeros(len(SCALES))
    for fold in np.unique(folds):
        held = folds == fold
        others = ~np.isin(np.arange(len(contenders)), places[~held])
        logits, right = score_others(~held, few, places), groups[1, others] == groups[1, places[held], None]
        for step, scale in enumerate(SCALES):
            trial = Sharing(sharing.labels, groups, others, scale * USUAL_GAINS)
            shares = log_softmax([trial.shared(each)[others] for each in logits], axis=1)
            fits[step] += weights[held] @ logsumexp(shares, axis=1, b=right)
    prior = (1 - UNUSUAL) * softmax(-0.5 * (np.log(SCALES) / USUAL_SPREAD) ** 2) + UNUSUAL / len(SCALES)
    return replace(sharing, untried=untried, gains=USUAL_GAINS * (softmax(fits + np.log(prior)) @ SCALES))
