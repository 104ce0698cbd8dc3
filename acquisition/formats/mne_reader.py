"""Every format that MNE reads, continuous or in epochs."""

import contextlib
import io
import re
import warnings
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import mne
import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from ...base.extras import how_to_install
from ..channels.units import SIZES_UV, size_uv
from ..recording import MARKED_BAD, Event
from .edf import EdfFile
from .sidecars import is_export
from .signals import Signals, event_at

SIMULATED = "Simulated EEG"
_BREAK = re.compile(r"((BAD|EDGE) )?boundary|New Segment/.*|BAD_ACQ_SKIP", re.IGNORECASE)
_BLOCK_VALUES = 50_000_000
_CURRY = "Curry", "curryreader"
_MAKERS = {
    ".cnt": ("Neuroscan or ANT Neuro", "antio"),
    ".mff": ("EGI", "mffpy"),
    ".nedf": ("Neuroelectrics", "defusedxml"),
    **dict.fromkeys((".cdt", ".dap", ".rs3", ".cef"), _CURRY),
    ".dat": ("Curry or BCI2000", "curryreader"),
    ".eeg": ("Nihon Kohden's, and no BrainVision header (.vhdr, .ahdr) of its name is beside it", "mne"),
}
"""For endings that do not say it: whose format MNE tries, and the package that this takes."""


def formats_tried(path: Path) -> str:
    """Finish the sentence "It cannot be read as"."""
    tried, package = _MAKERS.get(path.suffix.lower(), (f"a {path.suffix or 'nameless kind of'} file, by MNE", "mne"))
    cure = how_to_install("formats")
    return tried if find_spec(package) else f"{tried}. It may need {package}, which is not installed. {cure}"


def read_with_mne(path: Path) -> Signals:
    ending = path.suffix.lower()
    # MNE logs to standard output, which belongs to --json.
    with (
        warnings.catch_warnings(record=True) as warned,
        contextlib.redirect_stdout(io.StringIO()),
        mne.use_log_level("warning"),
    ):
        warnings.simplefilter("always")
        edf = EdfFile.open(path) if ending in (".edf", ".bdf") else None
        opened = mne.io.read_raw(path, encoding="latin1", exclude=edf.faster_than_eeg()) if edf else _open(path, ending)
        signals = _from_epochs(opened) if isinstance(opened, mne.BaseEpochs) else _from_raw(opened, is_export(path))
        if edf:
            edf.mend(signals)
        if ending == ".set" and isinstance(opened, mne.BaseEpochs):
            _name_by_time_zero(signals, mne.read_annotations(path))
    if not is_export(path):
        _note_units(signals, opened, ending)
    signals.mark_bad(signals.events)
    if ending == ".gdf":  # its code for a rejected trial
        signals.mark_bad([replace(event, name="BAD") for event in signals.events if event.name == "1023"])
    if ending == ".cnt":  # ANT's amplifiers stop recording while they measure
        signals.breaks += [event.sample for event in signals.events if event.name == "impedance"]
    said, seconds = " ".join(str(warning.message) for warning in warned), signals.raw.shape[1] / signals.rate_hz
    if re.search("does not match the file size|Invalid tag", said):
        signals.notes.append(f"The file is cut short or was never closed: anything after {seconds:.1f} s is lost.")
    elif (omitted := re.search(r"Omitted (\d+) annotation", said)) and not (edf and edf.discontinuous):
        signals.notes.append(f"{omitted[1]} markers lie outside its {seconds:.1f} s of EEG. Is the file cut short?")
    if re.search(r"MarkerFile.*not found", said):
        signals.notes.append("Its marker file (.vmrk) is not where its header says, so markers may be missing.")
    return signals


def _open(path: Path, ending: str) -> Any:
    if is_fif := path.name.lower().endswith((".fif", ".fif.gz")):
        with contextlib.suppress(Exception):  # `what` takes a second to load, so the usual kind is tried first
            return mne.io.read_raw_fif(path)
    content = mne.what(path) if is_fif else "raw"
    if content == "epochs":
        return mne.read_epochs(path, proj=False)
    if content not in ("raw", "unknown"):
        raise InputError(f"It holds MNE's {content} data, which has no single trials. Give a raw or an epochs file.")
    try:
        return {".cnt": _open_cnt, ".raw": mne.io.read_raw_egi}.get(ending, mne.io.read_raw)(path)
    except TypeError:  # how MNE says that an EEGLAB file holds epochs
        if ending != ".set":
            raise
        return mne.read_epochs_eeglab(path)


def _open_cnt(path: Path) -> Any:
    """`read_raw` would try ANT's library on any file that is not Neuroscan's, which crashes the process."""
    with path.open("rb") as file:
        if file.read(4) in (b"RIFF", b"RF64"):
            return mne.io.read_raw_ant(path)
    with contextlib.suppress(RuntimeError):
        return mne.io.read_raw_cnt(path)
    # The header does not give the width of a sample. Two of 16 bits, read as one, are 65,536 times too large.
    wide = mne.io.read_raw_cnt(path, data_format="int32")
    size = size_uv(1e6 * np.asarray(wide.get_data(stop=wide.n_times // 10)), wide.info["sfreq"])
    return mne.io.read_raw_cnt(path, data_format="int16") if size > SIZES_UV[1] else wide


def _note_units(signals: Signals, opened: Any, ending: str) -> None:
    """MNE calls everything volts, also where it did not know the unit and left the numbers as they were."""
    if ending in (".edf", ".bdf", ".gdf"):
        signals.gains = gains = opened._raw_extras[0]["units"]
        declared = [opened._orig_units.get(name, "") for name in opened.ch_names]
        signals.units = [unit if gain == 1 else "V" for unit, gain in zip(declared, gains, strict=True)]
    elif ending in (".vhdr", ".ahdr"):
        signals.gains = np.array([channel["range"] for channel in opened.info["chs"]])
    elif ending not in (".fif", ".gz"):  # the other makers store microvolts
        signals.gains = np.where(np.equal(signals.types, "stim"), 1, 1e-6)


def _name_by_time_zero(signals: Signals, markers: Any) -> None:
    """MNE joins the names of all the events in an EEGLAB epoch, which may include the next trial's cue."""
    zeros = {event.sample for event in signals.events}
    every = [event_at(str(marker["description"]), marker["onset"], signals.rate_hz) for marker in markers]
    if len(every) > len(zeros) or any(event.sample in zeros for event in every):
        signals.events = [event for event in every if event.sample in zeros]
    if unnamed := len(zeros - {event.sample for event in signals.events}):
        signals.notes.append(f"{unnamed} epochs have no event at time zero, and are left out.")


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


def _from_raw(raw: Any, in_microvolts: bool) -> Signals:
    """An export is read in microvolts, which gives its numbers back exactly. Volts in 32 bits would round them."""
    samples = np.empty((len(raw.ch_names), raw.n_times), np.float32)
    block = _BLOCK_VALUES // len(raw.ch_names)  # MNE gives float64: an hour of 128 channels would take 4 GB at once
    done = 0
    while done < raw.n_times and block:
        stop = min(done + block, raw.n_times)
        try:
            samples[:, done:stop] = raw.get_data(start=done, stop=stop) * (1e6 if in_microvolts else 1)
            done = stop
        except (ValueError, RuntimeError, AssertionError):  # the file ends early: close in on its last whole sample
            block = (stop - done) // 2
            if not block and not done:
                raise
    if done < raw.n_times:
        warnings.warn("The header does not match the file size.", stacklevel=1)
    signals = _signals(raw.info, samples[:, :done])
    signals.units = ["uV"] * len(samples) if in_microvolts else signals.units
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
