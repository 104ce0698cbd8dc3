"""The two ways to fit a chain. Each does its label-free work once, so that many folds or labellings are cheap."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..chain import Chain, Cosine, FilterBank, Ridge, features_of
from ..data import ConceptSpace
from ..settings import DecoderSettings
from .likelihood import fit_likelihood
from .relevance import ordinary, relevance, ridge_problem
from .sources import capped, separate, typical, whitener

Span = tuple[int, int]
CLASSIC_BANDS_HZ = {"theta": (4, 8), "alpha": (8, 13), "beta": (13, 30), "gamma": (30, 45)}
USUAL_BAND_HZ = (8, 30)
HEAD_START, CONVINCING = 4.0, 8.0  # log Bayes factors that it takes to leave the usual band, and to add another
MOST_RHYTHMS = 3
MOST_FEATURES = 15  # with the offset, a rank-16 adapter can then reach any map
SURVEY_STEPS, FINAL_STEPS = 16, 60
PLAIN_LOADING = 0.01


class Recipe(Protocol):
    """Holds `covariances` (n_trials, n_bands, n_channels, n_channels), to fit to any subset of them."""

    covariances: NDArray[np.floating]
    sharpest: float
    """The most that held-out trials may multiply its scores by."""

    def train(self, rows: NDArray[np.intp], chosen: NDArray[np.bool_]) -> Chain:
        """Fit to the `chosen` trials. `rows` holds every trial's concept, and only the chosen ones' is read."""
        ...


def recipe_for(
    covariances: NDArray[np.floating], basis: NDArray, space: ConceptSpace, settings: DecoderSettings
) -> Recipe:
    return (Plain if settings.recipe == "plain" else SourceRecipe)(covariances, basis, space, settings)


def span_of(band_hz: tuple[float, float], settings: DecoderSettings) -> Span | None:
    """Return the range of stored bands whose centres lie in a band."""
    start, stop = np.searchsorted(np.mean(settings.bands_hz, axis=1), band_hz).tolist()
    return (start, stop) if start < stop else None


class SourceRecipe:
    """Separate sources in many bands, and keep the bands and the sources whose power follows the concept."""

    sharpest = 1.2

    def __init__(
        self, covariances: NDArray[np.floating], basis: NDArray, space: ConceptSpace, settings: DecoderSettings
    ) -> None:
        self.covariances, self._basis, self._space = covariances, basis, space
        count = covariances.shape[1]
        self._usual = span_of(USUAL_BAND_HZ, settings) or (0, count)
        strides = {1: 1, 2: 1, 3: 2, 4: 2, 6: 5}
        spans = {(stop - width, stop) for width, stride in strides.items() for stop in range(count, width - 1, -stride)}
        everything = np.ones(len(covariances), dtype=bool)
        self._survey = {
            span: self._separate(span, everything, SURVEY_STEPS)[1] for span in sorted({*spans, self._usual})
        }
        self._separated: dict[tuple[Span, bytes], tuple[FilterBank, NDArray]] = {}

    def train(self, rows: NDArray[np.intp], chosen: NDArray[np.bool_]) -> Chain:
        chosen = chosen.copy()
        chosen[chosen] = ordinary(np.hstack(list(self._survey.values()))[chosen])
        rows = rows[chosen]
        separated = []
        for span in self._best_spans(rows, chosen):
            key = span, chosen.tobytes()
            if key not in self._separated:
                self._separated[key] = self._separate(span, chosen, FINAL_STEPS)
            separated.append(self._separated[key])
        rhythms, features = _best_sources(separated, rows)
        ridge = Ridge(np.linalg.lstsq(*ridge_problem(features, rows, self._space.directions[rows]))[0])
        return Chain(rhythms, ridge, fit_likelihood(features, rows, ridge, self._space.coordinates))

    def _separate(self, span: Span, chosen: NDArray[np.bool_], steps: int) -> tuple[FilterBank, NDArray]:
        summed = self.covariances[:, slice(*span)].sum(axis=1)[chosen]
        filters = separate(summed, self._basis, steps)
        return FilterBank(*span, filters), FilterBank(0, 1, filters).features(summed[:, None])

    def _best_spans(self, rows: NDArray[np.intp], chosen: NDArray[np.bool_]) -> list[Span]:
        """Return the span with the most evidence, then any convincing ones that do not touch a better one."""
        features = np.hstack(list(self._survey.values()))[chosen]
        totals = relevance(features, rows).evidence.reshape(len(self._survey), -1).sum(axis=1)
        evidence = dict(zip(self._survey, totals, strict=True))
        best, *others = sorted(evidence, key=lambda span: -evidence[span] - HEAD_START * (span == self._usual))
        spans = [best]
        for start, stop in others:
            if evidence[start, stop] > CONVINCING and all(stop < low or high < start for low, high in spans):
                spans.append((start, stop))
        return spans[:MOST_RHYTHMS]


def _best_sources(
    separated: list[tuple[FilterBank, NDArray]], rows: NDArray[np.intp]
) -> tuple[tuple[FilterBank, ...], NDArray]:
    """Keep the strongest sources with their features, but not a source a second time in a neighbouring band."""
    features = np.hstack([features for _, features in separated])
    size = features.shape[1] // len(separated)
    found = relevance(features, rows)
    noise = found.residuals / np.linalg.norm(found.residuals, axis=0).clip(1e-12)
    owners = np.arange(features.shape[1]) // size
    echoes = (np.abs(noise.T @ noise) > 0.5) & (owners != owners[:, None])
    # Outside the best band a source has to convince alone, since there are so many to choose from.
    order = np.lexsort((-found.strength, owners))
    order = order[(owners[order] == 0) | (found.log_odds[order] > 2)]
    kept: list[int] = []
    for column in sorted(order, key=lambda column: (found.log_odds[column] <= 2, owners[column])):
        if len(kept) < MOST_FEATURES and not echoes[column, kept].any():
            kept.append(column)
    columns = np.sort(kept)
    rhythms = tuple(
        FilterBank(rhythm.start, rhythm.stop, rhythm.filters[columns[owners[columns] == owner] % size])
        for owner, (rhythm, _) in enumerate(separated)
        if owner in owners[columns]
    )
    return rhythms, features[:, columns]


class Plain:
    """The published baseline: four bands, tangent space, RidgeCV to the CLS vector, cosine."""

    sharpest = 30.0

    def __init__(
        self, covariances: NDArray[np.floating], basis: NDArray, space: ConceptSpace, settings: DecoderSettings
    ) -> None:
        self.covariances, self._basis, self._space = covariances, basis, space
        spans = [span_of(band, settings) for band in CLASSIC_BANDS_HZ.values()]
        self._spans = [span for span in spans if span] or [(0, covariances.shape[1])]
        self._tangents: dict[bytes, tuple[tuple[FilterBank, ...], NDArray]] = {}

    def train(self, rows: NDArray[np.intp], chosen: NDArray[np.bool_]) -> Chain:
        from sklearn.linear_model import RidgeCV

        if chosen.tobytes() not in self._tangents:
            covariances = self.covariances[chosen]
            rhythms = tuple(self._tangent_space(span, covariances) for span in self._spans)
            self._tangents[chosen.tobytes()] = rhythms, features_of(rhythms, covariances)
        rhythms, features = self._tangents[chosen.tobytes()]
        ridge = RidgeCV(np.logspace(-1, 4, 6)).fit(features, self._space.directions[rows[chosen]].astype(np.float64))
        weights = np.vstack([np.asarray(ridge.coef_).T, np.asarray(ridge.intercept_)])
        return Chain(rhythms, Ridge(weights), Cosine(self._space.directions, np.unique(rows[chosen])))

    def _tangent_space(self, span: Span, covariances: NDArray[np.floating]) -> FilterBank:
        from pyriemann.geometry.base import invsqrtm
        from pyriemann.geometry.mean import mean_logeuclid

        summed = covariances[:, slice(*span)].sum(axis=1, dtype=np.float64)
        white, power = whitener(typical(summed), self._basis)
        loading = PLAIN_LOADING * power * white @ white.T
        # Once whitened, the log-Euclidean mean is close to the Riemannian one, and needs no iteration.
        centring = invsqrtm(mean_logeuclid(white @ capped(summed) @ white.T + loading))
        return FilterBank(*span, centring @ white, centring @ loading @ centring)
