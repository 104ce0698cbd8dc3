"""Recognise runs that share EEG, so that no trial is counted twice or lands on both sides of a test."""

import hashlib
from collections.abc import Iterable, Iterator

import numpy as np

from ..base.errors import InputError
from .runs import Run

HARM = "which would put the same trials on both sides of a test. Give each recording once."


def without_copies(runs: Iterable[Run]) -> Iterator[Run]:
    """Pass the runs on, and refuse one that was given before, under any name."""
    paths, holders = set(), dict[bytes, str]()
    for run in runs:
        if run.path.resolve() in paths:
            raise InputError(f"{run.session.id if run.session else run.path} is given twice, {HARM}")
        paths.add(run.path.resolve())
        epochs = (trial.epoch.samples_uv for trial in run.trials if not trial.epoch.fault)
        digests = {hashlib.sha1(each.tobytes()).digest() for each in epochs if np.ptp(each, axis=1).any()}
        if shared := digests & holders.keys():
            raise InputError(f"{holders[shared.pop()]} and {run.name} hold the same trials, {HARM}")
        holders |= dict.fromkeys(digests, run.name)
        yield run
