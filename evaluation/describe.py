"""Results that describe the data, and decide nothing."""

from collections import Counter

import numpy as np
from scipy.stats import rankdata

from ..controls.closed_set import ClosedSet
from ..controls.design import Design
from ..controls.features import bands_in, centred, in_band
from ..controls.scores import p_value, shuffles
from ..controls.trials import LabelledTrials
from .results import DesignSummary, EegSummary, Vividness


def layout_of(trials: LabelledTrials, design: Design) -> DesignSummary:
    concepts = np.array(design.concepts)
    return DesignSummary(
        recordings=len(set(trials.recordings)),
        stretches=len(set(design.stretches)),
        episodes=len(design.first_trials),
        folds=len(set(design.folds)),
        held_out=design.held_out,
        ties=design.ties,
        groups=tuple(concepts[design.groups == group].tolist() for group in np.unique(design.groups)),
        order=tuple(zip(trials.recordings.tolist(), trials.concepts, strict=True)),
    )


def eeg_of(trials: LabelledTrials) -> EegSummary:
    rates_hz, bands = tuple(sorted({each.rate_hz for each in trials.excerpts})), len(bands_in(trials.whole))
    return EegSummary(channels=len(trials.channels), rates_hz=rates_hz, bands=bands, window_s=trials.window_s)


def scalp_patterns(trials: LabelledTrials, design: Design) -> dict[str, dict[str, float]]:
    """Return adjusted R² of concept on log power, against the average reference where there are channels for one."""
    count, members = len(trials.channels), np.eye(len(design.concepts))[design.labels]
    reference = np.eye(count) - (count > 8) / count
    spare = len(design.labels) - len(set(design.stretches))
    inflation = spare / max(spare - len(design.concepts) + len(set(design.groups)), 1)
    patterns = {}
    for band in bands_in(trials.whole):
        powers = np.vecdot(reference @ in_band(trials.whole, band)[design.rows], reference)
        values = centred(np.log(powers.clip(1e-12)), design.stretches)
        residuals = values - members @ (members.T @ values / members.sum(axis=0)[:, None])
        shares = 1 - inflation * (residuals.var(axis=0) + 1e-12) / (values.var(axis=0) + 1e-12)
        patterns[band] = dict(zip(trials.channels, shares.round(4).tolist(), strict=True))
    return patterns


def vividness_of(trials: LabelledTrials, design: Design, closed: ClosedSet) -> Vividness | None:
    """Ratings are shuffled within a concept, since an easy concept may also be a vivid one."""
    ratings = np.array([trials.markers[row].vividness for row in design.rows], dtype=float)
    if not (rated := np.isfinite(ratings)).any():
        return None
    labels = design.labels[rated]
    ranks, scores = rankdata(ratings[rated]), rankdata(closed.probabilities[rated, labels])
    correlation = p = None
    if ranks.std() and scores.std():
        values = ranks[shuffles(labels)] @ (scores - scores.mean()) / (len(ranks) * ranks.std() * scores.std())
        correlation, p = values[0], p_value(values)
    return Vividness(ratings=Counter(sorted(ratings[rated].astype(int).tolist())), correlation=correlation, p=p)
