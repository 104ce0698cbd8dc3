"""A session as MNE and pandas objects. `Session.raw`, `Session.epochs` and `Session.table` come here."""

from collections.abc import Sequence
from typing import Any

import mne
import numpy as np
import pandas as pd

from ...acquisition.epoch import window_samples
from ...acquisition.formats.to_mne import annotations_of, info_of
from ...base.errors import InputError
from ..recorded import UNCUED, concept_in, marker_of, session_runs
from ..runs import Run
from ..store.session import Session
from .table import COLUMNS, places_in, rows_of

TYPES = dict.fromkeys(("run", "block", "rank", "candidates", "vividness"), "Int64") | {"accepted": "boolean"}
TYPES |= dict.fromkeys(("onset_s", "duration_s", "cue_s", "confidence"), "float64")


def raw_of(session: Session) -> mne.io.BaseRaw:
    return _joined(session, list(session_runs(session, samples=False)))


def table_of(session: Session) -> pd.DataFrame:
    return _table(session, list(session_runs(session, samples=False)))


def epochs_of(session: Session, window_s: tuple[float, float] | None) -> mne.Epochs:
    runs, trials = list(session_runs(session, samples=False)), session.ledger().trials
    raw, table = _joined(session, runs), _table(session, runs)
    if not len(table := table.loc[table["rejection"].isna()].reset_index(drop=True)):
        raise InputError(f"{session.id} has no usable trial. `Session.table` says why.")
    rate_hz, starts = raw.info["sfreq"], np.cumsum([0, *(run.streamed().samples_uv.shape[1] for run in runs)])
    samples = starts[table["run"].to_numpy(int) - 1] + np.rint(table["onset_s"].to_numpy() * rate_hz).astype(int)
    # MNE would take a plain `imagine` for one of the trials with a cue.
    markers = ["free" if (marker := marker_of(trials[number])) == UNCUED else marker for number in table["trial"]]
    codes = {marker: code for code, marker in enumerate(sorted(set(markers)), start=1)}
    events = np.column_stack([samples, np.zeros_like(samples), [codes[marker] for marker in markers]])
    start, stop = window_samples(0, window_s or session.manifest.settings.decoder.window_s, rate_hz)
    options: Any = {
        "baseline": None,
        "metadata": table,
        "preload": True,
        "event_repeated": "drop",
        "verbose": "warning",
    }
    return mne.Epochs(raw, events, codes, start / rate_hz, (stop - 1) / rate_hz, **options)


def _table(session: Session, runs: Sequence[Run]) -> pd.DataFrame:
    places = {trial: place for number, run in enumerate(runs, 1) for trial, place in places_in(run, number).items()}
    return pd.DataFrame(rows_of(session, places), columns=pd.Index(COLUMNS)).astype(TYPES)


def _joined(session: Session, runs: Sequence[Run]) -> mne.io.BaseRaw:
    if not runs:
        raise InputError(f"{session.id} holds no EEG.")
    if len({(run.channels, run.rate_hz) for run in runs}) > 1:
        raise InputError(f"{session.id} was resumed with other channels or another rate. Export it, and read each run.")
    with mne.use_log_level("error"):
        raws = [_raw(session, run) for run in runs]
        for later in raws[1:]:
            raws[0].append(later)
    return raws[0]


def _raw(session: Session, run: Run) -> mne.io.BaseRaw:
    recording, manifest = run.streamed(), session.manifest
    info = info_of(recording, manifest.settings.amplifier.mains_hz, run.excluded)
    info["description"] = "Simulated EEG" if run.simulated else None
    volts = np.concatenate(list(recording.blocks()), axis=1, dtype=np.float64)
    volts *= 1e-6
    raw = mne.io.RawArray(volts, info)
    raw.set_montage("colin27_1005", match_case=False, on_missing="ignore")
    raw.set_annotations(annotations_of(recording, lambda marker: concept_in(marker, manifest.catalogue)))
    # MNE filters up to an EDGE, and drops an epoch only for what is BAD.
    for sample in recording.breaks:
        raw.annotations.append(sample / run.rate_hz, 0, "BAD boundary")
    return raw
