"""XDF files, whole or torn: one EEG stream, and the markers of every other stream placed on its samples."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from ..channels.electrodes import scalp_xy
from ..channels.layout import unicorn_types
from ..formats.signals import Signals, date_in
from ..formats.triggers import is_line, marker_sources, marker_texts, trigger_events
from ..recording import IN_A_GAP, Event
from ..timing.rate import rate_from_stamps
from ..timing.segments import find_small_losses
from ..timing.timeline import bounded, find_breaks, locate, locate_all
from .loader import Stream, header_field, load_streams

REACH_S = 10.0
"""How far from its samples a recorder may write a marker."""
FAR_S = 600.0
"""Markers that all lie further than this from the EEG are on another clock."""
_MARKER_TYPE = re.compile(r"marker|event|trig|stim", re.IGNORECASE)


def read_xdf(path: Path, wanted: str) -> Signals:
    """Read the EEG stream whose name, source id or number is `wanted`, or the only one."""
    streams, notes = load_streams(path)
    eeg = _choose(streams, wanted, notes)
    declared_hz, stamps_s = _rate_hz(eeg), eeg["time_stamps"]
    rate_hz, came_hz = _rates_hz(stamps_s, declared_hz, notes)
    breaks = find_breaks(stamps_s, came_hz)
    events: list[Event] = []
    others, owners = {}, {}
    for stream in streams:
        if stream is eeg:
            continue
        name, identity = _text(stream["info"], "name"), _text(stream["info"], "source_id") or id(stream)
        if len(stream["time_stamps"]) and owners.setdefault(name, identity) != identity:
            name = f"{name}#{stream['info']['stream_id']}"
        if markers := _markers(stream, name):
            # A trial that a second stream relays counts once.
            known = {(event.name, event.sample) for event in events if event.name.startswith(("imagine/", "see/"))}
            placed = _place(markers, stream, eeg, came_hz, breaks)
            notes += {event.fault for event in placed if event.fault} - {IN_A_GAP}
            events += [replace(e, onset_s=e.sample / rate_hz) for e in placed if (e.name, e.sample) not in known]
        else:
            others[_title(stream)] = "neither the EEG nor markers" if len(stream["time_stamps"]) else "empty"
    return Signals(
        labels=_channels(eeg, "label"),
        types=list(_unicorn_types(eeg) or _channels(eeg, "type")),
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
        found = found or [s for s in signals if _passes_for_eeg(s)]
    listing = "; ".join(map(_describe, found or streams)) or "none"
    cure = "Name one by its number with `stream` under [channels] in the settings"
    if len(found) > 1:
        raise InputError(f"It holds {len(found)} EEG streams: {listing}. {cure}.")
    if not found and not any(_rate_hz(stream) > 0 for stream in signals):
        cause = "markers only, and no EEG" if any(_markers(s, "") for s in streams) else "no EEG samples"
        raise InputError(
            " ".join([f"It holds {cause}. Its streams: {listing}.", *notes, "Open the file that has the EEG."])
        )
    if not found:
        cause = f'No stream with samples is called "{wanted}"' if wanted else "It has no EEG stream"
        raise InputError(f"{cause}. Its streams: {listing}. {cure}, if it is EEG.")
    return found[0]


def _passes_for_eeg(stream: Stream) -> bool:
    labels, kind = _channels(stream, "label"), _text(stream["info"], "type").lower()
    placed = sum(scalp_xy(label) is not None for label in labels)
    named = _rate_hz(stream) > 0 and ("eeg" in kind or kind == "exg")
    return named or 2 * placed > len(labels) or bool(_unicorn_types(stream))


def _unicorn_types(stream: Stream) -> tuple[str, ...] | None:
    return unicorn_types(_text(stream["info"], "type"), _rate_hz(stream), _channels(stream, "label"))


def _rates_hz(stamps_s: NDArray[np.float64], declared_hz: float, notes: list[str]) -> tuple[float, float]:
    """Return the rate at which the EEG was sampled, and that at which it came. Lost packets lower only the second."""
    came_hz = rate_from_stamps(stamps_s, declared_hz)
    if not (came_hz or declared_hz > 0):
        raise InputError(
            "Its EEG declares no sampling rate, and its stamps show none. Resample it, and save it as FIF."
        )
    if not came_hz or abs(came_hz - declared_hz) < 0.02 * declared_hz or (declared_hz > 0 and np.ptp(stamps_s) < 10):
        return declared_hz, declared_hz
    rate_hz = declared_hz if 0.9 * declared_hz < came_hz < declared_hz else float(max(round(came_hz), 1))
    notes.append(f"The EEG declares {declared_hz:g} Hz, and came at {came_hz:.1f} Hz. It is read at {rate_hz:g} Hz.")
    return rate_hz, came_hz


def _markers(stream: Stream, name: str) -> list[Event]:
    """Return the markers by their samples in their own stream. Any stream of strings holds some, whatever its type."""
    series, stamps_s, rate_hz = stream["time_series"], stream["time_stamps"], _rate_hz(stream)
    sources = marker_sources(name, _channels(stream, "label"))
    if _text(stream["info"], "channel_format") != "string":
        typed = _MARKER_TYPE.search(_text(stream["info"], "type"))
        if not (typed or (rate_hz == 0 and len(sources) == 1 and (series % 1 == 0).all())):
            return []
        if is_line(stamps_s, rate_hz):
            return [
                e for line, source in zip(series.T, sources, strict=True) for e in trigger_events(line, rate_hz, source)
            ]
    return [
        Event(text, 0.0, index, source=source)
        for index, sample in enumerate(series)
        for source, text in zip(sources, marker_texts(sample, rate_hz), strict=True)
        if text and np.isfinite(stamps_s[index])
    ]


def _place(markers: list[Event], stream: Stream, eeg: Stream, rate_hz: float, breaks: list[int]) -> list[Event]:
    stamps_s = eeg["time_stamps"]
    earliest_s, latest_s, ends = stamps_s.min(), stamps_s.max(), np.array([*breaks, len(stamps_s)]) - 1
    stamped_s = stream["time_stamps"][[marker.sample for marker in markers]]
    times_s, astray = list(map(bounded, stamped_s.tolist())), None
    if (apart_s := max(earliest_s - stamped_s.max(), stamped_s.min() - latest_s)) > FAR_S:
        astray = (
            f"The markers of {_title(stream)} and the EEG are on different clocks, {apart_s:.2g} s apart. Record again "
            "with every sender stamping by LSL's local_clock; muse-lsl needs --lsltime for that."
        )
    events = []
    for marker, time_s, sample in zip(markers, times_s, locate_all(stamps_s, times_s, rate_hz), strict=True):
        fault = astray
        if sample is None and time_s < earliest_s:
            sample = min(round((time_s - stamps_s[0]) * rate_hz), -1)
        elif sample is None and time_s > latest_s:
            sample = len(stamps_s) + round((time_s - latest_s) * rate_hz)
        elif sample is None:
            # Where the clock passed that time twice, the marker's place in the file tells which is meant.
            written = int(np.searchsorted(eeg["chunks"], stream["chunks"][marker.sample]))
            start = max(written - (reach := round(REACH_S * rate_hz)), 0)
            if (near := locate(stamps_s[start : written + reach], time_s, rate_hz)) is not None:
                sample = start + near
            else:
                sample, fault = int(ends[np.abs(stamps_s[ends] - time_s).argmin()]), IN_A_GAP
        events.append(replace(marker, sample=sample, fault=fault))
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
