"""How well one ridge recovers the vectors of concepts that it was not fitted to.

A concept is ranked against each rival by a map that was fitted without both, as in `zero_shot`, so no rival is favoured
for having been seen. A shuffle deals the vectors to the concepts anew.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import t as student

from ...base.vectors import unit
from ...controls.scores import Finding, Floats, Ints, Mask, p_value
from ...evaluation.stats.ridge import HeldOutRidge

TOP = (1, 3, 5)
SMALLER_IS_BETTER = ("mse", "normalised_mse")
FLAT = 1e-8
"""A feature that varies less has no correlation."""


class Measure(Finding):
    value: float
    low: float
    high: float
    shuffled: float
    p: float


@dataclass(frozen=True, eq=False)
class Scores:
    """One measure: each concept's with the true vectors, and the mean of those for each deal."""

    by_concept: Floats
    by_deal: Floats

    def __sub__(self, other: "Scores") -> "Scores":
        return Scores(self.by_concept - other.by_concept, self.by_deal - other.by_deal)

    def measure(self, name: str) -> Measure:
        low, high = self._interval()
        lowest, highest = {"correlation": (-1, 1)}.get(name, (0, np.inf if name in SMALLER_IS_BETTER else 1))
        # In units of its own spread, since a raw error may be tiny.
        standard = (self.by_deal - self.by_deal.mean()) / (self.by_deal.std() + 1e-300)
        p = p_value(-standard if name in SMALLER_IS_BETTER else standard)
        return self._with(max(low, lowest), min(high, highest), p)

    def difference(self) -> Measure:
        """The p is two-sided. It is against the shuffled difference, which is not 0 in every design."""
        distance = abs(self.by_deal[0] - self.by_deal[1:].mean()) / (self._error() + 1e-300)
        return self._with(*self._interval(), float(2 * student.sf(distance, len(self.by_concept) - 1)))

    def _with(self, low: float, high: float, p: float) -> Measure:
        return Measure(value=self.by_deal[0], low=low, high=high, shuffled=self.by_deal[1:].mean(), p=p)

    def _interval(self) -> tuple[float, float]:
        reach = student.ppf(0.975, len(self.by_concept) - 1) * self._error()
        return self.by_deal[0] - reach, self.by_deal[0] + reach

    def _error(self) -> float:
        """Concepts share their training data, which the spread between them misses and that of the shuffles shows."""
        return float(max(self.by_concept.std(ddof=1) / np.sqrt(len(self.by_concept)), self.by_deal[1:].std()))


class Recovery:
    """The decoder and its folds, which every target shares."""

    def __init__(self, features: Floats, rivals: Mask, deals: Ints, kinship: Floats | None = None) -> None:
        """`features` has a row a concept. `kinship` is Wu-Palmer's, (n_concepts, n_concepts), with NaN if unknown."""
        ridge, count = HeldOutRidge(features), len(features)
        self._residual, self._rivals, self._deals, self._kinship = ridge.residual, rivals, deals, kinship
        own = ridge.residual.diagonal()
        determinants = np.outer(own, own) - ridge.residual**2 + np.eye(count)
        # With a and b held out, a's error is own_share[a, b] times its residual, less rival_share[a, b] times b's.
        self._own_share, self._rival_share = own / determinants, ridge.residual / determinants

    def margins(self, closeness: Floats) -> Floats:
        """Return by how much a's prediction without a and b is closer to a than to b, (n_concepts, n_concepts).

        `closeness[a, b]` is the product of a's vector with b's unit vector.
        """
        lead = closeness.diagonal()[:, None] - closeness
        residuals = self._residual @ closeness
        residual_lead = residuals.diagonal()[:, None] - residuals
        return lead - self._own_share * residual_lead - self._rival_share * residual_lead.T

    def scores(self, vectors: Floats) -> dict[str, Scores]:
        """`vectors` is (n_concepts, width), at the encoder's own scale."""
        centred = vectors - vectors.mean(axis=0, dtype=np.float64)
        varied = centred[:, centred.std(axis=0) >= FLAT].astype(np.float32)
        return self._dealt(centred, lambda deal: self._fit(varied[deal], vectors.shape[1]))

    def two_way(self, vectors: Floats) -> Scores:
        """Score two-way identification alone, for `vectors` (n_concepts, width)."""
        return self._dealt(vectors - vectors.mean(axis=0, dtype=np.float64), lambda deal: {})["two_way"]

    def _dealt(self, centred: Floats, more: Callable[[Ints], dict[str, Floats]]) -> dict[str, Scores]:
        closeness, true, means = centred @ unit(centred).T, {}, []
        for deal in self._deals:
            values = self._ranking(self.margins(closeness[deal][:, deal]), deal) | more(deal)
            true = true or values
            means.append([each.mean() for each in values.values()])
        return {name: Scores(true[name], by_deal) for name, by_deal in zip(true, np.transpose(means), strict=True)}

    def _ranking(self, margins: Floats, deal: Ints) -> dict[str, Floats]:
        losses = ((1 - np.sign(margins)) / 2).sum(axis=1, where=self._rivals)
        values = {"two_way": 1 - losses / self._rivals.sum(axis=1)}
        values |= {f"top_{k}": (losses <= k - 1).astype(float) for k in TOP}
        if self._kinship is not None:
            best = np.where(self._rivals | np.eye(len(deal), dtype=bool), margins, np.inf).argmin(axis=1)
            known = np.isfinite(self._kinship.diagonal())
            # A guess that WordNet lacks counts as an average one, so that every target is scored on the same concepts.
            usual = np.nanmean(self._kinship[deal][known[deal]], axis=1)
            alike = self._kinship[deal, deal[best]][known[deal]]
            values["wu_palmer"] = np.where(np.isnan(alike), usual, alike)
        return values

    def _fit(self, centred: Floats, width: int) -> dict[str, Floats]:
        """Each concept is left out alone."""
        errors = (self._residual / self._residual.diagonal()[:, None]).astype(np.float32) @ centred
        squared = np.vecdot(errors, errors)
        # The others' mean falls as the held-out value rises. Left in, it would make every correlation negative.
        predicted = centred * (len(centred) / (len(centred) - 1)) - errors
        spreads, predicted_spreads = (each.std(axis=0, dtype=np.float64) for each in (centred, predicted))
        return {
            "correlation": (predicted * centred) @ (1 / (spreads * predicted_spreads + 1e-300)) / len(spreads),
            "mse": squared.astype(float) / width,
            "normalised_mse": squared / np.sum(spreads**2),
        }
