"""From trials to a verdict and everything that is reported beside it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..base.errors import InputError
from ..base.plurals import counted
from ..configs.settings import Settings
from ..controls import verdict as verdicts
from ..controls.checks import Controls, is_found
from ..controls.closed_set import Classification
from ..controls.decoders import LiveTest, quick_test
from ..controls.design import FOLDS, Design, design_of, has_enough_trials
from ..controls.features import SourceFilters, for_ridge
from ..controls.removal import Part
from ..controls.trials import LabelledTrials
from ..decoder.threads import one_thread
from ..retrieval.catalogue import Catalogue
from ..retrieval.words import name_of
from ..session.training.fitting import space_of
from .claims import held_out_claims
from .decoders import differences, held_to_controls, sentences
from .describe import eeg_of, layout_of, scalp_patterns, vividness_of
from .live import live_results, reliability
from .loading import EvaluationData
from .methods import methods_of
from .results import Evaluation, SessionProtocol, TaskResult, Uncontrolled
from .stats.power import trials_needed
from .stats.ridge import HeldOutRidge
from .stats.vectors import categories_of, vectors_of, with_vectors
from .stats.zero_shot import ZeroShot, supports_zero_shot, zero_shot

Progress = Callable[[str], None]
STAGES = (
    "Separating sources",
    "Shuffling labels",
    "Running the controls",
    "Fitting the live decoder",
    "Zero-shot and retrieval",
)

SIMULATED = "This EEG is simulated. The result tests the software, and says nothing about imagery."
SPOKEN = (
    "Words spoken after the guess was seen, and repeats, are reported apart and cannot support a signal: an obliging "
    "participant agrees with the guess. Only trials with a cue count, such as those of a calibration."
)
SUBSET = "Only some concepts were scored. The p-values hold only if those were chosen before any result was seen."
VIEWING = "These are viewing trials. They say nothing about imagery."


@one_thread()
def evaluate(
    data: EvaluationData, catalogue: Catalogue, progress: Progress = lambda _: None, decoders: Sequence[str] = ()
) -> Evaluation:
    """`decoders` are recipes to compare, beside the quick classifier."""
    first, *others = (
        evaluate_task(data.trials(task), catalogue, data.settings, progress, decoders) for task in data.tasks()
    )
    live = live_results(data.logged) if data.logged else None
    reasons = [*first.reasons, *[SUBSET] * bool(data.only), *data.repeats]
    if live and (live.spoken or live.repeats or not first.trials):
        reasons.append(SPOKEN)
    if rejected := data.rejected.total():
        commonest = data.rejected.most_common(1)[0][0]
        reasons.append(f"{counted(rejected, 'trial was', 'trials were')} rejected. Most often: {commonest}")
    dates = sorted(data.dates)
    result = Evaluation(
        **dict(first.model_copy(update={"reasons": (*reasons, *[SIMULATED] * data.simulated)})),
        occasion=(*data.people, *filter(None, [" to ".join(dict.fromkeys(dates[:1] + dates[-1:]))])),
        simulated=data.simulated,
        sources=tuple(data.sources),
        notes=tuple(dict.fromkeys(data.notes)),
        rejected=data.rejected,
        protocol=_protocol(data),
        subset=bool(data.only),
        live=live,
        see=others[0] if others else None,
    )
    return result.model_copy(update={"methods": methods_of([result], catalogue.encoder.model)})


def decide(trials: LabelledTrials, catalogue: Catalogue, progress: Progress = lambda _: None) -> TaskResult:
    """Return the verdict, with the design, the closed-set test and the controls. No concept's vector is read."""
    design = design_of(trials.concepts, trials.recordings, trials.blocks)
    names = {c: catalogue.name(c) if c in catalogue.ids else name_of(c) for c in design.concepts}
    known = {"task": trials.task, "trials": len(trials.concepts), "names": names, "design": layout_of(trials, design)}
    if not (tested := design.testable()):
        verdict, reasons = verdicts.without_test(trials.concepts, design)
        return TaskResult(**known, verdict=verdict, reasons=tuple(reasons), missing={"closed_set": reasons[0]})
    progress(STAGES[0])
    classification = quick_test(trials, tested, Part.whole(trials))
    progress(STAGES[1])
    closed = classification.closed_set()
    progress(STAGES[2])
    controls = Controls(trials, tested, partial(quick_test, trials, tested), closed).run()
    verdict, reasons = verdicts.from_test(closed, controls, tested, names)
    if left_out := len(trials.concepts) - closed.trials:
        reasons.append(
            f"The test leaves out {counted(left_out, 'trial')}, of concepts too rare or never mixed with others."
        )
    return TaskResult(
        **known,
        verdict=verdict,
        reasons=tuple(reasons),
        closed_set=closed,
        controls=controls,
        categories=classification.categories(categories_of(tested, catalogue)),
        reliability=reliability(closed.probabilities.max(axis=1), closed.probabilities.argmax(axis=1) == tested.labels),
        vividness=vividness_of(trials, tested, closed),
        needed=trials_needed(closed),
        eeg=eeg_of(trials),
        eye_channels=trials.eye_names,
        scalp=scalp_patterns(trials, tested),
    )


