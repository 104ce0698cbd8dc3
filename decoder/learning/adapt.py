"""Learn from spoken words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from ..chain import Ridge, features_of
from ..data import ConceptSpace, Trials
from ..fitting.fit import aligned
from ..fitting.held_out import log_probabilities, weigh
from ..fitting.likelihood import blends_of, fit_likelihood
from ..fitting.relevance import ordinary, ridge_problem
from ..fitting.tangents import TangentFit, centre_days
from ..kinds import CombinedDecoder, SourceDecoder
from ..model import Model
from ..settings import AdaptationSettings
from ..tangent import MEMORY, Centre
from ..threads import one_thread
from .lora import fit_adapter

LIKELY_SIGNAL = 0.9  # the probability of a signal, from the calibration and the words, that it takes to learn
FOLDS = 3
CONTENDERS = 200  # concepts that an update is tried against, besides those with trials
OVERALL_TOLERANCE = 0.02  # mean log probability of the true concept: the wobble that any one trial brings
ANCHOR_TOLERANCE = 0.1  # the same among the anchors, on calibration trials
RECENT_WORDS = 40
OPEN_MIND = 8  # words' worth of belief that the person picks from the whole catalogue
MOST_REPEATS = 0.75  # so that a new concept can always come first


@dataclass(frozen=True, eq=False)
class Update:
    """`model` is the one to use with this buffer: the adapted one if `accepted`, or else the frozen one."""

    model: Model
    accepted: bool
    reason: str


@one_thread()
def adapt(
    model: Model, calibration: Trials, words: Sequence[Trials], space: ConceptSpace, settings: AdaptationSettings
) -> Update:
    """Return the frozen `model` adapted to its calibration and the words, if that does no harm on held-out trials.

    It is trained afresh from the arguments alone, so leaving a word out undoes it exactly. Give the same objects
    again, and their features are not worked out twice.
    """
    if not settings.enabled:
        return Update(model, False, "Learning is switched off.")
    if model.kind not in LEARNERS:
        return Update(model, False, f"The {model.kind} recipe is a fixed baseline, and does not learn.")
    if model.score.advice in ("no-signal", "confounded"):  # no control sees the words, so they cannot mend that
        return Update(model, False, "The calibration has no signal that can be trusted, so nothing is learnt on it.")
    if not any(word.intact(model.excluded).any() for word in words):
        return Update(model, False, "There are no words to learn from.")
    return LEARNERS[model.kind](model, calibration, words, space, settings)


def _adapt_combined(
    model: Model, calibration: Trials, words: Sequence[Trials], space: ConceptSpace, settings: AdaptationSettings
) -> Update:
    lesson = _Lesson(_memory(model, calibration), words, space, settings)
    rows, spoken = lesson.rows, lesson.spoken
    contenders = np.union1d(rows, np.linspace(0, len(space.ids) - 1, CONTENDERS, dtype=int))
    few, places = space.narrowed(contenders), np.searchsorted(contenders, rows)
    before, after = (lesson.held_out(chosen, few, places) for chosen in (~spoken, np.ones_like(spoken)))
    # No fit has seen the words, so they are fresh evidence of a signal that a short calibration left in doubt.
    seen, labels = np.unique(places, return_inverse=True)
    fresh = log_probabilities(before[spoken][:, seen], labels[spoken]) + np.log(len(seen))
    signal = max(model.sharpness, float(expit(logit(model.sharpness) + fresh.sum())))
    if signal < LIKELY_SIGNAL:
        return Update(
            model, False, "The calibration and the words show no signal yet, so there is nothing to build on."
        )
    if harm := _harm(signal * before, signal * after, places, spoken):
        return Update(model, False, f"Learning from these {spoken.sum()} words {harm}, so it was not kept.")
    adapted = replace(
        model,
        ids=tuple(space.ids),
        decoder=lesson.train(np.ones_like(spoken), space, rows),
        # The sources were chosen on the calibration trials, which flatters them here: they may only lower it.
        sharpness=min(signal, float(weigh([after[:, seen]], [1.0], places, lesson.folds).weights[0])),
        log_prior=_log_prior(rows, spoken, len(space.ids)) if settings.expect_repeats else None,
        sharing=model.sharing and model.sharing.after(rows, len(space.ids)),
    )
    return Update(adapted, True, f"Learnt from {spoken.sum()} of {sum(map(len, words))} words.")


LEARNERS: dict[str, Callable[..., Update]] = {"default": _adapt_combined}


class _Memory:
    """A frozen model's features: of its calibration as it was fitted, and of each word as its day went on."""

    def __init__(self, model: Model, calibration: Trials) -> None:
        model.check(calibration.covariances)
        assert isinstance(model.decoder, CombinedDecoder)
        self.model, self.decoder = model, model.decoder
        trials = calibration.select(calibration.intact(model.excluded))
        trials, space = aligned(trials, {day: model.alignment(day) for day in trials.days}), self.decoder.space
        tangents = centre_days(trials.covariances, trials.days, space.spans, space.basis)[1]
        powers = features_of(self.decoder.sources.banks, trials.covariances)
        self._calibration, self._anchors = np.hstack([powers, tangents], dtype=np.float32), trials.concepts
        self._aligned = {day: Centre(day, MEMORY) for day in model.days}
        self._words: dict[tuple[Trials, int, Centre | None], tuple[NDArray[np.float32], Centre]] = {}

    def recall(self, words: Sequence[Trials]) -> tuple[NDArray[np.float32], list[str], int]:
        """Return the intact trials' features (n_trials, n_features) and concepts, and where the words' start."""
        known, self._words = self._words, {}
        features, concepts, centres = [self._calibration], list(self._anchors), dict(self._aligned)
        for word in words:
            for place in np.flatnonzero(word.intact(self.model.excluded)).tolist():
                day = word.days[place]
                if (key := (word, place, centres.get(day))) not in known:
                    found, centre = self.model.features(word.covariances[place, None], key[2] or Centre(day))
                    known[key] = found.astype(np.float32), centre
                found, centres[day] = self._words[key] = known[key]
                features.append(found)
                concepts.append(word.concepts[place])
        return np.vstack(features), concepts, len(self._anchors)


