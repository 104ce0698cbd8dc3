"""From the headset's clock to the host's.

A ping bounds the offset, client less host, from both sides: the client read its clock after the ping left and before
the answer came. The quickest trip in each direction gives the tightest bounds, and they need not be the same ping.
"""

import math
from dataclasses import dataclass

import numpy as np

from .timeline import FARTHEST_S

MEMORY_S = 120.0
MAX_PINGS = 2400
MAX_DRIFT = 500e-6
USUAL_DRIFT = 50e-6
"""The prior's standard deviation. Ten seconds of pings say little about drift, and a free fit would chase jitter."""
STEP_S = 0.005
"""Bounds that contradict each other by more than this mean a step. Browsers round their clock by up to 2 ms."""
_DRIFTS = np.linspace(-MAX_DRIFT, MAX_DRIFT, 201)


@dataclass(frozen=True)
class HostTime:
    """A time on the host clock. `uncertainty_s` also covers a network that is slower one way than the other."""

    time_s: float
    uncertainty_s: float


@dataclass(frozen=True)
class _Fit:
    client_s: float
    offset_s: float
    drift: float
    half_width_s: float
    drift_spread: float


class HeadsetClock:
    """Tracks one client's clock. `steps` counts the times that it jumped, as it does when a headset sleeps."""

    def __init__(self) -> None:
        self.steps = 0
        self._pings = np.empty((0, 3))  # client time, least possible offset, greatest possible offset
        self._valid_from_s = -math.inf
        self._cached: _Fit | None = None

    def add(self, sent_s: float, client_s: float, received_s: float) -> bool:
        """Take one ping. Return True if it shows a step, after which the measurement starts again."""
        if not (sent_s <= received_s and math.isfinite(sent_s + received_s) and abs(client_s) < FARTHEST_S):
            return False
        least_s, greatest_s = client_s - received_s, client_s - sent_s
        times, least, greatest = self._pings.T
        slack = STEP_S + MAX_DRIFT * np.abs(client_s - times)
        stepped = bool(np.any((least_s > greatest + slack) | (greatest_s < least - slack)))
        if stepped:
            self.steps += 1
            self._valid_from_s = client_s
        kept = self._pings[(times > client_s - MEMORY_S) & (not stepped)][-MAX_PINGS:]
        self._pings = np.vstack([kept, [client_s, least_s, greatest_s]])
        self._cached = None
        return stepped

    def to_host(self, client_s: float) -> HostTime | None:
        """Return None before the first ping, and for a time from before the last step."""
        fit = self._fit()
        if fit is None or not (self._valid_from_s <= client_s and abs(client_s) < FARTHEST_S):
            return None
        away_s = client_s - fit.client_s
        uncertainty_s = fit.half_width_s + 2 * fit.drift_spread * abs(away_s)
        return HostTime(client_s - fit.offset_s - fit.drift * away_s, uncertainty_s)

    @property
    def offset_s(self) -> float | None:
        """The client's clock less the host's, at the last ping."""
        fit = self._fit()
        return None if fit is None else fit.offset_s + fit.drift * (float(self._pings[-1, 0]) - fit.client_s)

    @property
    def drift_ppm(self) -> float:
        """How much faster the client's clock runs."""
        fit = self._fit()
        return 0.0 if fit is None else fit.drift * 1e6

    def _fit(self) -> _Fit | None:
        """Weigh each drift by the width of the corridor that it leaves between the bounds, and take its middle."""
        if self._cached is None and len(self._pings):
            times, least, greatest = self._pings.T
            centre_s = float(times.mean())
            gained = _DRIFTS[:, None] * (times - centre_s)
            low, high = (least - gained).max(axis=1), (greatest - gained).min(axis=1)
            trips = greatest - least
            # With delays spread over `jitter_s`, a corridor narrower by jitter_s / n is e times less likely.
            jitter_s = max(float(np.median(trips) - (high - low).max()), 1e-4)
            score = (high - low) * len(times) / jitter_s - 0.5 * (_DRIFTS / USUAL_DRIFT) ** 2
            weights = np.exp(score - score.max())
            weights /= weights.sum()
            drift = float(weights @ _DRIFTS)
            spread = math.sqrt(weights @ (_DRIFTS - drift) ** 2)
            middle_s, half_width_s = float(weights @ (low + high)) / 2, abs(float(weights @ (high - low))) / 2
            self._cached = _Fit(centre_s, middle_s, drift, half_width_s, spread)
        return self._cached
