"""Learn from spoken words. These are jobs for a job process, since they load torch."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..chain import Chain, Likelihood, Ridge, features_of
from ..data import ConceptSpace, Trials
from ..fitting.held_out import fit_sharpness, log_probabilities
from ..fitting.likelihood import fit_likelihood
from ..fitting.recipes import SourceRecipe
from ..fitting.relevance import ordinary, ridge_problem
from ..fitting.similarity import unit
from ..model import Model
from ..settings import AdaptationSettings
from ..threads import one_thread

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


def warm_up() -> None:
    """Load torch and peft, and run them once."""
    from .lora import train_adapter

    train_adapter(Ridge(np.zeros((2, 2))), np.eye(2), np.eye(2), AdaptationSettings())


@one_thread()
def adapt(
    model: Model, calibration: Trials, buffer: Trials, space: ConceptSpace, settings: AdaptationSettings
) -> Update:
    """Return the frozen `model` adapted to its calibration and the buffer, if that does no harm on held-out trials.

    The adapter is trained afresh from the arguments alone, so leaving a word out of the buffer undoes it exactly.
    """
    if not settings.enabled:
        return Update(model, False, "Learning is switched off.")
    if not isinstance(model.chain.reader, Likelihood):
        return Update(model, False, "The plain recipe is a fixed baseline, and does not learn.")
    if not model.sharpness:
        return Update(model, False, "Calibration found no signal, so there is nothing to build on.")
    if not buffer.intact(model.excluded).any():
        return Update(model, False, "There are no words to learn from.")
    parts = [_features(model, trials, space) for trials in (calibration, buffer)]
    features, rows = (np.concatenate(column) for column in zip(*parts, strict=True))
    spoken = np.arange(len(rows)) >= len(parts[0][1])
    pairs = _Pairs(features, rows, unit(space.cls[rows]), spoken, space.coordinates)

    contenders = np.union1d(rows, np.linspace(0, len(space.ids) - 1, CONTENDERS, dtype=int))
    few = replace(pairs, rows=np.searchsorted(contenders, rows), coordinates=space.coordinates[contenders])
    before, after = (few.held_out(model, chosen, settings) for chosen in (~spoken, np.ones_like(spoken)))
    if harm := _harm(model.sharpness * before, model.sharpness * after, few.rows, spoken):
        return Update(model, False, f"Learning from these {spoken.sum()} words {harm}, so it was not kept.")
    seen, labels = np.unique(few.rows, return_inverse=True)
    adapted = replace(
        model,
        ids=tuple(space.ids),
        chain=pairs.train(model, np.ones_like(spoken), settings),
        # The sources were chosen on the calibration trials, which flatters them here: they may only lower it.
        sharpness=min(model.sharpness, fit_sharpness(after[:, seen], labels, SourceRecipe.sharpest)),
        log_prior=_log_prior(rows, spoken, len(space.ids)) if settings.expect_repeats else None,
    )
    return Update(adapted, True, f"Learnt from {spoken.sum()} of {len(buffer)} words.")


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Each trial's features, row of `coordinates`, CLS target, and whether it is a spoken word or from calibration."""

    features: NDArray[np.floating]
    rows: NDArray[np.intp]
    targets: NDArray[np.floating]
    spoken: NDArray[np.bool_]
    coordinates: NDArray[np.floating]

    def train(self, frozen: Model, chosen: NDArray[np.bool_], settings: AdaptationSettings) -> Chain:
        """Adapt the ridge map and fit the likelihood to its new vectors. Without a word, fit as calibration did."""
        from .lora import train_adapter

        chosen = chosen & ordinary(self.features)
        features, rows = self.features[chosen], self.rows[chosen]
        problem = ridge_problem(features, rows, self.targets[chosen])
        if self.spoken[chosen].any():
            ridge = train_adapter(frozen.chain.ridge, *problem, settings)
        else:
            ridge = Ridge(np.linalg.lstsq(*problem)[0])
        return Chain(frozen.chain.rhythms, ridge, fit_likelihood(features, rows, ridge, self.coordinates))

    def held_out(self, frozen: Model, chosen: NDArray[np.bool_], settings: AdaptationSettings) -> NDArray[np.float64]:
        """Return every trial's scores from a chain trained on the `chosen` trials of the other folds."""
        # Each concept's trials are dealt round the folds, so that a new word moves no earlier trial.
        turns = np.array([np.count_nonzero(self.rows[:place] == row) for place, row in enumerate(self.rows)])
        firsts, labels = np.unique(self.rows, return_index=True, return_inverse=True)[1:]
        folds = (turns + firsts[labels]) % FOLDS
        scores = np.zeros((len(folds), len(self.coordinates)))
        for fold in np.unique(folds):
            chain = self.train(frozen, chosen & (folds != fold), settings)
            scores[folds == fold] = chain.reader.scores(chain.ridge.vectors(self.features[folds == fold]))
        return scores


def _features(model: Model, trials: Trials, space: ConceptSpace) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Return the features and concept rows of the intact trials, each aligned as its own day is."""
    model.check(trials.covariances)
    intact = np.flatnonzero(trials.intact(model.excluded))
    features = [
        features_of(model.chain.rhythms, trials.covariances[place, None], model.alignment(trials.days[place]))
        for place in intact
    ]
    return np.vstack(features), space.rows(trials.concepts)[intact]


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
    was, now = (log_probabilities(logits, rows).mean() for logits in (before, after))
    return None if now >= was - OVERALL_TOLERANCE else "made held-out trials less likely to be right"
