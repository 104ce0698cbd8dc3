"""Labelled EEG to fit a model from.

Examples hold samples, not covariances, so that other bands, a shorter window or a better decoder are all refits.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...base import archive
from ...decoder.data import ConceptSpace
from ..engine.record import Record
from .upgrade import upgraded_examples


class Label(Record):
    concept: str | None
    """None for eyes-open rest."""
    day: str
    rate_hz: float
    window_s: tuple[float, float]
    """The decoded window at the time, of which the samples are the whole."""
    block: int = 0
    dead: tuple[str, ...] = ()
    cue_s: float | None = None
    length_s: float | None = None
    """When the concept was made known and when the trial ended, where that is on record. The controls read both."""


@dataclass(frozen=True, eq=False)
class Example:
    label: Label
    samples_uv: NDArray[np.float32]
    """(n_channels, n_times)"""


@dataclass(frozen=True, eq=False)
class Examples:
    channels: tuple[str, ...]
    items: tuple[Example, ...]
    targets: ConceptSpace
    """The vectors of the examples' concepts, for use with a catalogue that lacks them."""
    encoder: str

    def save(self, path: Path) -> None:
        tree = {
            "channels": self.channels,
            "labels": [example.label.model_dump() for example in self.items],
            "samples_uv": [example.samples_uv for example in self.items],
            "targets": self.targets,
            "encoder": self.encoder,
        }
        archive.save(path, "examples", tree)

    @staticmethod
    def load(path: Path) -> "Examples":
        tree = archive.load(path, "examples", upgraded_examples)
        items = tuple(map(Example, map(Label.model_validate, tree["labels"]), tree["samples_uv"]))
        return Examples(tree["channels"], items, ConceptSpace(**tree["targets"]), tree["encoder"])
