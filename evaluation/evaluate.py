"""From trials to a verdict and everything that is reported beside it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..retrieval.catalogue import Catalogue
from ..retrieval.words import name_of
from ..session.recorded import recorded_parts
from . import verdict as verdicts
from .data.design import FOLDS, Design, design_of, has_enough_trials
from .data.features import SourceFilters, features_by_fold, for_ridge, sources_by_fold
from .data.loading import EvaluationData
from .data.trials import EvaluationTrials
from .describe import layout_of, scalp_patterns, vividness_of
from .live import live_results, reliability
from .results import Evaluation, SessionProtocol, TaskResult, Uncontrolled
from .stats.closed_set import Classification
from .stats.controls import run_controls
from .stats.ridge import HeldOutRidge
from .stats.vectors import categories_of, vectors_of, with_vectors
from .stats.zero_shot import supports_zero_shot, zero_shot

Progress = Callable[[str], None]
STAGES = ("Separating sources", "Shuffling labels", "Running the controls", "Zero-shot and retrieval")

SIMULATED = "This EEG is simulated. The result tests the software, and says nothing about imagery."
SPOKEN = (
    "Words spoken after the guess was seen, and repeats, are reported apart and cannot support a signal: an obliging "
    "participant agrees with the guess. Only trials with a cue count, such as those of a calibration."
)
VIEWING = "These are viewing trials. They say nothing about imagery."


def evaluate(data: EvaluationData, catalogue: Catalogue, progress: Progress = lambda _: None) -> Evaluation:
    first, *others = (evaluate_task(data.trials(task), catalogue, progress) for task in data.tasks())
    live = live_results(data.logged) if data.logged else None
    reasons = list(first.reasons)
    if live and (live.spoken or live.repeats or not first.trials):
        reasons.append(SPOKEN)
    if rejected := data.rejected.total():
        reasons.append(f"{rejected} trials were rejected. Most often: {data.rejected.most_common(1)[0][0]}")
    return Evaluation(
        **dict(first.model_copy(update={"reasons": (*reasons, *[SIMULATED] * data.simulated)})),
        simulated=data.simulated,
        sources=tuple(data.sources),
        notes=tuple(dict.fromkeys(data.notes)),
        rejected=data.rejected,
        protocol=_protocol(data),
        live=live,
        see=others[0] if others else None,
    )


def decide(trials: EvaluationTrials, catalogue: Catalogue, progress: Progress = lambda _: None) -> TaskResult:
    """Return the verdict, with the design, the closed-set test and the controls. No concept's vector is read."""
    design = design_of(trials.concepts, trials.recordings, trials.blocks)
    names = {c: catalogue.name(c) if c in catalogue.ids else name_of(c) for c in design.concepts}
    known = {"task": trials.task, "trials": len(trials.concepts), "names": names, "design": layout_of(trials, design)}
    if not (tested := design.testable()):
        verdict, reasons = verdicts.without_test(trials.concepts, design)
        return TaskResult(**known, verdict=verdict, reasons=tuple(reasons), missing={"closed_set": reasons[0]})
    progress(STAGES[0])
    sources = sources_by_fold(trials.whole, tested)
    progress(STAGES[1])
    classification = Classification(features_by_fold(trials.whole, tested, sources), tested)
    closed = classification.closed_set()
    progress(STAGES[2])
    controls = run_controls(trials, tested, sources, closed)
    verdict, reasons = verdicts.from_test(closed, controls, tested, names)
    if left_out := len(trials.concepts) - closed.trials:
        reasons.append(
            f"{left_out} trials are not in the test: their concepts are too rare, or never mixed with others."
        )
    return TaskResult(
        **known,
        verdict=verdict,
        reasons=tuple(reasons),
        closed_set=closed,
        controls=controls,
        categories=classification.categories(categories_of(tested)),
        reliability=reliability(closed.probabilities.max(axis=1), closed.probabilities.argmax(axis=1) == tested.labels),
        vividness=vividness_of(trials, tested, closed),
        eye_channels=trials.eye_names,
        scalp=scalp_patterns(trials, tested),
    )


def evaluate_task(
    trials: EvaluationTrials | None, catalogue: Catalogue, progress: Progress = lambda _: None
) -> TaskResult:
    if trials is None:
        reason = verdicts.too_few(())
        missing = {"closed_set": reason, "zero_shot": reason, "retrieval": reason}
        return TaskResult(task="imagine", verdict="too-few-trials", reasons=(reason,), missing=missing)
    result = decide(trials, catalogue, progress)
    progress(STAGES[3])
    design, sources = design_of(trials.concepts, trials.recordings, trials.blocks), SourceFilters.fit(trials.whole)
    found = with_vectors(sources.features(trials.whole, design.stretches), design, catalogue)
    if design.ties and has_enough_trials(trials.concepts):
        found["uncontrolled"] = _uncontrolled(trials, design, sources, catalogue)
    zero = found.get("zero_shot")
    sentence = verdicts.zero_shot_sentence(zero, result.verdict) if zero else found["missing"]["zero_shot"]
    reasons = (*[VIEWING] * (trials.task == "see"), *result.reasons, sentence)
    return result.model_copy(update=found | {"reasons": reasons, "missing": result.missing | found["missing"]})


def _uncontrolled(
    trials: EvaluationTrials, design: Design, sources: SourceFilters, catalogue: Catalogue
) -> Uncontrolled:
    rows = design.rows
    folds = np.random.default_rng(0).permutation(rows) % FOLDS
    careless = replace(design, episodes=rows, stretches=np.zeros_like(rows), folds=folds)
    features, zero = sources.features(trials.whole, careless.stretches), None
    if supports_zero_shot(careless) and set(design.concepts) <= set(catalogue.ids):
        zero = zero_shot(HeldOutRidge(for_ridge(features)), careless, vectors_of(design, catalogue))
    closed = Classification(dict.fromkeys(range(FOLDS), features), careless).closed_set()
    return Uncontrolled(closed_set=closed, zero_shot=zero)


def _protocol(data: EvaluationData) -> SessionProtocol | None:
    """Return how the cued trials were run, if they all come from calibration sessions that agree."""
    manifests = [session.manifest for session in data.sessions if session.manifest.plan.mode == "calibration"]
    protocols = [
        SessionProtocol(
            eyes=manifest.settings.session.eyes,
            cue_s=manifest.settings.calibration.cue_s,
            gap_s=manifest.settings.calibration.gap_s,
            window_s=data.settings.decoder.window_s,
        )
        for manifest in manifests
    ]
    only_sessions = len(data.sources) == sum(len(recorded_parts(session)) for session in data.sessions)
    return protocols[0] if only_sessions and protocols and all(each == protocols[0] for each in protocols) else None
