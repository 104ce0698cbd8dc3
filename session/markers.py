"""Trials as the controls take them: each with its cue, its length and the trial before it."""

from bisect import bisect_left
from collections.abc import Container, Iterator

from ..controls.cuts import Cut
from ..controls.trials import AFTER_CUE_S, Excerpt, TrialMarker, Window
from .runs import RecordedTrial, Run
from .store.days import RECORDINGS
from .store.examples import Example, Examples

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


def stored_cuts(examples: Examples, window_s: Window, but: Container[Example]) -> Iterator[Cut]:
    """Stored trials keep their order and their window, but not their recording: a block is a file, or part of a day."""
    number, place, previous = 0, None, ""
    for row, example in enumerate(examples.items):
        if (label := example.label).concept and example not in but:
            cue_s = label.cue_s
            if cue_s is None and not label.day.startswith(RECORDINGS):
                cue_s = window_s[0] - AFTER_CUE_S  # a session leaves a gap after the cue
            block = None if cue_s is None else label.block
            if place != (place := (label.day, label.block if block is None else None)):
                number, previous = row, ""
            known = row, window_s, cue_s, block, None, label.length_s, previous, label.day
            excerpt = Excerpt(example.samples_uv, -round(label.window_s[0] * label.rate_hz), label.rate_hz)
            marker, previous = TrialMarker("imagine", label.concept, *known), label.concept
            yield Cut(marker, number, examples.channels, frozenset(label.dead), excerpt)
