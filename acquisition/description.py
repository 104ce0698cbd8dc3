"""What a stream says about itself, and the XML in which LSL and XDF both hold that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

FORMATS = {"float32": "<f4", "double64": "<f8", "int8": "<i1", "int16": "<i2", "int32": "<i4", "int64": "<i8"}
NAUTILUS_OHMS = 4_000, 501_000
"""g.tec's header says that a g.Nautilus clips its impedances to this range."""


@dataclass(frozen=True)
class StreamDescription:
    """`labels`, `types` and `units` hold one string a column, empty where the sender gives none."""

    name: str
    source_id: str
    host: str
    rate_hz: float
    labels: tuple[str, ...]
    types: tuple[str, ...]
    units: tuple[str, ...]
    impedances_kohm: tuple[float | None, ...] = ()
    """One a column, None where unknown; empty where the amplifier gives none at all."""
    simulated: bool = False
    format: str = "float32"
    """The type of the samples, by its LSL name."""
    sent_xml: str = field(default="", compare=False, repr=False)
    """The sender's own header, which the recording keeps whole."""

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(FORMATS[self.format])

    @property
    def manufacturer(self) -> str:
        return ", ".join(self._said("desc/acquisition/manufacturer") or self._said("desc/manufacturer"))

    @property
    def reference(self) -> str:
        """What the sender says that it measures against, in XDF's terms. Empty if it does not say."""
        if {"no", "false"} & {text.lower() for text in self._said("desc/reference/subtracted")}:
            return ""
        is_average = {"yes", "true"} & {text.lower() for text in self._said("desc/reference/common_average")}
        return (
            "average" if is_average else ", ".join(self._said("desc/reference/label") or self._said("desc/reference"))
        )

    def _said(self, path: str) -> list[str]:
        return [
            text for node in ElementTree.fromstring(self.to_xml()).findall(path) if (text := (node.text or "").strip())
        ]

    @classmethod
    def from_xml(cls, xml: str) -> "StreamDescription":
        info = ElementTree.fromstring(xml)
        count = int(info.findtext("channel_count", "0"))
        channels = info.findall("desc/channels/channel")[:count]

        def column(tag: str) -> tuple[str, ...]:
            return tuple(channel.findtext(tag, "").strip() for channel in channels) + ("",) * (count - len(channels))

        readings = [_number(text) for text in column("impedance")]
        # g.tec's connector passes on the driver's readings, and names the serial as the model.
        is_gtec = info.findtext("desc/acquisition/manufacturer", "").lower() == "g.tec"
        serial = info.findtext("desc/acquisition/model") or info.findtext("source_id", "")
        return cls(
            name=info.findtext("name", ""),
            source_id=info.findtext("source_id", ""),
            host=info.findtext("hostname", ""),
            rate_hz=float(info.findtext("nominal_srate", "0")),
            labels=column("label"),
            types=column("type"),
            units=column("unit"),
            impedances_kohm=gtec_impedances_kohm(serial, readings) if is_gtec else _known(readings),
            simulated=info.findtext("desc/simulated", "").strip().lower() == "true",
            format=info.findtext("channel_format", ""),
            sent_xml=xml,
        )

    def to_xml(self, kind: str = "EEG") -> str:
        if self.sent_xml:
            return self.sent_xml
        info = element(
            "info",
            name=self.name,
            type=kind,
            channel_count=len(self.labels),
            nominal_srate=self.rate_hz,
            channel_format=self.format,
            source_id=self.source_id,
            hostname=self.host,
        )
        desc = SubElement(info, "desc")
        channels = SubElement(desc, "channels")
        for index, label in enumerate(self.labels):
            channels.append(element("channel", label=label, type=self.types[index], unit=self.units[index]))
            if self.impedances_kohm and self.impedances_kohm[index] is not None:
                SubElement(channels[-1], "impedance").text = str(self.impedances_kohm[index])
        if self.simulated:
            SubElement(desc, "simulated").text = "true"
        return ElementTree.tostring(info, encoding="unicode")


def element(tag: str, /, **children: object) -> Element:
    parent = Element(tag)
    for name, value in children.items():
        SubElement(parent, name).text = str(value)
    return parent


def gtec_impedances_kohm(serial: str, readings: Sequence[float]) -> tuple[float | None, ...]:
    """Convert the driver's readings, or return none of them if their unit is in doubt.

    g.tec documents ohms, but some programs read a g.Nautilus's as kilohms. Taken for ohms, those would make the worst
    electrode look perfect. So they count only if all lie in the range that is documented for ohms.
    """
    lowest, highest = NAUTILUS_OHMS
    if serial.startswith("NA-") and any(0 <= value < lowest or value > highest for value in readings):
        return ()
    return _known([value / 1000 for value in readings])


def _known(readings: Sequence[float]) -> tuple[float | None, ...]:
    """A negative reading is an error code, or stands for one that was not taken."""
    known = tuple(value if 0 <= value < math.inf else None for value in readings)
    return known if any(value is not None for value in known) else ()


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
