"""A score for each synset in each report, from a decoder that never saw that report."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from ...controls.classifier import held_out_logits, logits_across
from ...controls.design import FEWEST_A_CONCEPT, design_of
from ...controls.features import SourceFilters
from ...controls.scores import Floats, Ints, Mask, codes
from ...controls.trials import LabelledTrials
from ...retrieval.language import wordnet
from ...retrieval.words import concept_for_folder
from .scoring import FOLDS


def from_other_reports(reports: LabelledTrials, runs: Ints, present: Mask) -> Floats:
    """Fit each detector anew for every shuffle, with whole `runs` (n_reports,) held out.

    `present` and the standardised scores are (1 + n_shuffles, n_reports, n_synsets).
    """
    folds = runs % FOLDS
    features = {
        fold: SourceFilters.fit(reports.whole[folds != fold]).features(reports.whole, runs)
        for fold in np.unique(folds).tolist()
    }
    labellings = present.mT.reshape(-1, len(runs)).astype(np.intp)
    odds = np.concatenate([each[:, 1] - each[:, 0] for _, each in held_out_logits(features, folds, labellings)])
    return _comparable(odds.reshape(present.mT.shape).mT)


class CuedTrials:
    """Viewing or imagery trials to learn from. A synset is known by the concepts that are kinds of it."""

    def __init__(self, trials: LabelledTrials) -> None:
        self._trials, self.design = trials, design_of(trials.concepts, trials.recordings, trials.blocks)
        self._ancestors = [
            wordnet.ancestors(concept_for_folder(concept) or concept) for concept in self.design.concepts
        ]

    def can_teach(self, wnid: str) -> bool:
        kinds = self._kinds(wnid)[self.design.labels]
        return min(kinds.sum(), (~kinds).sum()) >= FEWEST_A_CONCEPT

    def scores(self, reports: LabelledTrials, runs: Ints, wnids: Sequence[str]) -> Floats:
        """Return (n_reports, n_synsets)."""
        design, bands = self.design, min(self._trials.whole.shape[1], reports.whole.shape[1])
        cued = self._trials.whole[:, :bands]
        sources = SourceFilters.fit(cued)
        # Where a recording has one concept, its mean is all that there is to learn. The reports are the test of it.
        stretches = codes(np.zeros_like(design.rows)) if design.ties else design.stretches
        features = sources.features(cued, stretches), sources.features(reports.whole[:, :bands], runs)
        logits = logits_across(features[0], design.labels, len(design.concepts), features[1])
        kinds = [self._kinds(wnid) for wnid in wnids]
        return _comparable(np.column_stack([_log_mean(logits[own]) - _log_mean(logits[~own]) for own in kinds]))

    def _kinds(self, wnid: str) -> Mask:
        return np.array([wnid in each for each in self._ancestors])


def _log_mean(logits: Floats) -> Floats:
    return np.asarray(logsumexp(logits, axis=0)) - np.log(len(logits))


def _comparable(scores: Floats) -> Floats:
    """Give every synset's scores the same mean and spread over the reports, which reads no label."""
    return (scores - scores.mean(axis=-2, keepdims=True)) / (scores.std(axis=-2, keepdims=True) + 1e-12)
