"""Where live EEG comes from."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..description import StreamDescription


@dataclass(frozen=True, eq=False)
class Chunk:
    """Samples of shape (n_times, n_columns) exactly as sent, and their raw stamps on the sender's clock."""

    samples: NDArray[Any]
    stamps_s: NDArray[np.float64]


SILENCE_S = 1.5
"""A source that sends nothing for this long is reported."""


class SourceError(Exception):
    """Why no EEG is arriving, and the cure. The source goes on trying, so pull again."""


class Source(Protocol):
    @property
    def description(self) -> StreamDescription: ...

    def pull(self, timeout_s: float) -> Chunk | None:
        """Return what has arrived as soon as there is anything, or None after `timeout_s`. May raise SourceError."""
        ...

    def clock_offset_s(self) -> float:
        """Return what to add to the sender's stamps to get host time, `pylsl.local_clock`. Never waits."""
        ...

    def close(self) -> None: ...
