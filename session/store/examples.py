"""Labelled EEG to fit a model from.

Examples hold samples, not covariances, so that other bands, a shorter window or a better decoder are all refits.
"""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from ...base.files import atomic_write
from ...decoder.data import ConceptSpace
from ..engine.record import Record
from .documents import Document


class Label(Record):
    concept: str | None
    """None for eyes-open rest."""
    day: str
    rate_hz: float
    window_s: tuple[float, float]
    """The decoded window at the time, of which the samples are the whole."""
    block: int = 0
    dead: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Example:
    label: Label
    samples_uv: NDArray[np.float32]
    """(n_channels, n_times)"""


class _Header(Document):
    channels: tuple[str, ...]
    labels: tuple[Label, ...]
    encoder: str
    concepts: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Examples:
    channels: tuple[str, ...]
    items: tuple[Example, ...]
    targets: ConceptSpace
    """The vectors of the examples' concepts, for use with a catalogue that lacks them."""
    encoder: str

    def save(self, path: Path) -> None:
        labels = tuple(example.label for example in self.items)
        header = _Header(channels=self.channels, labels=labels, encoder=self.encoder, concepts=self.targets.ids)
        with atomic_write(path) as file:
            np.savez(
                file,
                *(example.samples_uv for example in self.items),
                header=np.frombuffer(header.model_dump_json().encode(), np.uint8),
                cls=self.targets.cls,
                middle=self.targets.middle,
            )

    @staticmethod
    def load(path: Path) -> "Examples":
        try:
            with path.open("rb") as file, np.load(file) as arrays:
                header = _Header.parse(arrays["header"].tobytes(), path)
                items = tuple(Example(label, arrays[f"arr_{index}"]) for index, label in enumerate(header.labels))
                targets = ConceptSpace(header.concepts, arrays["cls"], arrays["middle"])
        except (OSError, EOFError, KeyError, ValueError, BadZipFile) as error:
            raise InputError(
                f"{path} cannot be read ({error}). Restore it from a backup, or calibrate again."
            ) from None
        return Examples(header.channels, items, targets, header.encoder)
