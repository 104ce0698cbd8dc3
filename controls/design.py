"""What the order of the trials allows: which labels may be swapped, and what is held out. No EEG is read here."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import log

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln

from .scores import PERMUTATIONS, Floats, Ints, Mask, codes, p_value, shuffles

FOLDS = 5
STRETCH = 24
FEWEST_A_CONCEPT = 4
FEWEST_TRIALS = 20
FEWEST_ARRANGEMENTS = 200
STREAK_P, TIE_P = 0.01, 0.001


@dataclass(frozen=True, eq=False)
class Design:
    """Each array has a number for each trial.

    An episode is a trial or, where concepts come in streaks, a whole streak. A stretch is a part of one recording in
    which the mix of concepts does not change. Labels are swapped only between the episodes of one stretch, so nothing
    that differs between stretches can count as signal.
    """

    rows: Ints
    """Where each trial is among all of its task."""
    labels: Ints
    episodes: Ints
    stretches: Ints
    folds: Ints
    concepts: tuple[str, ...]
    held_out: str
    ties: tuple[str, ...]
    """What the concepts are tied to, in sentences."""

    @cached_property
    def groups(self) -> Ints:
        """Each concept's group, (n_concepts,). Concepts of two groups never meet, so cannot be compared."""
        table = _table(self.labels, self.stretches)
        return connected_components(table @ table.T > 0, directed=False)[1]

    @cached_property
    def rivals(self) -> Mask:
        """Which concepts can be compared, (n_concepts, n_concepts)."""
        return (self.groups[:, None] == self.groups) & ~np.eye(len(self.concepts), dtype=bool)

    @cached_property
    def first_trials(self) -> Ints:
        """Each episode's first trial, (n_episodes,)."""
        return np.unique(self.episodes, return_index=True)[1]

    @cached_property
    def strata(self) -> Ints:
        """Where each label may move, (n_episodes,): within its stretch and its fold, to an episode of like length.

        Across folds, a shuffle would unbalance a design that was balanced, and so score less than it for no reason.
        """
        lengths = np.bincount(self.episodes)
        sizes = np.log2(lengths / np.median(lengths)).round()
        return codes(self.stretches[self.first_trials], self.folds[self.first_trials], sizes)

    @property
    def in_streaks(self) -> bool:
        return len(self.first_trials) < len(self.labels)

    def labellings(self, count: int = PERMUTATIONS, within: Ints | None = None) -> Ints:
        """Return the true labels and `count` shuffles, (1 + count, n_trials). `within` is a class for each concept."""
        labels, strata = self.labels[self.first_trials], self.strata
        return labels[shuffles(strata if within is None else codes(strata, within[labels]), count)][:, self.episodes]

    def select(self, kept: Mask) -> "Design":
        """Return the design of the trials that `kept` (n_trials,) marks."""
        return replace(
            self,
            rows=self.rows[kept],
            labels=codes(self.labels[kept]),
            episodes=codes(self.episodes[kept]),
            stretches=codes(self.stretches[kept]),
            folds=self.folds[kept],
            concepts=tuple(self.concepts[label] for label in np.unique(self.labels[kept])),
        )

    def comparable(self, fewest_trials: int) -> "Design | None":
        """Return the part on which a test is valid and could succeed, or None if there is no such part."""
        design = self
        while True:
            table = _table(design.labels, design.stretches)
            recurs = np.bincount(design.labels[design.first_trials]) >= (2 if self.in_streaks else 1)
            kept = (recurs & (table.sum(axis=1) >= fewest_trials))[design.labels]
            kept &= (np.count_nonzero(table, axis=0) > 1)[design.stretches]
            if kept.sum() < FEWEST_TRIALS:
                return None
            if kept.all():
                return design
            design = design.select(kept)

    def testable(self) -> "Design | None":
        """Return the part that the closed-set test can use: it also needs enough ways to deal the labels."""
        if design := self.comparable(FEWEST_A_CONCEPT):
            table = _table(design.labels[design.first_trials], design.strata)
            ways = gammaln(table.sum(axis=0) + 1).sum() - gammaln(table + 1).sum()
            # Concepts that are dealt alike can trade names without changing any score.
            alike = np.unique(table, axis=0, return_counts=True)[1]
            if ways - gammaln(alike + 1).sum() >= log(FEWEST_ARRANGEMENTS) and len(set(design.folds)) > 1:
                return design
        return None

    def order_is_predictable(self) -> bool:
        """Whether the previous trial's concept says much about this one's."""
        guessed = np.array([_table(row[1:], row[:-1]).max(axis=0).mean() for row in self.labellings(200)])
        return self.in_streaks or bool(guessed[0] > max(guessed[1:].max(), 1.3 * guessed[1:].mean()))


def has_enough_trials(concepts: tuple[str, ...]) -> bool:
    counts = np.unique(concepts, return_counts=True)[1]
    counts = counts[counts >= FEWEST_A_CONCEPT]
    return len(counts) > 1 and counts.sum() >= FEWEST_TRIALS


