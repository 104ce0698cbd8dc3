"""XDF files, whole or torn: one EEG stream, and the markers of every other stream placed on its samples."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import InputError
from ..channels.electrodes import scalp_xy
from ..formats.signals import Signals, date_in
from ..formats.triggers import trigger_events
from ..recording import IN_A_GAP, Event
from ..timing.segments import find_small_losses
from ..timing.timeline import bounded, find_breaks, locate, locate_all
from .loader import Stream, header_field, load_streams

REACH_S = 10.0
"""How far from its samples a recorder may write a marker."""
_MARKER_TYPE = re.compile(r"marker|event|trig|stim", re.IGNORECASE)


def read_xdf(path: Path, wanted: str) -> Signals:
    """Read the EEG stream whose name, source id or number is `wanted`, or the only one."""
    streams, notes = load_streams(path)
    eeg = _choose(streams, wanted, notes)
    rate_hz, stamps_s = _rate_hz(eeg), eeg["time_stamps"]
    breaks = find_breaks(stamps_s, rate_hz)
    longest = max(np.split(stamps_s, breaks), key=len)
    span_s = longest[-1] - longest[0]
    if span_s > 10 and abs((came_hz := (len(longest) - 1) / span_s) / rate_hz - 1) > 0.02:
        notes.append(f"The EEG declares {rate_hz:g} Hz, but came at {came_hz:.1f} Hz.")
        breaks = find_breaks(stamps_s, came_hz)
    else:
        came_hz = rate_hz
    events: list[Event] = []
    others = {}
    for stream in streams:
        if stream is eeg:
            continue
        if markers := _markers(stream):
            # A trial that a second stream relays counts once.
            known = {(event.name, event.sample) for event in events if event.name.startswith(("imagine/", "see/"))}
            placed = _place(markers, stream, eeg, came_hz, breaks)
            events += [event for event in placed if (event.name, event.sample) not in known]
        else:
            others[_title(stream)] = "neither the EEG nor markers" if len(stream["time_stamps"]) else "empty"
    return Signals(
        labels=_channels(eeg, "label"),
        types=_channels(eeg, "type"),
        units=_channels(eeg, "unit"),
        raw=eeg["time_series"].T,
        rate_hz=rate_hz,
        events=events,
        breaks=[*breaks, *eeg.get("losses", ())],
        small_losses=find_small_losses(stamps_s, came_hz),
        unread=others,
        notes=notes,
        simulated=_text(eeg["info"], "desc", "simulated").lower() == "true",
        started=date_in(header_field(path, "datetime")),
    )


def _choose(streams: list[Stream], wanted: str, notes: list[str]) -> Stream:
    signals = [s for s in streams if _text(s["info"], "channel_format") != "string" and len(s["time_stamps"])]
    if wanted:
        found = [s for s in signals if wanted in (_text(s["info"], "name"), _text(s["info"], "source_id"))]
        found = found or [s for s in signals if wanted == str(s["info"]["stream_id"])]
    else:
        found = [s for s in signals if _text(s["info"], "type").lower() == "eeg"]
        found = found or [s for s in signals if _rate_hz(s) > 0 and _passes_for_eeg(s)]
    listing = "; ".join(map(_describe, found or streams)) or "none"
    cure = "Name one by its number with `stream` under [channels] in the settings"
    if len(found) > 1:
        raise InputError(f"It holds {len(found)} EEG streams: {listing}. {cure}.")
    if not found and not any(_rate_hz(stream) > 0 for stream in signals):
        cause = "markers only, and no EEG" if any(map(_markers, streams)) else "no EEG samples"
        raise InputError(
            " ".join([f"It holds {cause}. Its streams: {listing}.", *notes, "Open the file that has the EEG."])
        )
    if not found:
        cause = f'No stream with samples is called "{wanted}"' if wanted else "It has no EEG stream"
        raise InputError(f"{cause}. Its streams: {listing}. {cure}, if it is EEG.")
    if not _rate_hz(found[0]) > 0:
        raise InputError(f"Its EEG declares no sampling rate: {listing}. Resample it, and save it as FIF.")
    return found[0]


def _passes_for_eeg(stream: Stream) -> bool:
    labels = _channels(stream, "label")
    kind = _text(stream["info"], "type").lower()
    return "eeg" in kind or kind == "exg" or 2 * sum(scalp_xy(label) is not None for label in labels) > len(labels)


def _markers(stream: Stream) -> dict[int, str]:
    """Return each marker's text by its sample. Any stream of strings holds markers, whatever type it declares."""
    series = stream["time_series"]
    form, typed = _text(stream["info"], "channel_format"), _MARKER_TYPE.search(_text(stream["info"], "type"))
    if form == "string":
        texts = ["/".join(part.strip() for part in sample if part.strip()) for sample in series]
    elif typed and _rate_hz(stream) > 0 and len(series) > 1 and (series[1:, 0] == series[:-1, 0]).mean() > 0.75:
        return {event.sample: event.name for event in trigger_events(series[:, 0], 1.0)}
    elif typed or (_rate_hz(stream) == 0 and series.shape[1] == 1 and (series % 1 == 0).all()):
        texts = [f"{code:.12g}" for code in series[:, 0].tolist()]
    else:
        return {}
    return {index: text for index, text in enumerate(texts) if text and np.isfinite(stream["time_stamps"][index])}


