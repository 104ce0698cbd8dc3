"""Stamps that grow at the end and are forgotten at the beginning, indexed by sample in the whole recording."""

import numpy as np
from numpy.typing import NDArray


class StampBuffer:
    """Stamps `first` up to `count` are held. Written stamps never change, so a slice stays valid."""

    def __init__(self) -> None:
        self.first = 0
        self.count = 0
        self._stamps: NDArray[np.float64] = np.empty(0)
        self._origin = 0

    def append(self, stamps: NDArray[np.float64]) -> None:
        """Add stamps (n_times,), in seconds. The first are kept without a copy: a replay hands over an hour at once."""
        if self.count == 0:
            self._stamps = stamps
        else:
            if self.count + len(stamps) - self._origin > len(self._stamps):
                held = self.between(self.first, self.count)
                self._stamps = np.empty(len(held) * 3 // 2 + len(stamps) + 1024)
                self._stamps[: len(held)] = held
                self._origin = self.first
            self._stamps[self.count - self._origin :][: len(stamps)] = stamps
        self.count += len(stamps)

    def forget(self, before: int) -> None:
        self.first = max(self.first, before)

    def between(self, start: int, stop: int) -> NDArray[np.float64]:
        """Return those of the stamps from `start` up to `stop` that are held, (n_times,) in seconds."""
        start = min(max(start, self.first), self.count)
        return self._stamps[start - self._origin : max(start, min(stop, self.count)) - self._origin]

    def at(self, index: int) -> float:
        return float(self._stamps[index - self._origin])