_memory = lru_cache(maxsize=1)(_Memory)


class _Lesson:
    """The calibration's trials and the words, to train on any subset of them."""

    def __init__(
        self, memory: _Memory, words: Sequence[Trials], space: ConceptSpace, settings: AdaptationSettings
    ) -> None:
        self._frozen, self._settings = memory.decoder, settings
        self._features, concepts, first_word = memory.recall(words)
        self.rows, self.spoken = space.rows(concepts), np.arange(len(concepts)) >= first_word
        powers, tangents = self._frozen.split(self._features)
        self._powers, self._tangents = powers.astype(np.float64), TangentFit(tangents, len(self._frozen.space.spans))
        # Each concept's trials are dealt round the folds, so that a new word moves no earlier trial.
        turns = np.array([np.count_nonzero(self.rows[:place] == row) for place, row in enumerate(self.rows)])
        firsts, labels = np.unique(self.rows, return_index=True, return_inverse=True)[1:]
        starts = np.random.default_rng(settings.seed).permuted(np.tile(range(FOLDS), (len(turns), 1)), axis=1).ravel()
        self.folds = (turns + starts[firsts[labels]]) % FOLDS
        self._anchors = memory.model.anchors

    def train(self, chosen: NDArray[np.bool_], space: ConceptSpace, rows: NDArray[np.intp]) -> CombinedDecoder:
        """Adapt the ridge maps to the `chosen` (n_trials,) of the trials, with these `rows` (n_trials,) of `space`."""
        frozen, usual = self._frozen, chosen & ordinary(self._powers)
        problem = ridge_problem(self._powers[usual], rows[usual], space.directions[rows[usual]])
        if self.spoken[usual].any():
            ridge = fit_adapter(frozen.sources.ridge, *problem, self._settings.rank)
        else:
            ridge = Ridge(np.linalg.lstsq(*problem)[0])
        likelihood = fit_likelihood(self._powers[usual], rows[usual], ridge, space.coordinates)
        own, *borrowed = frozen.ridges
        own = self._tangents.train(rows, chosen, space).scaled(
            float(np.linalg.norm(own.weights)) / len(own.weights) ** 0.5
        )
        borrowed = [replace(each, blends=blends_of(space.rows(self._anchors), space.coordinates)) for each in borrowed]
        return replace(frozen, sources=SourceDecoder(frozen.sources.banks, ridge, likelihood), ridges=(own, *borrowed))

    def held_out(self, chosen: NDArray[np.bool_], space: ConceptSpace, rows: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return scores (n_trials, n_concepts), each trial's after training on the `chosen` of the other folds."""
        scores = np.zeros((len(rows), len(space.ids)))
        for fold in np.unique(self.folds):
            tested = self.folds == fold
            scores[tested] = self.train(chosen & ~tested, space, rows).scores(self._features[tested])
        return scores


def _log_prior(rows: NDArray[np.intp], spoken: NDArray[np.bool_], concepts: int) -> NDArray[np.float64]:
    """Favour all familiar concepts alike, by how often the latest words were already familiar when they were said."""
    familiar, firsts = np.unique(rows, return_index=True)
    repeated = ~np.isin(np.flatnonzero(spoken)[-RECENT_WORDS:], firsts)
    by_chance = len(familiar) / concepts
    share = min((repeated.sum() + OPEN_MIND * by_chance) / (len(repeated) + OPEN_MIND), MOST_REPEATS)
    log_prior = np.zeros(concepts)
    if share > by_chance:
        log_prior[familiar] = np.log(share / (1 - share) * (1 - by_chance) / by_chance)
    return log_prior


def _harm(before: NDArray, after: NDArray, rows: NDArray[np.intp], spoken: NDArray[np.bool_]) -> str | None:
    """Say what got worse between two sets of held-out logits (n_trials, n_concepts), if anything did."""
    anchors, labels = np.unique(rows[~spoken], return_inverse=True)
    was, now = (log_probabilities(logits[~spoken][:, anchors], labels).mean() for logits in (before, after))
    if not now >= was - ANCHOR_TOLERANCE:
        return "made the anchors harder to tell apart"
    change = log_probabilities(after, rows) - log_probabilities(before, rows)
    tolerance = max(OVERALL_TOLERANCE, change.std() / np.sqrt(len(change)))
    return None if change.mean() >= -tolerance else "made held-out trials less likely to be right"
