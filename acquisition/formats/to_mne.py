"""A recording's channels and events as MNE holds them, for exports and for a lab's own analysis."""

import re
from collections.abc import Callable, Collection
from typing import Any

import mne

from ..recording import Event, Recording
from .sidecars import BOUNDARY, SMALL_LOSS, TRIAL_COLUMNS


def info_of(recording: Recording, line_hz: float, bad: Collection[str]) -> Any:
    """Return the Info of the rows of `Recording.blocks`."""
    eyes = len(recording.eye_names if recording.eye_uv is None else recording.eye_uv)
    eye_names = recording.eye_names or tuple(f"EOG{number + 1}" for number in range(eyes))
    kinds: Any = ["eeg"] * len(recording.channels) + ["eog"] * eyes
    info = mne.create_info([*recording.channels, *eye_names], recording.rate_hz, kinds)
    info["line_freq"], info["bads"] = line_hz, [name for name in recording.channels if name in bad]
    return info


def annotations_of(recording: Recording, concept_of: Callable[[str], str | None]) -> Any:
    """Return the events, breaks and losses. `concept_of` gives the name of a marker's concept, if it has one."""
    rate_hz, length = recording.rate_hz, recording.samples_uv.shape[1]
    events = [event for event in recording.events if not event.fault and 0 <= event.sample < length]
    events += [Event(BOUNDARY, index / rate_hz, index) for index in recording.breaks]
    small = [index for index in recording.small_losses if index not in recording.breaks]
    events += [Event(SMALL_LOSS, index / rate_hz, index) for index in small]
    # A tab, a line end or an opening quotation mark would break a table's row.
    names = [re.sub(r'[\t\r\n]|^"', " ", event.name) for event in events]
    known = (
        {key: getattr(event, key) for key in TRIAL_COLUMNS} | {"concept": concept_of(event.name)} for event in events
    )
    extras = [{key: value for key, value in each.items() if value is not None} for each in known]
    onsets_s, durations_s = [event.sample / rate_hz for event in events], [event.duration_s for event in events]
    return mne.Annotations(onsets_s, durations_s, names, extras=extras)
