"""How each kind of decoder is fitted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from ..chain import FilterBank, Ridge, Span, features_of
from ..data import ConceptSpace, Trials
from ..kinds import CombinedDecoder, Decoder, PlainDecoder, SourceDecoder
from ..own.host import HOST, Training
from ..own.kind import OwnDecoder
from ..settings import DecoderSettings
from ..sharing import Sharing
from .gains import fit_gains
from .held_out import Weighing, cross_validate, spread, weigh
from .likelihood import fit_likelihood
from .relevance import ordinary, ridge_problem
from .selection import SourceFit
from .sources import capped, typical, whitener
from .tangents import TangentFit, borrow, fit_space

CLASSIC_BANDS_HZ = {"theta": (4, 8), "alpha": (8, 13), "beta": (13, 30), "gamma": (30, 45)}
PLAIN_LOADING = 0.01
# What each part is expected to weigh before any trial is held out, if there is a signal at all.
SOURCES_WEIGHT, OWN_WEIGHT, BORROWED_WEIGHT = 0.7, 1.0, 0.6
HALFWAY_TRIALS = 10  # with this many a concept, what is fitted to the person is expected to weigh half of that


@dataclass(frozen=True, eq=False)
class Problem:
    """Trials whose days are aligned, the spatial filters allowed (n_filters, n_channels), and each trial's fold."""

    trials: Trials
    basis: NDArray[np.floating]
    folds: NDArray[np.intp]
    space: ConceptSpace
    settings: DecoderSettings
    donors: Sequence[Trials] = ()
    sharing: Sharing | None = None


@dataclass(frozen=True, eq=False)
class FittedDecoder:
    """A decoder of all the trials, and how its parts did on those that they were not fitted to."""

    decoder: Decoder
    weighing: Weighing
    sharpness: float
    sharing: Sharing | None


def fit_default(problem: Problem) -> FittedDecoder:
    """Sources, the person's tangent vectors and any donors', each weighed by the person's held-out trials."""
    trials, space, folds = problem.trials, problem.space, problem.folds
    rows = space.rows(trials.concepts)
    anchors, everything = np.unique(rows), np.ones(len(rows), dtype=bool)
    sources = SourceFit(trials.covariances, problem.basis, space, problem.settings)
    tangent_space, vectors = fit_space(trials.covariances, trials.days, problem.basis, problem.settings)
    tangents = TangentFit(vectors, len(tangent_space.spans))

    def by_sources(chosen: NDArray[np.bool_]) -> NDArray[np.floating]:
        decoder = sources.train(rows, chosen)
        return decoder.scores(features_of(decoder.banks, trials.covariances[~chosen]))[:, anchors]

    def by_tangents(chosen: NDArray[np.bool_]) -> NDArray[np.floating]:
        ridge = tangents.train(rows, chosen, space)
        return ridge.readouts(vectors[~chosen]) @ ridge.blends[anchors].T

    ridges, readouts = [tangents.train(rows, everything, space)], [cross_validate(by_tangents, rows, folds)]
    if borrowed := borrow(problem.donors, trials.channels, tangent_space, anchors, space):
        ridges.append(borrowed)
        readouts.append(borrowed.readouts(vectors))
    parts = [cross_validate(by_sources, rows, folds, at_once=True), *(each / spread(each) for each in readouts)]
    usual = (SOURCES_WEIGHT * _maturity(rows), OWN_WEIGHT * _maturity(rows), BORROWED_WEIGHT)
    weighing = weigh(parts, usual[: len(parts)], rows, folds)
    scaled = tuple(ridge.scaled(1 / spread(each)) for ridge, each in zip(ridges, readouts, strict=True))
    # A weak signal's readout improves with the root of the number of trials, and each fold was fitted to fewer.
    count, weights = max(len(np.unique(folds)), 2), weighing.weights.copy()
    weights[:2] *= np.sqrt(count / (count - 1))
    decoder = CombinedDecoder(sources.train(rows, everything), tangent_space, scaled, weights)
    powers = features_of(decoder.sources.banks, trials.covariances)

    def by_other_anchors(chosen: NDArray[np.bool_], few: ConceptSpace, places: NDArray[np.intp]) -> NDArray:
        used = chosen & ordinary(powers)
        ridge = Ridge(np.linalg.lstsq(*ridge_problem(powers[used], places[used], few.directions[places[used]]))[0])
        likelihood = fit_likelihood(powers[used], places[used], ridge, few.coordinates)
        own = tangents.train(places, chosen, few).scaled(1 / spread(readouts[0]))
        others = replace(decoder, sources=SourceDecoder((), ridge, likelihood), ridges=(own,))
        features = np.hstack([powers, vectors])[~chosen]
        return weighing.signal * replace(others, weights=weights[:2]).scores(features)

    sharing = problem.sharing and fit_gains(problem.sharing, by_other_anchors, rows, space)
    return FittedDecoder(decoder, weighing, weighing.signal, sharing)


