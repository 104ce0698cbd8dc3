"""How a session differs from what its study file lays down."""

import json
from pathlib import Path

from ...configs.load import load_study
from ...configs.settings import Settings
from ...protocol.client import Control
from ..engine.plan import Plan
from ..store.session import Session

FIXED = {
    "study": True,
    "calibration": True,
    "decoder": True,
    "adaptation": True,
    "session": {"blackout_s", "eyes", "hypotheses", "kind_probability"},
}
"""What the participant meets, and how they are decoded. The amplifier, server and language are each lab's own."""


def with_departures(plan: Plan, settings: Settings, study: Path | None) -> Plan:
    return plan.model_copy(update={"departures": _of_settings(settings, load_study(study))}) if study else plan


def departures_of(session: Session, study: Settings) -> tuple[str, ...]:
    """Compare a recorded session with the study file as it is now, so that a later edit of the file shows too."""
    manifest, found = session.manifest, []
    if skips := session.events().count(Control(action="skip")):
        found.append(f"The operator skipped {skips} steps.")
    done = sum(trial.accepted and trial.began.block is not None for trial in session.ledger().trials)
    if done < manifest.plan.trials:
        found.append(f"It has {done} of its {manifest.plan.trials} trials.")
    if manifest.plan.extends:
        found.append("It adds trials to an earlier calibration.")
    return tuple(dict.fromkeys((*manifest.plan.departures, *_of_settings(manifest.settings, study), *found)))


def _of_settings(settings: Settings, study: Settings) -> tuple[str, ...]:
    actual, planned = (each.model_dump(mode="json", include=FIXED) for each in (settings, study))
    return tuple(
        f"`{section}.{key}` is {json.dumps(value)}, not {json.dumps(planned[section][key])}."
        for section, values in actual.items()
        for key, value in values.items()
        if value != planned[section][key]
    )
