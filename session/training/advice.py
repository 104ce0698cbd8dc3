"""What the operator is told of a calibration: the score, once the design checks and the controls have been at it."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

from ...controls.cuts import Cut, gathered, usable_names
from ...controls.scores import Score
from ...decoder.data import ConceptSpace
from ...decoder.model import HeldOut, Model
from ...decoder.settings import DecoderSettings
from ..store.calibration import Objection

SIGNS_P = 0.05
ADVICE = {
    "ready": "Ready",
    "record-more": "Record more, with --more",
    "no-signal": "No signal",
    "confounded": "Confounded",
}
FOG = "The cloud will stay fog until the participant is calibrated anew."
UNSURE = "There are signs of a signal, but too few trials for the controls to vouch for it. Record more blocks."


def summary(score: HeldOut) -> str:
    return (
        f"Held-out accuracy is {score.accuracy:.0%} (95% interval {score.low:.0%} to {score.high:.0%}; chance "
        f"{score.chance:.0%}; {score.trials} trials; p = {score.p:.2g}). {ADVICE[score.advice]}. {score.reason}"
    )


def objection_to(
    model: Model, cuts: Sequence[Cut], settings: DecoderSettings, space: ConceptSpace | None
) -> Objection | None:
    """Ask of the live decoder what `evaluate` asks of its quick classifier. None if nothing stands against `ready`."""
    from ...controls import verdict  # SciPy is slow to import, and most commands that get here only print
    from ...controls.checks import Controls, is_found
    from ...controls.decoders import LiveTest
    from ...controls.design import design_of
    from ...controls.removal import Part

    names = [name for name in usable_names(cuts) if name not in model.excluded]
    eog = [name for name in names if name not in model.channels]
    trials = gathered(cuts, [name for name in names if name not in eog], eog)
    design = design_of(trials.concepts, trials.recordings, trials.blocks)
    tied = f"{' '.join(design.ties)} {verdict.INTERLEAVE}"
    if not (tested := design.testable()):
        confounded = verdict.without_test(trials.concepts, design)[0] == "confounded"
        return _fog(tied) if confounded else Objection(reason=UNSURE)
    if model.score.p > SIGNS_P and not design.ties:
        return Objection(reason=UNSURE)
    test_of = partial(LiveTest.of, trials, tested, settings, space)
    full = Score.model_construct(**asdict(model.score))  # which saves a fit, where it means the same
    if model.score.advice != "ready" or model.donors or design.ties or tested.in_streaks:
        full = test_of(Part.whole(trials)).closed_set()
    if not is_found(full) or full.low <= full.chance:
        return _fog(tied) if design.ties else Objection(reason=UNSURE)
    controls = Controls(trials, tested, test_of, full).run()
    against = verdict.objections(controls)
    # Eyes or muscle may follow the concept beside real imagery. The cloud is then not fog, nor the person ready.
    excused = [name for name in ("eyes", "muscle") if not controls[name].without]
    reason = " ".join([*against.values(), *[tied] * bool(design.ties)])
    if any(control.outcome == "vetoes" for name, control in controls.items() if name not in excused):
        return _fog(reason)
    return Objection(reason=reason) if reason else None


def heeding(model: Model, objection: Objection | None) -> Model:
    if objection and objection.fog:
        return model.confounded(objection.reason)
    if objection and model.score.advice != "no-signal":
        return replace(model, score=replace(model.score, advice="record-more", reason=objection.reason))
    return model


def _fog(reason: str) -> Objection:
    return Objection(reason=f"{reason} {FOG}", fog=True)
