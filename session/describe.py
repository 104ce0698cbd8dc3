"""What `inspect` says of a recording."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ..acquisition.channels.electrodes import scalp_xy
from ..acquisition.channels.layout import MONTAGE_CURE
from ..base.plurals import counted
from ..configs.settings import Settings
from .runs import Run


def facts_of(run: Run, settings: Settings) -> dict[str, Any]:
    recording, cued = run.recording, [trial for trial in run.trials if trial.task]
    trials = Counter(f"{trial.task}/{trial.label}" for trial in cued)
    unusable = Counter(
        trial.epoch.fault or "The trial holds samples that are not numbers."
        for trial in cued
        if trial.epoch.fault or not np.isfinite(trial.epoch.samples_uv).all()
    )
    sources: dict[str, Counter[str]] = defaultdict(Counter)
    for event in recording.events:
        sources[event.source][event.name] += 1
    notes = list(recording.notes)
    if gaps := sum(trial.epoch.has_gap and not trial.epoch.fault for trial in cued):
        notes.append(f"{counted(gaps, 'trial')} lost a few samples, for less than 0.1 s.")
    if not any(map(scalp_xy, recording.channels)):
        notes.append(f"No channel has the name of a scalp position. {MONTAGE_CURE}")
    return {
        "path": str(recording.path),
        "eeg_channels": list(recording.channels),
        "sampling_rate": recording.rate_hz,
        "seconds": recording.seconds,
        "events": dict(Counter(event.name for event in recording.events).most_common()),
        "event_sources": {source: dict(names.most_common()) for source, names in sources.items()},
        "left_out": dict(recording.left_out),
        "gaps_s": [index / recording.rate_hz for index in recording.breaks],
        "trials": dict(sorted(trials.items())),
        "unusable_trials": dict(unusable),
        "window_s": list(cued[0].window_s if cued else settings.decoder.window_s),
        "simulated": recording.simulated,
        "notes": notes,
    }


def facts_together(folder: Path, facts: list[dict[str, Any]]) -> dict[str, Any]:
    """Sum up a folder: the channels that all its recordings have, their rate if they agree, and the totals."""
    rates = {one["sampling_rate"] for one in facts}
    return {
        "path": str(folder),
        "eeg_channels": [name for name in facts[0]["eeg_channels"] if all(name in f["eeg_channels"] for f in facts)],
        "sampling_rate": rates.pop() if len(rates) == 1 else None,
        "seconds": sum(one["seconds"] for one in facts),
        **{key: dict(sum((Counter(one[key]) for one in facts), Counter())) for key in ("events", "trials")},
        "recordings": facts,
    }
