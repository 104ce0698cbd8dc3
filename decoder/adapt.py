"""Learn from spoken words."""

from dataclasses import dataclass, replace

import numpy as np

from .data import ConceptSpace, Trials
from .features import features_of
from .likelihood import fit_likelihood
from .model import Model
from .settings import AdaptationSettings


@dataclass(frozen=True, eq=False)
class Update:
    model: Model
    accepted: bool
    reason: str


def warm_up() -> None:
    import peft  # noqa: F401


def adapt(
    model: Model, calibration: Trials, buffer: Trials, space: ConceptSpace, settings: AdaptationSettings
) -> Update:
    if not (settings.enabled and len(buffer) and model.likelihood and model.sharpness):
        return Update(model, False, "There is nothing to learn from.")
    trials = Trials.join([calibration, buffer])
    features = features_of(model.rhythms, trials.covariances)
    likelihood = fit_likelihood(features, model.weights, model.offset, space.rows(trials.concepts), space)
    return Update(
        replace(model, ids=tuple(space.ids), likelihood=likelihood), True, f"Learnt from {len(buffer)} words."
    )
