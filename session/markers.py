"""A run's trials as the controls take them: each with its cue, its length and the trial before it."""

from bisect import bisect_left

from ..controls.removal import AFTER_CUE_S
from ..controls.trials import TrialMarker
from .runs import RecordedTrial, Run

INSTANT_S = 0.1
"""A shorter duration is a trigger's pulse, and says nothing of the trial."""


def markers_in(run: Run) -> dict[RecordedTrial, TrialMarker]:
    """A word that was spoken after the guess is no label to test against, so only trials with a task count.

    Each marker's concept is still the trial's label. A trial with no duration lasts until the next marker of any kind.
    """
    markers, previous = {}, ""
    samples = [] if run.session else sorted(event.sample for event in run.recording.events)
    for trial in run.trials:
        if trial.task:
            event, length_s = trial.event, None
            if event.duration_s > INSTANT_S:
                length_s = event.duration_s
            elif (after := bisect_left(samples, event.sample + AFTER_CUE_S * run.rate_hz)) < len(samples):
                length_s = (samples[after] - event.sample) / run.rate_hz
            known = event.sample, trial.window_s, event.cue_s, event.block, event.vividness, length_s, previous
            markers[trial], previous = TrialMarker(trial.task, trial.label, *known), trial.label
    return markers
