"""What the console says of a participant's calibration."""

from ..base.plurals import counted
from ..decoder.model import HeldOut, Model
from ..protocol.day import CalibrationResult, CheckRow
from ..retrieval.catalogue import Catalogue
from ..session.engine.ledger import Trial
from ..session.live.calibration_runner import alpha_finding
from ..session.results import held_out_accuracy
from ..session.store.calibration import Calibration, CalibrationManifest
from .records import sessions_of

CONTROLS = "the eyes, muscle, the order of the trials or the passing of time"


def result_of(calibration: Calibration, model: Model, catalogue: Catalogue, aligned: bool) -> CalibrationResult:
    manifest, score = calibration.manifest, model.score
    trials = [trial for session in sessions_of(calibration) for trial in session.ledger().trials]
    checks = [_alpha(trials), _confounds(manifest, score)]
    if rejected := [trial.rejected for trial in trials if trial.rejected]:
        detail = f"{counted(len(rejected), 'was', 'were')} not used: {' '.join(dict.fromkeys(rejected))}"
        checks.append(CheckRow(name="trials", status="note", detail=detail))
    if model.excluded:
        checks.append(CheckRow(name="channels", status="note", detail=f"Left out: {', '.join(model.excluded)}."))
    return CalibrationResult(
        advice=score.advice,
        reason=score.reason,
        score=held_out_accuracy(score),
        anchors=tuple(catalogue.name(anchor) for anchor in model.anchors if anchor in catalogue.ids),
        checks=tuple(checks),
        study=manifest.settings.study.name,
        simulated=manifest.simulated,
        aligned=aligned,
    )


def _alpha(trials: list[Trial]) -> CheckRow:
    ratios = [trial.measured.alpha_ratio for trial in trials if trial.measured and trial.measured.alpha_ratio]
    sees, finding = alpha_finding(ratios[-1]) if ratios else (False, "Not checked: there was no pair of rests.")
    return CheckRow(name="alpha", status="ok" if sees else "note", detail=finding)


def _confounds(manifest: CalibrationManifest, score: HeldOut) -> CheckRow:
    if score.advice == "confounded":
        return CheckRow(name="confounds", status="fail", detail="Something other than imagery can explain the score.")
    if manifest.unchecked:
        detail = "Not checked: an earlier release made this calibration. Its session's report has the controls."
    elif score.advice == "ready":
        return CheckRow(name="confounds", status="ok", detail=f"The score is not explained by {CONTROLS}.")
    else:
        detail = "There is no signal to explain." if score.advice == "no-signal" else "Not ruled out yet."
    return CheckRow(name="confounds", status="note", detail=detail)
