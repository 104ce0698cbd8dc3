"""What a decoder is fitted from: the concepts that it can name, and labelled trials."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from ..base.vectors import unit
from .fitting.similarity import diffusion_coordinates


@dataclass(frozen=True, eq=False)
class ConceptSpace:
    """Each concept's mean CLS and middle-layer vector, both (n_concepts, width)."""

    ids: tuple[str, ...]
    cls: NDArray[np.floating]
    middle: NDArray[np.floating]

    @staticmethod
    def unrelated(ids: Sequence[str]) -> "ConceptSpace":
        """Return a space for labels that no catalogue describes."""
        return ConceptSpace(tuple(ids), np.eye(len(ids)), np.eye(len(ids)))

    def extended(self, ids: Sequence[str], cls: NDArray[np.floating], middle: NDArray[np.floating]) -> "ConceptSpace":
        """Return this space followed by those of the given concepts that it lacks. Vectors are (n_given, width)."""
        new = sorted({ids.index(concept) for concept in ids if concept not in self._rows})
        if not new:
            return self
        return ConceptSpace(
            (*self.ids, *(ids[row] for row in new)),
            np.vstack([self.cls, np.asarray(cls)[new]]),
            np.vstack([self.middle, np.asarray(middle)[new]]),
        )

    def narrowed(self, rows: NDArray[np.intp]) -> "ConceptSpace":
        """Return the concepts at `rows` (n_kept,), as alike as they are in the whole space."""
        part = ConceptSpace(tuple(self.ids[row] for row in rows), self.cls[rows], self.middle[rows])
        vars(part)["coordinates"] = self.coordinates[rows]
        return part

    def rows(self, concepts: Iterable[str]) -> NDArray[np.intp]:
        """Return each concept's row, (n_given,)."""
        return rows_of(concepts, self._rows)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {concept: row for row, concept in enumerate(self.ids)}

    @cached_property
    def directions(self) -> NDArray[np.floating]:
        """The CLS vectors (n_concepts, width) at unit length: the ridge map's targets."""
        return unit(self.cls)

    @cached_property
    def coordinates(self) -> NDArray[np.floating]:
        """Unit vectors (n_concepts, n_axes) whose dot product says how alike two concepts should look in the EEG."""
        return diffusion_coordinates(self.cls, self.middle)


@dataclass(frozen=True, eq=False)
class Trials:
    """Labelled epochs in the order recorded, as covariances (n_trials, n_bands, n_channels, n_channels).

    `blocks` numbers each trial's run or block within its day, and `dead` names its unusable channels.
    """

    channels: tuple[str, ...]
    covariances: NDArray[np.float32]
    concepts: tuple[str, ...]
    blocks: tuple[int, ...]
    days: tuple[str, ...]
    dead: tuple[tuple[str, ...], ...]
    samples_uv: NDArray[np.float32] | None = None
    """(n_trials, n_channels, n_times) at `rate_hz`. Only a lab's own decoder is given them."""
    rate_hz: float = 0.0

    def __post_init__(self) -> None:
        if {len(self.covariances), len(self.blocks), len(self.days), len(self.dead)} != {len(self)}:
            raise ValueError("Every trial needs its covariances, concept, block, day and dead channels.")

    def __len__(self) -> int:
        return len(self.concepts)

    def intact(self, excluded: Collection[str]) -> NDArray[np.bool_]:
        """Return which trials (n_trials,) have no dead channel but the excluded ones."""
        return np.array([all(name in excluded for name in dead) for dead in self.dead], dtype=bool)

    def select(self, indices: Iterable[int] | NDArray) -> "Trials":
        """Return the trials at these indices, or where this mask (n_trials,) is true."""
        chosen = np.arange(len(self))[list(indices)]
        columns = (tuple(column[i] for i in chosen) for column in (self.concepts, self.blocks, self.days, self.dead))
        samples = {"samples_uv": None if self.samples_uv is None else self.samples_uv[chosen], "rate_hz": self.rate_hz}
        return Trials(self.channels, self.covariances[chosen], *columns, **samples)  # pyright: ignore[reportArgumentType]

    @staticmethod
    def join(parts: Sequence["Trials"]) -> "Trials":
        parts = [part for part in parts if len(part)] or parts[:1]
        if len({(tuple(part.channels), part.covariances.shape[1:]) for part in parts}) > 1:
            raise InputError("These trials differ in their channels or bands. Use one montage and one set of bands.")
        return Trials(
            parts[0].channels,
            np.concatenate([part.covariances for part in parts]),
            tuple(concept for part in parts for concept in part.concepts),
            tuple(block for part in parts for block in part.blocks),
            tuple(day for part in parts for day in part.days),
            tuple(dead for part in parts for dead in part.dead),
        )


def rows_of(concepts: Iterable[str], rows: dict[str, int]) -> NDArray[np.intp]:
    """Return each concept's row, (n_given,)."""
    try:
        return np.array([rows[concept] for concept in concepts], dtype=np.intp)
    except KeyError as error:
        raise InputError(f"The catalogue has no concept {error}. Use a catalogue that holds it.") from None
