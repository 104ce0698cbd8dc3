"""Fit a model to a person's trials, and score it on blocks that it did not see."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax
from scipy.stats import binomtest
from sklearn.linear_model import RidgeCV

from ..base.errors import InputError
from .data import ConceptSpace, Trials, unit
from .features import Rhythm, features_of
from .likelihood import fit_likelihood
from .model import HeldOut, Model
from .settings import DecoderSettings
from .sources import fit_rhythms, whitener


def fit(
    trials: Trials,
    space: ConceptSpace,
    settings: DecoderSettings,
    *,
    excluded: Collection[str] = (),
    rests: Mapping[str, NDArray[np.floating]] = {},
    day: str | None = None,
) -> Model:
    rows = space.rows(trials.concepts)
    anchors, labels = np.unique(rows, return_inverse=True)
    if len(anchors) < 2 or len(trials) < 2 * len(anchors):
        raise InputError("Calibration needs at least two concepts, with two trials each. Record more trials.")
    lost = {*excluded, *(name for dead in trials.dead for name in dead)}
    mask = np.array([name not in lost for name in trials.channels], dtype=np.float32)
    covariances = trials.covariances * mask * mask[:, None]

    def train(kept: NDArray) -> tuple:
        if settings.recipe == "plain":
            edges = np.unique(np.searchsorted(settings.band_edges_hz, (4, 8, 13, 30, 45)))
            spans = zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True)
            rhythms = tuple(Rhythm(a, b, whitener(covariances[kept, a:b].sum(1).mean(0)), 0.1) for a, b in spans)
        else:
            rhythms = fit_rhythms(covariances[kept], rows[kept])
        features = features_of(rhythms, covariances[kept])
        ridge = RidgeCV(np.logspace(-1, 4, 11)).fit(features, space.directions[rows[kept]].astype(np.float64))
        weights, offset = ridge.coef_.T, np.asarray(ridge.intercept_)
        plain = settings.recipe == "plain"
        return rhythms, weights, offset, None if plain else fit_likelihood(features, weights, offset, rows[kept], space)

    folds = np.unique(trials.blocks, return_inverse=True)[1] % 5
    if not folds.any():
        folds = np.arange(len(trials)) * 5 // len(trials)
    scores = np.zeros((len(trials), len(anchors)))
    for fold in np.unique(folds):
        rhythms, weights, offset, likelihood = train(folds != fold)
        vectors = features_of(rhythms, covariances[folds == fold]) @ weights + offset
        scores[folds == fold] = (likelihood.scores(vectors) if likelihood else unit(vectors) @ space.directions.T)[
            :, anchors
        ]
    test = binomtest(int((scores.argmax(axis=1) == labels).sum()), len(trials), 1 / len(anchors), "greater")
    low, high = binomtest(test.k, test.n).proportion_ci(method="wilson")
    advice = "ready" if test.pvalue < 0.001 else "record-more" if test.pvalue < 0.05 else "no-signal"
    score = HeldOut(test.k / test.n, float(low), float(high), 1 / len(anchors), float(test.pvalue), test.n, advice)
    grid = np.geomspace(0.01, 100, 80)
    fits = [log_softmax(value * scores, axis=1)[np.arange(len(trials)), labels].sum() for value in grid]
    rhythms, weights, offset, likelihood = train(np.ones(len(trials), dtype=bool))
    return Model(
        tuple(trials.channels),
        tuple(name for name in trials.channels if name in lost),
        day or trials.days[-1],
        tuple(space.ids[row] for row in anchors),
        tuple(space.ids),
        score,
        tuple(replace(rhythm, filters=rhythm.filters * mask) for rhythm in rhythms),
        weights,
        offset,
        likelihood,
        None if likelihood else space.directions,
        0.0 if advice == "no-signal" else float(grid[np.argmax(fits)]),
    )
