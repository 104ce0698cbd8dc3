"""Does a stream send at the rate that it declares?"""

from collections import deque

import numpy as np

POINTS = 30
SHORTEST_S = 2.0
STAMP_SLACK, ARRIVAL_SLACK = 0.02, 0.05
"""Shares of the declared rate. Arrivals are the less regular."""


class Pace:
    """Counts samples against their stamps, and against this computer's clock, as a sender may make its stamps up."""

    def __init__(self, rate_hz: float, real_time: bool) -> None:
        """Without `real_time`, the sender may hurry or wait, as the simulator does."""
        self._rate_hz, self._real_time = rate_hz, real_time
        self._points: deque[tuple[int, float, float]] = deque(maxlen=POINTS)
        self.known = False
        self.wrong_hz: float | None = None
        """The real rate, while that is not the declared one."""

    def note(self, count: int, stamp_s: float, now_s: float) -> None:
        """More samples have come: `count` in all, of which the last has this stamp."""
        self._points.append((count, stamp_s, now_s))
        counts, stamps_s, arrivals_s = np.array(self._points).T
        if max(arrivals_s[-1] - arrivals_s[0], (counts[-1] - counts[0]) / self._rate_hz) < SHORTEST_S:
            return
        self.known = True
        early, late = np.triu_indices(len(counts), max(len(counts) // 4, 1))
        declared_s = (counts[late] - counts[early]) / self._rate_hz
        clocks = [(stamps_s, STAMP_SLACK, 0.15), (arrivals_s, ARRIVAL_SLACK, 0.3)][: 1 + self._real_time]
        patience = 0.5 if self.wrong_hz else 1.0
        for times_s, slack, jitter_s in clocks:
            # One gap, or a backlog that comes at once, moves only the pairs that span it.
            low, typical, high = np.quantile((times_s[late] - times_s[early]) / declared_s, (0.1, 0.5, 0.9))
            allowed = patience * max(slack, jitter_s / declared_s.max())
            if typical > 0 and (low > 1 + allowed or high < 1 - allowed):
                measured_hz = float(self._rate_hz / typical)
                if not self.wrong_hz or abs(measured_hz / self.wrong_hz - 1) > 0.01:
                    self.wrong_hz = measured_hz
                return
        self.wrong_hz = None
