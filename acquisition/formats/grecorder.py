"""g.Recorder's HDF5 files. The subject's name and birth date, which they also hold, are never read."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import h5py

from ...base.errors import InputError
from ..recording import Event
from .signals import Signals, date_in


def read_grecorder(path: Path) -> Signals:
    with h5py.File(path, "r") as opened:
        file: Any = opened
        if "RawData/Samples" not in file:
            raise InputError("It is HDF5, but has no RawData/Samples as g.Recorder writes. Export it as EDF or FIF.")
        task = _xml(file, "RawData/AcquisitionTaskDescription")
        channels = task.findall("ChannelProperties/ChannelProperties")
        rate_hz = float(task.findtext("SamplingFrequency") or channels[0].findtext("SampleRate", ""))
        return Signals(
            labels=[channel.findtext("ChannelName", "") for channel in channels],
            types=[
                "trigger" if channel.findtext("IsTriggerChannel") == "true" else channel.findtext("ChannelType", "")
                for channel in channels
            ],
            units=[_xml(file, "RawData/DAQDeviceDescription").findtext("Unit", "")] * len(channels),
            raw=file["RawData/Samples"][()].T,
            rate_hz=rate_hz,
            started=date_in(task.findtext("RecordingDateBegin")),
            events=_events(file, rate_hz),
        )


def _events(file: Any, rate_hz: float) -> list[Event]:
    """Name each event after its trigger line or marker key, with the value where that is more than "on"."""
    if "AsynchronData/Time" not in file:
        return []
    lines = {line.findtext("ID"): line for line in _xml(file, "AsynchronData/AsynchronSignalTypes")}
    columns = (file[f"AsynchronData/{key}"][()].ravel().tolist() for key in ("Time", "TypeID", "Value"))
    events = []
    for sample, line_id, value in zip(*columns, strict=True):
        line = lines.get(str(line_id), ElementTree.Element("unknown"))
        name = (line.findtext("Name") or str(line_id)).strip()
        if description := line.findtext("Description", "").strip():
            name = f"{name}/{description}"
        if value != 1 or line.findtext("IsCombinedSignal") == "true":
            name = f"{name}/{value}"
        events.append(Event(name, sample / rate_hz, int(sample)))
    return events


def _xml(file: Any, key: str) -> ElementTree.Element:
    return ElementTree.fromstring(file[key][0]) if key in file else ElementTree.Element("missing")
