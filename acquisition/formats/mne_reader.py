"""FIF, EDF, BDF, GDF, BrainVision and EEGLAB files, continuous or in epochs, read by MNE."""

import contextlib
import io
import re
import warnings
from pathlib import Path
from typing import Any

import mne
import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from ..recording import MARKED_BAD, Event
from .edf import EdfFile
from .signals import Signals, event_at

SIMULATED = "Simulated EEG"
_BREAK = re.compile(r"((BAD|EDGE) )?boundary|New Segment/.*|BAD_ACQ_SKIP", re.IGNORECASE)
_BLOCK_VALUES = 50_000_000


def read_with_mne(path: Path, kind: str) -> Signals:
    # MNE logs to standard output, which belongs to --json.
    with (
        warnings.catch_warnings(record=True) as warned,
        contextlib.redirect_stdout(io.StringIO()),
        mne.use_log_level("warning"),
    ):
        warnings.simplefilter("always")
        edf = EdfFile.open(path) if kind in ("EDF", "BDF") else None
        opened = mne.io.read_raw(path, encoding="latin1", exclude=edf.faster_than_eeg()) if edf else _open(path, kind)
        signals = _from_epochs(opened) if isinstance(opened, mne.BaseEpochs) else _from_raw(opened)
        if edf:
            edf.mend(signals)
    said, seconds = " ".join(str(warning.message) for warning in warned), signals.raw.shape[1] / signals.rate_hz
    if re.search("does not match the file size|Invalid tag", said):
        signals.notes.append(f"The file is cut short or was never closed: anything after {seconds:.1f} s is lost.")
    elif (omitted := re.search(r"Omitted (\d+) annotation", said)) and not (edf and edf.discontinuous):
        signals.notes.append(f"{omitted[1]} markers lie outside its {seconds:.1f} s of EEG. Is the file cut short?")
    if re.search(r"MarkerFile.*not found", said):
        signals.notes.append("Its marker file (.vmrk) is not where its header says, so markers may be missing.")
    return signals


def _open(path: Path, kind: str) -> Any:
    if kind == "BrainVision" and path.suffix != ".vhdr":
        raise InputError("A BrainVision header must end in .vhdr, in small letters. Rename it.")
    content = mne.what(path) if kind == "FIF" else "raw"
    if content == "epochs":
        return mne.read_epochs(path, proj=False)
    if content not in ("raw", "unknown"):
        raise InputError(f"It holds MNE's {content} data, which has no single trials. Give a raw or an epochs file.")
    try:
        return mne.io.read_raw(path)
    except TypeError:  # how MNE says that an EEGLAB file holds epochs
        if kind != "EEGLAB":
            raise
        return mne.read_epochs_eeglab(path)


def _signals(info: Any, raw: NDArray) -> Signals:
    labels = list(info["ch_names"])
    stems = [re.sub(r"-\d+$", "", label) for label in labels]  # MNE numbers a repeated label from 0
    return Signals(
        labels=[
            stem if {f"{stem}-0", f"{stem}-1"} <= {*labels} else old for stem, old in zip(stems, labels, strict=True)
        ],
        types=info.get_channel_types(),
        units=["V"] * len(labels),
        raw=raw,
        rate_hz=float(info["sfreq"]),
        unusable={labels.index(label): f"{MARKED_BAD} in the file" for label in info["bads"]},
        simulated=(info["description"] or "").startswith(SIMULATED),
        started=info["meas_date"],
    )


def _from_raw(raw: Any) -> Signals:
    samples = np.empty((len(raw.ch_names), raw.n_times), np.float32)
    block = _BLOCK_VALUES // len(raw.ch_names)  # MNE gives float64: an hour of 128 channels would take 4 GB at once
    done = 0
    while done < raw.n_times and block:
        stop = min(done + block, raw.n_times)
        try:
            samples[:, done:stop] = raw.get_data(start=done, stop=stop)
            done = stop
        except (ValueError, RuntimeError, AssertionError):  # the file ends early: close in on its last whole sample
            block = (stop - done) // 2
            if not block and not done:
                raise
    if done < raw.n_times:
        warnings.warn("The header does not match the file size.", stacklevel=1)
    signals = _signals(raw.info, samples[:, :done])
    for marker in raw.annotations:
        onset_s = marker["onset"] - raw.first_time
        event = event_at(str(marker["description"]), onset_s, signals.rate_hz, marker["duration"])
        if not _BREAK.fullmatch(event.name):
            signals.events.append(event)
        elif event.name == "BAD_ACQ_SKIP":  # MNE fills a pause with zeros
            stop = event.sample + round(marker["duration"] * signals.rate_hz)
            signals.breaks += [event.sample, stop]
        else:  # EEGLAB puts a boundary halfway between two samples
            signals.breaks.append(int(np.floor(event.onset_s * signals.rate_hz + 0.75)))
    return signals


def _from_epochs(epochs: Any) -> Signals:
    """Lay the epochs end to end, with a break at each join."""
    samples = epochs.get_data(copy=False).astype(np.float32)
    rate_hz = float(epochs.info["sfreq"])
    before = round(-epochs.times[0] * rate_hz)
    if before < 0:  # epochs that start after their event: what lies between is unknown
        samples, before = np.pad(samples, ((0, 0), (0, 0), (-before, 0)), constant_values=np.nan), 0
    count, channels, length = samples.shape
    signals = _signals(epochs.info, samples.transpose(1, 0, 2).reshape(channels, count * length))
    names = {code: name for name, code in epochs.event_id.items()}
    onsets = range(before, before + count * length, length)
    signals.events = [
        Event(names[code], onset / rate_hz, onset) for code, onset in zip(epochs.events[:, 2], onsets, strict=True)
    ]
    signals.breaks = list(range(length, count * length, length))
    signals.events_complete = True
    signals.notes.append(
        f"The file holds {count} epochs from {epochs.times[0]:g} to {epochs.times[-1]:g} s, "
        "so a trial's window must lie within that."
    )
    return signals
