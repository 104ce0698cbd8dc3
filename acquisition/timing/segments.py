"""Tell breaks in a stream's timestamps from jitter.

A sample's lag is its stamp less its index times the nominal period. Delivery can only add to the lag, so its floor is
the truth. After a late burst the lag comes back to the floor; after lost samples or a step of the clock it does not.
"""

from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

from .stamps import StampBuffer

BREAK_S = 0.1
"""A lasting shift of the floor that is larger than this is a break."""
FLOOR_S = 2.0
RECENT_S = 0.5
"""A rise is measured from this short a floor, which a sender that is slower than it declares hardly tilts."""
HOLD_S = 1.0
SETTLE_S = 1.0
CATCH_UP_S = 0.25
"""A backlog is still draining while the lag falls by this much in each HOLD_S of samples."""
SMALL_LOSS_S = 0.015


def find_small_losses(stamps_s: NDArray[np.float64], rate_hz: float) -> list[int]:
    """Return each of the stamps (n_times,) at which the floor rises for good, also by too little to be a break."""
    lags = stamps_s - np.arange(len(stamps_s)) / rate_hz
    recent, settle = max(1, round(RECENT_S * rate_hz)), round(SETTLE_S * rate_hz)
    steps = 1 + np.flatnonzero(np.diff(lags) > SMALL_LOSS_S)
    # Near either end, jitter cannot be told from a loss unless there is none.
    judged = steps if len(steps) <= 2 else steps[(steps >= recent) & (steps <= len(lags) - recent)]
    return [
        index
        for index in judged.tolist()
        if lags[index : index + settle].min() - lags[max(index - recent, 0) : index].min() > SMALL_LOSS_S
    ]


class Segments:
    """Splits stamps into clock segments as they arrive. No verdict depends on how they were chunked, or is revised.

    `breaks` holds the first sample of every segment but the first. Samples from `known` on await a verdict.
    """

    def __init__(self, rate_hz: float) -> None:
        self.rate_hz = rate_hz
        self.stamps = StampBuffer()
        self.breaks: list[int] = []
        self.known = 0
        self._bursts: list[tuple[int, int]] = []

    def extend(self, stamps_s: NDArray[np.float64]) -> None:
        """Take in the next stamps (n_times,), in seconds."""
        self.stamps.append(stamps_s)
        start = max(self.known, 1)
        steps = np.diff(self.stamps.between(start - 1, self.stamps.count)) - 1 / self.rate_hz
        for index in (start + np.flatnonzero(np.abs(steps) > BREAK_S / 4)).tolist():
            if index >= self.known and not self._judge(index):
                self.known = index
                return
        self.known = self.stamps.count

    def finish(self) -> None:
        """The stream has ended, so a lag that has not come back never will."""
        while self.known < self.stamps.count:
            self.breaks.append(self.known)
            self.known += 1
            self.extend(np.empty(0))

    def forget(self, before: int) -> None:
        self.stamps.forget(min(before, self.known - round(2 * FLOOR_S * self.rate_hz)))
        del self._bursts[: bisect_right(self._bursts, self.stamps.first, key=lambda burst: burst[1])]

    def bounds(self, index: int) -> tuple[int, int | None]:
        """Return the start and the stop of the segment that holds a sample. The last one has no stop yet."""
        position = bisect_right(self.breaks, index)
        return self.breaks[position - 1] if position else 0, next(iter(self.breaks[position : position + 1]), None)

    def past_burst(self, stop: int) -> int:
        """Return `stop`, or where the sample before it came in a late burst, a point safely after that burst."""
        position = bisect_right(self._bursts, stop - 1, key=lambda burst: burst[0])
        return max(stop, self._bursts[position - 1][1] + round(SETTLE_S * self.rate_hz)) if position else stop

    def lags(self, start: int, stop: int) -> NDArray[np.float64]:
        """Return the lags (n_times,) of those samples, in seconds."""
        start = max(start, self.stamps.first)
        stamps = self.stamps.between(start, stop)
        return stamps - np.arange(start, start + len(stamps)) / self.rate_hz

    def _judge(self, index: int) -> bool:
        """Decide what the step before a sample was. Return False while that takes more samples."""
        start = index - round(FLOOR_S * self.rate_hz)
        if self._bursts and self._bursts[-1][0] <= start < self._bursts[-1][1]:
            start = self._bursts[-1][0] - 1
        lags = self.lags(max(start, self.bounds(index)[0]), index + 1)
        lag, floor = lags[-1], lags[:-1][-max(1, round(RECENT_S * self.rate_hz)) :].min()
        if lag < lags[:-1].min() - BREAK_S:
            self.breaks.append(index)
        elif lag > floor + BREAK_S:
            return self._judge_rise(index, lag, floor)
        return True

    def _judge_rise(self, index: int, lag: float, floor: float) -> bool:
        hold = max(1, round(HOLD_S * self.rate_hz))
        for start in range(index, self.stamps.count, hold):
            lags = self.lags(start, start + hold)
            if (back := lags <= floor + BREAK_S).any():
                self.known = start + int(back.argmax()) + 1
                self._bursts.append((index, self.known))
                return True
            if len(lags) == hold and lags.min() > lag - CATCH_UP_S:
                self.breaks.append(index)
                return True
            lag = lags.min()
        return False