def evaluate_task(
    trials: LabelledTrials | None, catalogue: Catalogue, settings: Settings, progress: Progress, decoders: Sequence[str]
) -> TaskResult:
    if trials is None:
        reason = verdicts.too_few(())
        missing = {"closed_set": reason, "zero_shot": reason, "retrieval": reason}
        return TaskResult(task="imagine", verdict="too-few-trials", reasons=(reason,), missing=missing)
    result = decide(trials, catalogue, progress)
    design, sources = design_of(trials.concepts, trials.recordings, trials.blocks), SourceFilters.fit(trials.whole)
    if tested := design.testable():
        progress(STAGES[3])
        result = _with_live_decoder(result, trials, tested, catalogue, settings)
        result = _with_decoders(result, trials, tested, catalogue, settings, decoders)
    progress(STAGES[4])
    found = with_vectors(sources.features(trials.whole, design.stretches), design, catalogue)
    if design.ties and has_enough_trials(trials.concepts):
        found["uncontrolled"] = _uncontrolled(trials, design, sources, catalogue)
    zero = found.get("zero_shot")
    sentence = _zero_shot_sentence(zero, result.verdict) if zero else found["missing"]["zero_shot"]
    reasons = (*[VIEWING] * (trials.task == "see"), *result.reasons, sentence, *map(str, filter(None, [result.needed])))
    return result.model_copy(update=found | {"reasons": reasons, "missing": result.missing | found["missing"]})


def _with_live_decoder(
    result: TaskResult, trials: LabelledTrials, design: Design, catalogue: Catalogue, settings: Settings
) -> TaskResult:
    space = space_of(catalogue) if set(design.concepts) <= set(catalogue.ids) else None
    try:
        score = LiveTest.of(trials, design, settings.decoder, space, Part.whole(trials)).closed_set()
    except InputError as error:
        sentence = f"The live decoder was not scored. {error}"
        found = {"missing": result.missing | {"live_decoder": sentence}}
    else:
        sentence = f"On the same folds, the live decoder's accuracy is {score}. That does not decide the verdict."
        claims = held_out_claims(score, design, catalogue, settings.session.kind_probability)
        sentence += f" With it, {claims}." if claims else ""
        found = {"live_decoder": score, "claims": claims}
    return result.model_copy(update=found | {"reasons": (*result.reasons, sentence)})


def _with_decoders(
    result: TaskResult,
    trials: LabelledTrials,
    design: Design,
    catalogue: Catalogue,
    settings: Settings,
    recipes: Sequence[str],
) -> TaskResult:
    """One that fails does not cost the others their result."""
    space = space_of(catalogue) if set(design.concepts) <= set(catalogue.ids) else None
    found, missing = {}, {}
    own = [settings.decoder.recipe] * bool(settings.decoder.is_own and result.live_decoder)
    for recipe in dict.fromkeys([*recipes, *own]):
        known = result.live_decoder if recipe == settings.decoder.recipe else None
        try:
            asked = settings.changed("decoder", recipe=recipe).decoder
            found[recipe] = held_to_controls(trials, design, asked, space, result.names, known)
        except InputError as error:
            missing[recipe] = f"Decoder {recipe} was not scored. {error}"
    paired = differences(found, design)
    reasons = (*result.reasons, *sentences(found, paired), *missing.values())
    return result.model_copy(
        update={"decoders": found, "differences": paired, "reasons": reasons, "missing": result.missing | missing}
    )


def _zero_shot_sentence(result: ZeroShot, verdict: str) -> str:
    meaning = "which is no evidence that the map extends to concepts that it was not fitted to"
    if is_found(result):
        meaning = "so the map extends to concepts that it was not fitted to"
        if verdict != "signal":
            meaning = "which is above chance but does not change the verdict"
    return f"Zero-shot: two held-out concepts are told apart in {result}, {meaning}."


def _uncontrolled(trials: LabelledTrials, design: Design, sources: SourceFilters, catalogue: Catalogue) -> Uncontrolled:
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
    protocols = [
        SessionProtocol(
            eyes=summary.settings.session.eyes,
            cue_s=summary.settings.calibration.cue_s,
            gap_s=summary.settings.calibration.gap_s,
            window_s=data.settings.decoder.window_s,
        )
        for summary in data.summaries
        if summary.mode == "calibration"
    ]
    only_sessions = len(data.sources) == sum(summary.runs for summary in data.summaries)
    return protocols[0] if only_sessions and protocols and all(each == protocols[0] for each in protocols) else None