def design_of(concepts: tuple[str, ...], recordings: Ints, blocks: Ints) -> Design:
    """`recordings` and `blocks` number each trial's, (n_trials,), in the order recorded."""
    names, labels = np.unique(concepts, return_inverse=True)
    segments = _segments(labels, recordings)
    ties, episodes = [], np.arange(len(labels))
    repeats, usual, p = _repetition(labels, segments)
    blocked = p <= STREAK_P and repeats > usual + (1 - usual) / 3
    # A mix that only shifts slowly also makes repeats, so fainter streaks must show against nearby trials.
    if blocked or _repetition(labels, codes(segments, episodes // STRETCH))[2] <= STREAK_P:
        episodes = blocks = np.cumsum(~_repeats(labels, segments)) - 1
    if blocked:
        ties.append(
            f"The design is blocked: a concept comes in streaks of about {len(labels) / (episodes[-1] + 1):.0f} "
            "trials, so slow drift over time also tells the concepts apart."
        )
    lengths = np.bincount(segments[np.unique(episodes, return_index=True)[1]])
    pieces = np.maximum(lengths // max(STRETCH, 2 * len(names)), 1)
    stretches = codes(segments, (_progress(blocks, segments) * pieces[segments]).astype(int))
    if _tied(labels, episodes, recordings):
        ties.append(
            "Concepts are tied to recordings, so whatever differs between recordings also tells the concepts apart."
        )
    elif _tied(labels, episodes, stretches):
        ties.append("Concepts are tied to stretches of time, so slow drift also tells the concepts apart.")
    folds, held_out = codes(recordings) % FOLDS, "recordings"
    if np.median(np.count_nonzero(_table(labels, folds), axis=1)) < 3:
        folds, held_out = (_progress(blocks, segments) * FOLDS).astype(np.intp), "blocks of consecutive trials"
    rows = np.arange(len(labels))
    return Design(rows, labels, episodes, stretches, folds, tuple(names.tolist()), held_out, tuple(ties))


def _table(rows: Ints, columns: Ints) -> Floats:
    shape = rows.max() + 1, columns.max() + 1
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def _repeats(labels: Ints, segments: Ints) -> Mask:
    """Whether each trial has the concept of the one before it, along the last axis."""
    return (np.diff(labels, prepend=-1) == 0) & (np.diff(segments, prepend=-1) == 0)


def _repetition(labels: Ints, segments: Ints) -> tuple[float, float, float]:
    """Return the share of trials that repeat a concept, that share under shuffles, and the p of the difference."""
    shares = _repeats(labels[shuffles(segments)], segments).mean(axis=1)
    return shares[0], shares[1:].mean(), p_value(shares)


def _progress(blocks: Ints, segments: Ints) -> Floats:
    """How far through its segment each trial's block is, from 0 to below 1."""
    numbers = np.cumsum(~_repeats(blocks, segments))
    first = numbers[np.searchsorted(segments, segments)]
    last = numbers[np.searchsorted(segments, segments, side="right") - 1]
    return (numbers - first) / (last - first + 1)


def _tied(labels: Ints, episodes: Ints, places: Ints) -> bool:
    """A permutation test of Pearson's statistic for concept against place."""
    first = np.unique(episodes, return_index=True)[1]
    labels, places = labels[first], codes(places[first])
    expected = np.outer(np.bincount(labels), np.bincount(places))
    values = [(_table(row, places) ** 2 / expected).sum() for row in labels[shuffles(np.zeros_like(labels))]]
    return p_value(np.array(values)) <= TIE_P


def _segments(labels: Ints, recordings: Ints) -> Ints:
    """Number the parts of each recording between changes in its set of concepts. A streak is never split."""
    begins = np.diff(recordings, prepend=-1) != 0
    streaks = np.flatnonzero(~_repeats(labels, recordings))
    pending = np.split(streaks, np.flatnonzero(begins[streaks])[1:])
    while pending:
        part = pending.pop()
        if cut := _change_point(codes(labels[part])):
            begins[part[cut]] = True
            pending += part[:cut], part[cut:]
    return np.cumsum(begins) - 1


def _change_point(labels: Ints) -> int | None:
    """Return the cut whose two sides differ most, if they differ more than in any of 300 shuffles."""
    count, shares = len(labels), np.bincount(labels) / len(labels)
    if count < 8:
        return None
    before = np.arange(1, count)
    # Pearson's statistic at every cut: the k-th trial of a concept adds 2k - 1 to the square of its count.
    ranks = np.concatenate([np.arange(total) for total in np.bincount(labels)])
    dealt = labels[shuffles(np.zeros_like(labels), 300)]
    steps = np.empty(dealt.shape)
    np.put_along_axis(steps, np.argsort(dealt, axis=1, kind="stable"), 2 * ranks + 1, axis=1)
    contrasts = (np.cumsum(steps / shares[dealt], axis=1)[:, :-1] - before**2) / (before * (1 - before / count))
    return int(contrasts[0].argmax()) + 1 if p_value(contrasts.max(axis=1)) < 1.5 / len(dealt) else None
