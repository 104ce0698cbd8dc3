"""Share the evidence out by kind, among the concepts that have no trials. It needs numpy alone.

Such a concept's likelihood is a guess from how its pictures look. Those guesses err one by one, so a kind as a whole
is surer than their sum says, and the choice within it is less sure.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Sharing:
    """`groups` (2, n_concepts) indexes `labels`: each concept's broad branch, and then its narrow one.

    `gains` (3,) multiply the log likelihood between broad branches, between the narrow ones of each, and within those.
    They apply to the concepts that are `untried` (n_concepts,), whose total is kept.
    """

    labels: tuple[str, ...]
    groups: NDArray[np.int32]
    untried: NDArray[np.bool_]
    gains: NDArray[np.float64]

    @staticmethod
    def of(branches: Sequence[tuple[str, str]], count: int) -> "Sharing":
        """Return one that changes nothing, for `count` concepts, of which the first have these labels."""
        pairs = [*branches, *[("", "")] * (count - len(branches))]
        broad = {label: place for place, label in enumerate(dict.fromkeys(label for label, _ in pairs))}
        narrow = {pair: place for place, pair in enumerate(dict.fromkeys(pairs), start=len(broad))}
        groups = np.array([[broad[pair[0]], narrow[pair]] for pair in pairs], np.int32).T
        return Sharing((*broad, *(label for _, label in narrow)), groups.copy(), np.zeros(count, bool), np.ones(3))

    def shared(self, logits: NDArray[np.floating]) -> NDArray[np.float64]:
        """Return log likelihoods (n_concepts,) in place of these."""
        if not self.untried.any():
            return logits.astype(np.float64)
        broad, narrow = self.groups
        by_broad, by_narrow = self._log_means(logits, broad), self._log_means(logits, narrow)
        within = self.gains[2] * (logits - by_narrow)
        between = self.gains[1] * (by_narrow - by_broad) + within - self._log_means(within, narrow)
        shared = self.gains[0] * by_broad + between - self._log_means(between, broad)
        return np.where(self.untried, shared + _log_sum(logits[self.untried]) - _log_sum(shared[self.untried]), logits)

    def after(self, rows: NDArray[np.intp], count: int) -> "Sharing":
        """Return this for `count` concepts once `rows` (n_trials,) have trials. The more have, the less is guessed."""
        new = count - len(self.untried)
        groups = np.pad(self.groups, ((0, 0), (0, new)), constant_values=len(self.labels))
        untried = np.pad(self.untried, (0, new))
        untried[rows] = False
        trust = np.sqrt(np.count_nonzero(~self.untried) / np.count_nonzero(~untried))
        gains = np.minimum(self.gains, 1 + trust * (self.gains - 1))
        return replace(self, labels=(*self.labels, ""), groups=groups, untried=untried, gains=gains)

    def _log_means(self, logits: NDArray[np.floating], groups: NDArray[np.int32]) -> NDArray[np.float64]:
        totals = np.bincount(groups, np.exp(logits - (top := logits.max())))
        return (top + np.log(totals / np.bincount(groups).clip(1) + 1e-300))[groups]


def _log_sum(logits: NDArray[np.floating]) -> float:
    return (top := logits.max()) + np.log(np.exp(logits - top).sum())
