"""Settings of the amplifier and the clocks."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from ..base.section import Section


class AmplifierSettings(Section):
    backend: Literal["lsl", "gtec"] = "lsl"
    """Where EEG comes from: any LSL stream, or a g.tec amplifier through g.NEEDaccess."""
    stream: str | None = None
    """The LSL stream's name or source id, with `@host` after it if need be. Without it there must be one EEG stream."""
    wait_s: float = Field(default=10.0, gt=0, le=3600)
    """How long to look for the amplifier before giving up."""
    mains_hz: Literal[50, 60] = 50
    """The mains frequency: 60 in the Americas and parts of Asia, 50 elsewhere."""
    manufacturer: str | None = None
    """For exports: who made the amplifier. Without it, what the stream says."""
    wired_reference: str | None = None
    """For exports: where the amplifier's reference electrode sits. Without it, what the stream says."""
    serial: str | None = None
    """g.tec only: the amplifier's serial. Without it there must be one amplifier."""
    rate_hz: int | None = Field(default=None, ge=128, le=4800)
    """g.tec only: the sampling rate. Without it, 512, or 500 for a g.Nautilus."""
    channel_count: int | None = Field(default=None, ge=1, le=256)
    """g.tec only: record this many inputs, from the first. Without it, all that the amplifier offers."""
    active_electrodes: bool = True
    """g.HIamp only: whether the electrodes are active ones, which changes how impedances are measured."""
    range_mv: float | None = Field(default=None, gt=0)
    """g.Nautilus only: the inputs' range either side of zero, which g.tec calls sensitivity. Without it, the finest."""
    pygds: Path | None = None
    """g.tec only: the vendor's pygds.py, or its folder, where `doctor` does not find it."""


class ClockSettings(Section):
    display_lag_s: float = Field(default=0.0, ge=-1, le=1)
    """Time from a frame's stamp to its light, which `lag` measures. Headset events are moved later by this much."""
    amplifier_lag_s: float = Field(default=0.0, ge=0, le=1)
    """Measured time from the scalp to a sample's stamp. Events are moved later by this much."""

    def delay_since(self, earlier: "ClockSettings", from_headset: bool) -> float:
        """Return how many seconds later these lags put an event than the `earlier` ones did."""
        display_s = (self.display_lag_s - earlier.display_lag_s) * from_headset
        return self.amplifier_lag_s - earlier.amplifier_lag_s + display_s