def _place(markers: dict[int, str], stream: Stream, eeg: Stream, rate_hz: float, breaks: list[int]) -> list[Event]:
    stamps_s = eeg["time_stamps"]
    earliest_s, latest_s, ends = stamps_s.min(), stamps_s.max(), np.array([*breaks, len(stamps_s)]) - 1
    times_s = list(map(bounded, stream["time_stamps"][list(markers)].tolist()))
    events = []
    for (index, text), time_s, sample in zip(
        markers.items(), times_s, locate_all(stamps_s, times_s, rate_hz), strict=True
    ):
        fault = None
        if sample is None and time_s < earliest_s:
            sample = min(round((time_s - stamps_s[0]) * rate_hz), -1)
        elif sample is None and time_s > latest_s:
            sample = len(stamps_s) + round((time_s - latest_s) * rate_hz)
        elif sample is None:
            # Where the clock passed that time twice, the marker's place in the file tells which is meant.
            written, reach = int(np.searchsorted(eeg["chunks"], stream["chunks"][index])), round(REACH_S * rate_hz)
            start = max(written - reach, 0)
            if (near := locate(stamps_s[start : written + reach], time_s, rate_hz)) is not None:
                sample = start + near
            else:
                sample, fault = int(ends[np.abs(stamps_s[ends] - time_s).argmin()]), IN_A_GAP
        events.append(Event(text, sample / _rate_hz(eeg), sample, fault))
    return events


def _nodes(node: Any, *keys: str) -> list[Any]:
    """Follow a path through XML as pyxdf gives it: dicts of lists, with None for an empty element."""
    nodes = [node]
    for key in keys:
        nodes = [child for parent in nodes if isinstance(parent, dict) for child in parent.get(key) or []]
    return nodes


def _text(node: Any, *keys: str) -> str:
    return next((text.strip() for text in _nodes(node, *keys) if isinstance(text, str)), "")


def _channels(stream: Stream, key: str) -> list[str]:
    count = int(_text(stream["info"], "channel_count"))
    channels = _nodes(stream["info"], "desc", "channels", "channel")
    return ([_text(channel, key) for channel in channels] + [""] * count)[:count]


def _rate_hz(stream: Stream) -> float:
    return float(_text(stream["info"], "nominal_srate"))


def _title(stream: Stream) -> str:
    return f'stream {stream["info"]["stream_id"]} "{_text(stream["info"], "name")}"'


def _describe(stream: Stream) -> str:
    facts = [f"{key} {text}" for key in ("type", "hostname", "source_id") if (text := _text(stream["info"], key))]
    return f"{_title(stream)} ({', '.join([*facts, str(len(stream['time_stamps'])) + ' samples'])})"
