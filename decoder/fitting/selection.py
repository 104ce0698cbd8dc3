"""Separate sources in many bands, and keep the bands and the sources whose power follows the concept."""

import numpy as np
from numpy.typing import NDArray

from ..chain import FilterBank, Ridge, Span
from ..data import ConceptSpace
from ..kinds import SourceDecoder
from ..settings import DecoderSettings
from ..threads import side_by_side
from .likelihood import fit_likelihood
from .relevance import ordinary, relevance, ridge_problem
from .sources import separate

USUAL_BAND_HZ = (8, 30)
HEAD_START, CONVINCING = 4.0, 8.0  # log Bayes factors that it takes to leave the usual band, and to add another
MOST_SPANS = 3
USUAL_SOURCES = 15  # beyond this many, a source has to convince alone
SURVEY_STEPS, FINAL_STEPS = 16, 60


class SourceFit:
    """Holds µV² (n_trials, n_bands, n_channels, n_channels), to fit to any subset of them within `basis`
    (n_filters, n_channels). The survey of bands reads no label, and is done once."""

    def __init__(
        self, covariances: NDArray[np.floating], basis: NDArray, space: ConceptSpace, settings: DecoderSettings
    ) -> None:
        self.covariances, self._basis, self._space = covariances, basis, space
        count = covariances.shape[1]
        self._usual = settings.span(USUAL_BAND_HZ) or (0, count)
        strides = {1: 1, 2: 1, 3: 2, 4: 2, 6: 5}
        spans = {(stop - width, stop) for width, stride in strides.items() for stop in range(count, width - 1, -stride)}
        everything = np.ones(len(covariances), dtype=bool)
        spans = sorted({*spans, self._usual})
        surveyed = side_by_side(lambda span: self._separate(span, everything, SURVEY_STEPS)[1], spans)
        self._survey = dict(zip(spans, surveyed, strict=True))
        self._separated: dict[tuple[Span, bytes], tuple[FilterBank, NDArray]] = {}

    def train(self, rows: NDArray[np.intp], chosen: NDArray[np.bool_]) -> SourceDecoder:
        """Fit to the `chosen` (n_trials,) of the trials. Of their concepts' `rows` (n_trials,) no others are read."""
        chosen = chosen.copy()
        chosen[chosen] = ordinary(np.hstack(list(self._survey.values()))[chosen])
        rows = rows[chosen]
        separated = []
        for span in self._best_spans(rows, chosen):
            key = span, chosen.tobytes()
            if key not in self._separated:
                self._separated[key] = self._separate(span, chosen, FINAL_STEPS)
            separated.append(self._separated[key])
        banks, features = _best_sources(separated, rows)
        ridge = Ridge(np.linalg.lstsq(*ridge_problem(features, rows, self._space.directions[rows]))[0])
        return SourceDecoder(banks, ridge, fit_likelihood(features, rows, ridge, self._space.coordinates))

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
        return spans[:MOST_SPANS]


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
        if (len(kept) < USUAL_SOURCES or found.log_odds[column] > 2) and not echoes[column, kept].any():
            kept.append(column)
    columns = np.sort(kept)
    banks = tuple(
        FilterBank(bank.start, bank.stop, bank.filters[columns[owners[columns] == owner] % size])
        for owner, (bank, _) in enumerate(separated)
        if owner in owners[columns]
    )
    return banks, features[:, columns]
