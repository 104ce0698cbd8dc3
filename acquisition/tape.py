"""An array that grows at its end and forgets its beginning, indexed by position in the whole recording."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Tape:
    """Rows `first` up to `count` are held. Written rows never change, so a slice stays valid."""

    def __init__(self) -> None:
        self.first = 0
        self.count = 0
        self._rows: NDArray[Any] = np.empty(0)
        self._origin = 0

    def append(self, rows: NDArray[Any]) -> None:
        """Add rows. The first ones are kept without a copy, because a replay hands over an hour at once."""
        if self.count == 0:
            self._rows = rows
        else:
            if self.count + len(rows) - self._origin > len(self._rows):
                held = self.between(self.first, self.count)
                self._rows = np.empty((len(held) * 3 // 2 + len(rows) + 1024, *rows.shape[1:]), rows.dtype)
                self._rows[: len(held)] = held
                self._origin = self.first
            self._rows[self.count - self._origin :][: len(rows)] = rows
        self.count += len(rows)

    def forget(self, before: int) -> None:
        self.first = max(self.first, before)

    def between(self, start: int, stop: int) -> NDArray[Any]:
        """Return those of the rows from `start` up to `stop` that are held."""
        start = min(max(start, self.first), self.count)
        return self._rows[start - self._origin : max(start, min(stop, self.count)) - self._origin]

    def at(self, index: int) -> float:
        return float(self._rows[index - self._origin])
