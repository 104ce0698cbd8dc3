"""How a session differs from what its study file lays down."""

import json
from pathlib import Path

from ..base.plurals import counted
from ..configs.load import load_study
from ..configs.settings import Settings
from .engine.events import Controlled
from .engine.plan import Plan
from .store.calibration import Calibration
from .store.session import Session

FIXED = {
    "study": True,
    "calibration": True,
    "decoder": True,
    "adaptation": True,
    "session": {"blackout_s", "eyes", "hypotheses", "kind_probability"},
}
"""What the participant meets, and how they are decoded. The amplifier, server and language are each lab's own."""


def with_departures(plan: Plan, settings: Settings, study: Path | None, calibration: Calibration | None = None) -> Plan:
    """For a live session, give the calibration too: it decides the anchors and the model."""
    if study is None:
        return plan
    planned = load_study(study)
    found = _of_settings(settings, planned)
    if calibration and calibration.manifest.settings.study.name != planned.study.name:
        found += ("The participant's calibration was not made under this study.",)
    return plan.model_copy(update={"departures": found})


def departures_of(session: Session, study: Settings) -> tuple[str, ...]:
    """Compare a recorded session with the study file as it is now, so that a later edit of the file shows too."""
    manifest, trials, found = session.manifest, session.ledger().trials, []
    if skips := session.events().count(Controlled(action="skip")):
        found.append(f"The operator skipped {counted(skips, 'step')}.")
    done = sum(trial.accepted and trial.began.block is not None for trial in trials)
    if done < manifest.plan.trials:
        found.append(f"It has {done} of its {counted(manifest.plan.trials, 'trial')}.")
    if missed := sum(trial.began.sham and trial.accepted and not trial.sham for trial in trials):
        found.append(f"{missed} planned shams showed their own cloud, for want of an earlier one since the last start.")
    if manifest.plan.extends:
        found.append("It adds trials to an earlier calibration.")
    return tuple(dict.fromkeys((*manifest.plan.departures, *_of_settings(manifest.settings, study), *found)))


def _of_settings(settings: Settings, study: Settings) -> tuple[str, ...]:
    actual, planned = (
        each.model_dump(mode="json", include=FIXED, exclude={"study": {"authors"}}) for each in (settings, study)
    )
    return tuple(
        f"`{section}.{key}` is {json.dumps(value)}, not {json.dumps(planned[section][key])}."
        for section, values in actual.items()
        for key, value in values.items()
        if value != planned[section][key]
    )
