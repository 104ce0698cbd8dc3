"""From each report's detector scores to pairwise accuracy, ROC and identification.

`present` (1 + n_shuffles, n_reports, n_synsets) says what each report holds: first in truth, and then in each shuffle.
`scores` has the same shape, and rises with the evidence that a synset is present.
"""

from itertools import combinations

import numpy as np
from scipy.stats import rankdata

from ...controls.scores import Finding, Floats, Ints, Mask, Score, wilson
from ...retrieval.language.kinds import NO_CATEGORY

SHORTEST_RUN, RUN = 8, 24
FOLDS = 5
CANDIDATES = (2, 3, 5, 10, 20, 50, 100)
RANDOM_VECTORS = 500
FALSE_RATES = np.linspace(0, 1, 21)


class Pair(Finding):
    one: str
    other: str
    accuracy: float
    shuffled: float


class Pairwise(Finding):
    """Which of two synsets a report holds, where it holds just one. A mean is None where it has no pairs."""

    all: Score | None
    within: Score | None
    across: Score | None
    pairs: tuple[Pair, ...]


class Roc(Finding):
    false_rates: tuple[float, ...]
    true_rates: tuple[float, ...]
    shuffled: tuple[float, ...]


def runs_of(recordings: Ints) -> Ints:
    """Return runs (n_reports,) of consecutive reports: as many as there are folds, or more if they are long.

    A run keeps to one recording, unless that is too short to make one, as where each awakening has its own file.
    """
    length, edges = min(len(recordings) / FOLDS, RUN), [0]
    for edge in np.flatnonzero(np.diff(recordings)) + 1:
        if min(edge - edges[-1], len(recordings) - edge) >= min(length, SHORTEST_RUN):
            edges.append(int(edge))
    parts = np.split(np.arange(len(recordings)), edges[1:])
    runs = [len(run) for part in parts for run in np.array_split(part, max(round(len(part) / length), 1))]
    return np.repeat(np.arange(len(runs)), runs)


def pairwise(scores: Floats, present: Mask, wnids: list[str], categories: list[str], fewest: int) -> Pairwise:
    """A pair needs `fewest` reports of each without the other. Both weigh the same, so chance is a half.

    `scores` and `present` are (1 + n_shuffles, n_reports, n_synsets).
    """
    accuracies: dict[tuple[int, int], Floats] = {}
    for a, b in combinations(range(len(wnids)), 2):
        only_a, only_b = present[..., a] & ~present[..., b], present[..., b] & ~present[..., a]
        if min(only_a[0].sum(), only_b[0].sum()) >= fewest:
            says_a = (1 + np.sign(scores[..., a] - scores[..., b])) / 2
            accuracies[a, b] = (says_a.mean(axis=1, where=only_a) + 1 - says_a.mean(axis=1, where=only_b)) / 2

    def mean(pairs: list[tuple[int, int]]) -> Score | None:
        if not pairs:
            return None
        values = np.mean([accuracies[pair] for pair in pairs], axis=0)
        return Score.of(values, wilson(values[0], present[0][:, np.unique(pairs)].any(axis=1).sum()), 0.5)

    known = [(a, b) for a, b in accuracies if NO_CATEGORY not in (categories[a], categories[b])]
    return Pairwise(
        all=mean(list(accuracies)),
        within=mean([(a, b) for a, b in known if categories[a] == categories[b]]),
        across=mean([(a, b) for a, b in known if categories[a] != categories[b]]),
        pairs=tuple(
            Pair(one=wnids[a], other=wnids[b], accuracy=values[0], shuffled=values[1:].mean())
            for (a, b), values in accuracies.items()
        ),
    )


def areas(scores: Floats, present: Mask) -> Floats:
    """Return the areas under the ROC curves, (1 + n_shuffles, n_synsets)."""
    held, lacked = present.sum(axis=1), (~present).sum(axis=1)
    return (rankdata(scores, axis=1).sum(axis=1, where=present) - held * (held + 1) / 2) / (held * lacked)


def roc(scores: Floats, present: Mask) -> Roc:
    """Both are one synset's, (1 + n_shuffles, n_reports)."""
    lacking = -np.sort(-scores[~present].reshape(len(scores), -1), axis=1)
    bars = np.pad(lacking, ((0, 0), (0, 1)), constant_values=-np.inf)
    bars = bars[:, (FALSE_RATES * lacking.shape[1] + 1e-9).astype(int)]
    rates = (scores[present].reshape(len(scores), -1, 1) > bars[:, None]).mean(axis=1)
    return Roc(false_rates=tuple(FALSE_RATES.round(6)), true_rates=tuple(rates[0]), shuffled=tuple(rates[1:].mean(0)))


def identification(scores: Floats, present: Mask) -> dict[int, Score]:
    """By the number of candidates: how often the true content correlates with the scores better than random ones do.

    A random content has each synset as often as the reports do. One with all of them or none has no correlation.
    `scores` and `present` are (1 + n_shuffles, n_reports, n_synsets).
    """
    drawn = np.random.default_rng(0).random((RANDOM_VECTORS, present.shape[2])) < present[0].mean(axis=0)
    rivals, values = _standard(drawn[_varied(drawn)]), []
    if not (len(rivals) and _varied(present[0]).any()):
        return {}
    sizes = np.array(CANDIDATES)[:, None]
    for each, holds in zip(scores, present, strict=True):
        found = each[_varied(holds)]
        leads = np.vecdot(found, _standard(holds[_varied(holds)]))[:, None] - found @ rivals.T
        beaten, tied = (leads > 1e-9).mean(axis=1), (np.abs(leads) <= 1e-9).mean(axis=1).clip(1e-9)
        # The chance that no rival wins, with a tie settled by lot.
        values.append((((beaten + tied) ** sizes - beaten**sizes) / (sizes * tied)).mean(axis=1))
    count = int(_varied(present[0]).sum())
    return {
        size: Score.of(by_shuffle, wilson(by_shuffle[0], count), 1 / size)
        for size, by_shuffle in zip(CANDIDATES, np.transpose(values).clip(0, 1), strict=True)
    }


def _varied(contents: Mask) -> Mask:
    return contents.max(axis=1) != contents.min(axis=1)


def _standard(contents: Mask) -> Floats:
    """Against these, a product ranks as Pearson's correlation does."""
    return (contents - contents.mean(axis=1, keepdims=True)) / contents.std(axis=1, keepdims=True)
