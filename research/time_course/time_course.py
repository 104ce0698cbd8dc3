"""When is the concept in the EEG? The closed-set test, in sliding windows round the event."""

from dataclasses import dataclass

import numpy as np

from ...base.errors import InputError
from ...controls.closed_set import Classification, ClosedSet
from ...controls.features import sources_by_fold
from ...controls.scores import Finding, corrected_p
from ...controls.trials import LabelledTrials, Window
from ...evaluation.loading import EvaluationData
from ..answer import STATES, Answer, OnProgress, design_for, provenance, testable, trials_of
from ..reading import LONGEST_S, SHORTEST_S, Extractor, Family, FeatureChoice, TrialFeatures

SHUFFLES = 500
MOST_WINDOWS = 200
KEPT = {"accuracy", "low", "high", "p"}
RHYTHM_S, WAVE_S = 0.5, 0.1
"""The usual widths of a window, for covariances and for time samples."""


@dataclass(frozen=True)
class Sliding:
    """Whatever is None follows from the family and the trials."""

    span_s: Window | None = None
    width_s: float | None = None
    step_s: float | None = None

    def __post_init__(self) -> None:
        if not all(each is None or SHORTEST_S / 5 <= each <= LONGEST_S for each in (self.width_s, self.step_s)):
            raise InputError(f"Give --width and --step in seconds, from {SHORTEST_S / 5:g} to {LONGEST_S}.")
        if self.span_s and not -LONGEST_S <= self.span_s[0] < self.span_s[1] <= LONGEST_S:
            raise InputError(f"Give --span as a start and then an end, within {LONGEST_S} s of the event.")

    @property
    def margin_s(self) -> float:
        return max(map(abs, self.span_s)) + 0.1 if self.span_s else 1.1

    def windows(self, family: Family, trial_s: Window) -> list[Window]:
        width_s = self.width_s or (WAVE_S if family == "samples" else RHYTHM_S)
        usual_s = (-0.2, max(trial_s[1], 0.8)) if family == "samples" else (min(trial_s[0], 0) - 1, trial_s[1] + 1)
        first_s, last_s = self.span_s or usual_s
        starts_s = np.arange(first_s, last_s - width_s + 1e-6, self.step_s or width_s / 2)
        if not 0 < len(starts_s) <= MOST_WINDOWS:
            raise InputError(f"That makes {len(starts_s)} windows. Choose --span and --step for 1 to {MOST_WINDOWS}.")
        return [(round(start_s, 6) + 0.0, round(start_s + width_s, 6) + 0.0) for start_s in starts_s.tolist()]


class Point(Finding):
    start_s: float
    stop_s: float
    accuracy: float
    low: float
    high: float
    shuffled: float
    p: float
    corrected_p: float
    """Allows for all the windows of the curve."""


class Curve(Finding):
    task: str
    features: Family
    trials: int
    chance: float
    windows: tuple[Point, ...]


class TimeCourse(Answer):
    curves: tuple[Curve, ...]


def time_course(
    data: EvaluationData, reading: FeatureChoice, sliding: Sliding, on_progress: OnProgress = lambda *_: None
) -> TimeCourse:
    """Each state gets a curve. `data` must keep `sliding.margin_s` round its trials."""
    notes: list[str] = []
    curves = [_curve(trials_of(data, task), reading, sliding, notes, on_progress) for task in data.tasks()]
    return TimeCourse(**provenance(data, notes), curves=tuple(curves))


def _curve(
    trials: LabelledTrials, reading: FeatureChoice, sliding: Sliding, notes: list[str], on_progress: OnProgress
) -> Curve:
    design, family, state = testable(trials, design_for(trials)), reading.family_for(trials.task), STATES[trials.task]
    windows = sliding.windows(family, trials.window_s)
    # A short window finds its sources poorly, so all use those of the whole trial.
    sources = {} if family == "samples" else sources_by_fold(trials.whole, design)
    tests: dict[Window, ClosedSet] = {}
    for done, window_s in enumerate(windows):
        on_progress(f"Windows of {state}", done, len(windows))
        if measured := TrialFeatures.within(trials, family, window_s):
            measured, features = measured.take(design.rows), {}
            for fold in np.unique(design.folds).tolist():
                extractor = Extractor.fit(measured.take(np.flatnonzero(design.folds != fold)), sources.get(fold))
                features[fold] = extractor.for_classifier(measured, design.stretches)
            tests[window_s] = Classification(features, design, SHUFFLES).closed_set()
    if not tests:
        raise InputError(f"The recordings hold none of those windows round the {state} trials. Choose another --span.")
    notes += design.ties
    if len(tests) < len(windows):
        notes.append(f"{len(windows) - len(tests)} windows of {state} are left out: too few trials hold them.")
    if design.order_is_predictable():
        notes.append(f"The order of the {state} trials is predictable, so a window may decode a neighbouring trial.")
    corrected = corrected_p(np.column_stack([[test.evidence, *test.null_evidence] for test in tests.values()]))
    points = (
        Point(start_s=start_s, stop_s=stop_s, shuffled=test.null_mean, corrected_p=p, **test.model_dump(include=KEPT))
        for ((start_s, stop_s), test), p in zip(tests.items(), corrected, strict=True)
    )
    chance = next(iter(tests.values())).chance
    return Curve(task=trials.task, features=family, trials=len(design.rows), chance=chance, windows=tuple(points))