def fit_plain(problem: Problem) -> FittedDecoder:
    """The published baseline: four bands, tangent space, RidgeCV to the CLS vector, cosine. It reads no donor."""
    from sklearn.linear_model import RidgeCV

    covariances, space = problem.trials.covariances, problem.space
    rows = space.rows(problem.trials.concepts)
    spans = [span for band in CLASSIC_BANDS_HZ.values() if (span := problem.settings.span(band))]

    def train(chosen: NDArray[np.bool_]) -> PlainDecoder:
        used = covariances[chosen]
        banks = tuple(_tangent_bank(span, used, problem.basis) for span in spans or [(0, used.shape[1])])
        targets = space.directions[rows[chosen]].astype(np.float64)
        ridge = RidgeCV(np.logspace(-1, 4, 6)).fit(features_of(banks, used), targets)
        weights = np.vstack([np.asarray(ridge.coef_).T, np.asarray(ridge.intercept_)])
        return PlainDecoder(banks, Ridge(weights), space.directions, np.unique(rows[chosen]))

    def by_cosine(chosen: NDArray[np.bool_]) -> NDArray[np.floating]:
        decoder = train(chosen)
        return decoder.scores(features_of(decoder.banks, covariances[~chosen]))[:, np.unique(rows)]

    cosines = cross_validate(by_cosine, rows, problem.folds)
    weighing = weigh([cosines], [OWN_WEIGHT * _maturity(rows) / spread(cosines)], rows, problem.folds)
    sharpness = weighing.signal * float(weighing.weights[0])
    return FittedDecoder(train(np.ones(len(rows), dtype=bool)), weighing, sharpness, problem.sharing)


def fit_own(problem: Problem) -> FittedDecoder:
    """A lab's classifier, on the samples of the usable channels. Its confidence is fitted as any other's is."""
    trials, space, settings = problem.trials, problem.space, problem.settings
    if trials.samples_uv is None:
        raise InputError(f"The decoder {settings.recipe} reads samples. Use its classifier itself on your epochs.")
    rows, kept = space.rows(trials.concepts), np.flatnonzero(problem.basis.any(axis=0))
    anchors, samples_uv = np.unique(rows), trials.samples_uv[:, kept]
    channels = tuple(trials.channels[row] for row in kept)

    def training(chosen: NDArray[np.bool_]) -> Training:
        labels = np.unique(rows[chosen], return_inverse=True)[1]
        return Training(settings.recipe, channels, trials.rate_hz, samples_uv[chosen], labels, settings.seed)

    def by_classifier(chosen: NDArray[np.bool_]) -> NDArray[np.floating]:
        found = HOST.log_probabilities(training(chosen), samples_uv[~chosen])
        scores = np.tile(found.min(axis=1, keepdims=True), len(anchors))  # for a concept that it was not fitted to
        scores[:, np.isin(anchors, rows[chosen])] = found
        return scores - scores.mean(axis=1, keepdims=True)

    scores = cross_validate(by_classifier, rows, problem.folds)
    weighing = weigh([scores], [OWN_WEIGHT * _maturity(rows) / spread(scores)], rows, problem.folds)
    decoder = OwnDecoder(training(np.ones(len(rows), bool)), kept, anchors, len(space.ids), space.directions[anchors])
    return FittedDecoder(decoder, weighing, weighing.signal * float(weighing.weights[0]), problem.sharing)


def _maturity(rows: NDArray[np.intp]) -> float:
    return len(rows) / (len(rows) + HALFWAY_TRIALS * len(np.unique(rows)))


def _tangent_bank(span: Span, covariances: NDArray[np.floating], basis: NDArray[np.floating]) -> FilterBank:
    from pyriemann.geometry.base import invsqrtm
    from pyriemann.geometry.mean import mean_logeuclid

    summed = covariances[:, slice(*span)].sum(axis=1, dtype=np.float64)
    white, power = whitener(typical(summed), basis)
    loading = PLAIN_LOADING * power * white @ white.T
    # Once whitened, the log-Euclidean mean is close to the Riemannian one, and needs no iteration.
    centring = invsqrtm(mean_logeuclid(white @ capped(summed) @ white.T + loading))
    return FilterBank(*span, centring @ white, centring @ loading @ centring)


RECIPES: dict[str, Callable[[Problem], FittedDecoder]] = {"default": fit_default, "plain": fit_plain, "own": fit_own}
