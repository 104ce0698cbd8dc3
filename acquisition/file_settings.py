"""Settings that say what a source's channels and markers mean."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from ..base.errors import InputError
from ..base.section import Section
from .channels.montage import montage_names


def _ordered(window_s: tuple[float, float]) -> tuple[float, float]:
    if window_s[0] >= window_s[1]:
        raise ValueError("a window is [start, stop] in seconds, and must stop after it starts")
    return window_s


def _filled(concepts: dict[str, str]) -> dict[str, str]:
    for marker, concept in concepts.items():
        if not marker.strip() or not concept.strip().removeprefix("see/").removeprefix("imagine/"):
            raise ValueError(f'"{marker}" = "{concept}" needs both a marker and a concept, as in T1 = "dog"')
    return concepts


Window = Annotated[tuple[float, float], AfterValidator(_ordered)]
EventMap = Annotated[dict[str, str], AfterValidator(_filled)]


class ChannelSettings(Section):
    montage: tuple[str, ...] = ()
    """Names for a source that sends no scalp positions, in the order of its inputs: a list, the path of a montage
    file, or a preset (gtec64, biosemi64, acticap64). "-" marks an input that is not EEG."""
    reference: tuple[str, ...] = ()
    """Electrodes whose mean is subtracted from the others, such as ["A1", "A2"], or "average". Empty keeps the
    amplifier's reference. Recordings always keep the samples as they were sent."""
    exclude: tuple[str, ...] = ()
    """Channels to leave out. Those without a label are called Ch1, Ch2, ... after their column."""
    include: tuple[str, ...] = ()
    """Channels to use as EEG although their labels or types say otherwise."""
    unit: Literal["", "V", "mV", "uV", "nV"] = ""
    """The unit of the stored or sent numbers, whatever the source declares. Empty believes the source, but tells volts
    from microvolts by the size of the signal."""
    trigger: str = ""
    """A file's trigger channel. Empty takes every channel whose label or type says that it is one."""
    rules: Literal[1, 2] = 2
    """Sessions of release 0.1.0 keep 1: any channel that is not known to be something else is EEG, a declared unit
    wins over `unit`, and the size of the signal is not checked."""
    stream: str = ""
    """In an XDF file with several EEG streams, the one to read: its name, source id or number."""

    @field_validator("montage", mode="before")
    @classmethod
    def _read_montage(cls, value: Any, info: ValidationInfo) -> Any:
        """The names are kept in place of the path, so that a session replays without the file."""
        folder = (info.context or {}).get("folder", Path())  # that of the settings file
        return montage_names(value, folder) if isinstance(value, str) else value

    @field_validator("reference", "exclude", "include", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [name.strip() for name in value.split(",") if name.strip()] if isinstance(value, str) else value


class FileEvents(Section):
    pattern: str
    """The files meant, such as "*task-AVI*". It is matched against the end of the path, ignoring case."""
    map: EventMap = Field(default_factory=dict)
    """Markers and their concepts in these files."""
    window_s: Window | None = None
    """The trial in these files, in seconds from its marker."""


class EventSettings(Section):
    map: EventMap = Field(default_factory=dict)
    """Markers or trigger codes, and the concept of each: T1 = "dog", or "see/dog" for viewing. * stands for any
    text, and SOURCE:MARKER names one source. Markers of the form imagine/dog and see/dog need no entry."""
    files: tuple[FileEvents, ...] = ()
    """Maps and windows for some files only. They come before `map` and the decoder's window."""
    sample_column: str = ""
    """For a BIDS table that breaks the standard: the column that gives each event's sample, in place of `onset`. Its
    events are then named by `value`."""

    def with_options(self, options: Iterable[str] | None) -> Self:
        """Return these settings with each MARKER=CONCEPT added, ahead of everything in the settings file."""
        added: dict[str, str] = {}
        for option in options or ():
            marker, _, concept = (part.strip() for part in option.rpartition("="))
            try:
                _filled({marker: concept})
            except ValueError:
                raise InputError(f'--event "{option}" is not MARKER=CONCEPT. Write it as --event T1=dog.') from None
            if added.setdefault(marker, concept) != concept:
                raise InputError(f"--event maps {marker} to both {added[marker]} and {concept}. Keep one of them.")
        files = (FileEvents(pattern="*", map=added), *self.files) if added and self.files else self.files
        return self.model_copy(update={"map": self.map | added, "files": files})
