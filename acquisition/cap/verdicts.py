"""Verdicts that hold steady: a fault must last to be named, and be well gone to be dropped."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..channels.faults import ADVICE, FAULTS, Dead, Fault, Measures, dead_channels, loose_limits_uv, measure, swing_uv
from ..channels.spectra import Samples, detrended

WINDOW_S = 4.0
"""As long as a trial, which is flagged by the same rules."""
DEAD_S = 2.0
DEAD_HELD_S = 3.0
WINDOWS = 12
"""How many of the latest windows vote."""
MAJORITY = 0.75
GONE = 0.6
"""The share of its limit under which a fault has gone."""
QUIET_S = 15.0
"""It has also gone once it has not reached its limit for this long."""
POPS_S = 15.0
LARGE_POP = 4.0
"""In limits. One this large is enough, where smaller ones must come twice."""
LEVELS = 24
"""How many half seconds it takes to see a swing that is too slow for one window."""
BOUTS, BOUTS_S = 3, 20.0
"""An electrode is also loose if it starts to swing this often in this long."""
POPPING, LOOSE = FAULTS.index("popping"), FAULTS.index("loose")


@dataclass(frozen=True)
class ChannelQuality:
    """`rms_uv` is taken above 1 Hz. `advice` is empty where there is no problem."""

    name: str
    problem: str | None
    advice: str
    rms_uv: float


class SteadyVerdicts:
    """Give it the newest window twice a second. Its time is the stream's, so it gives the same at any speed."""

    def __init__(self, names: Sequence[str], rate_hz: float) -> None:
        self._names, self._rate_hz = names, rate_hz
        self._scores: deque[NDArray] = deque(maxlen=WINDOWS)
        self._held = np.zeros((len(FAULTS), len(names)), bool)
        self._reached_s = np.zeros(self._held.shape)
        self._details: dict[tuple[Fault, int], int] = {}
        self._dead: dict[int, tuple[Dead, float]] = {}
        self._levels_uv: deque[NDArray] = deque(maxlen=LEVELS)
        self._pops, self._bouts = _Tally(len(names), POPS_S, 0.2), _Tally(len(names), BOUTS_S, WINDOW_S)

    def update(self, window_uv: Samples, end_s: float) -> tuple[list[ChannelQuality], Measures]:
        """Judge (n_channels, n_times), which ends `end_s` into the stream."""
        finite = np.isfinite(window_uv).all(axis=1, keepdims=True)
        window_uv = np.where(finite, window_uv, np.float32(1))  # which reads as frozen
        self._note_dead(dead_channels(window_uv[:, -round(DEAD_S * self._rate_hz) :], self._rate_hz), end_s)
        alive = np.array([row not in self._dead for row in range(len(self._names))])
        measures = measure(window_uv, self._rate_hz, self._names, alive)
        measures.scores[LOOSE] = np.maximum(measures.scores[LOOSE], self._slow_swing(window_uv, alive))
        came, gone = self._vote(measures.scores, end_s)
        start_s = end_s - window_uv.shape[1] / self._rate_hz
        pops = self._pops.count(((row, start_s + sample / self._rate_hz) for row, sample in measures.pops), end_s)
        came[POPPING], gone[POPPING] = (pops > 1) | (measures.scores[POPPING] >= LARGE_POP), pops == 0
        self._note_details(measures)
        self._held = came | (self._held & ~gone)
        rms_uv = np.sqrt(measures.power_uv2[:, measures.frequencies_hz >= 1].sum(axis=1))
        return [self._verdict(row, float(rms)) for row, rms in enumerate(rms_uv)], measures

    def _note_dead(self, problems: Sequence[Dead | None], end_s: float) -> None:
        self._dead = {row: dead for row, dead in self._dead.items() if end_s - dead[1] < DEAD_HELD_S}
        self._dead |= {row: (problem, end_s) for row, problem in enumerate(problems) if problem}

    def _slow_swing(self, window_uv: Samples, alive: NDArray[np.bool_]) -> NDArray:
        self._levels_uv.append(window_uv[:, -round(self._rate_hz / 2) :].mean(axis=1, dtype=float))
        if len(self._levels_uv) < LEVELS:
            return np.zeros(len(alive))
        return alive * swing_uv(detrended(np.transpose(self._levels_uv))) / loose_limits_uv(tuple(self._names))

    def _vote(self, scores: NDArray, end_s: float) -> tuple[NDArray, NDArray]:
        """Return which faults have come, and which have gone."""
        began = (scores[LOOSE] >= 1) & (self._scores[-1][LOOSE] < 1 if self._scores else True)
        self._scores.append(scores)
        self._reached_s[scores >= 1] = end_s
        recent = np.array(self._scores)
        came, gone = (recent >= 1).mean(axis=0) >= MAJORITY, (recent < GONE).mean(axis=0) >= MAJORITY
        came[LOOSE] |= self._bouts.count(((row, end_s) for row in np.flatnonzero(began).tolist()), end_s) >= BOUTS
        return came, gone | (end_s - self._reached_s > QUIET_S)

    def _note_details(self, measures: Measures) -> None:
        """The advice of a held fault keeps its words, but for a line that has clearly moved."""
        for fault, values in measures.details.items():
            index = FAULTS.index(fault)
            for row in np.flatnonzero(measures.scores[index] >= 1).tolist():
                moved = fault != "bridged" and abs(values[row] - self._details.get((fault, row), 0)) > 1
                if moved or not self._held[index, row]:
                    self._details[fault, row] = int(values[row])

    def _verdict(self, row: int, rms_uv: float) -> ChannelQuality:
        name = self._names[row]
        if row in self._dead:
            return ChannelQuality(name, self._dead[row][0], ADVICE[self._dead[row][0]], rms_uv)
        if not self._held[:, row].any():
            return ChannelQuality(name, None, "", rms_uv)
        fault = FAULTS[self._held[:, row].argmax()]
        detail = self._details.get((fault, row), 0)
        advice = ADVICE[fault].format(self._names[detail] if fault == "bridged" else detail)
        return ChannelQuality(name, fault, advice, rms_uv)


class _Tally:
    """Counts each channel's recent events. Windows overlap, so those closer than `apart_s` are one."""

    def __init__(self, channels: int, kept_s: float, apart_s: float) -> None:
        self._kept_s, self._apart_s = kept_s, apart_s
        self._times_s: list[list[float]] = [[] for _ in range(channels)]

    def count(self, events: Iterable[tuple[int, float]], now_s: float) -> NDArray:
        for row, time_s in events:
            if all(abs(time_s - other_s) > self._apart_s for other_s in self._times_s[row]):
                self._times_s[row].append(time_s)
        self._times_s = [[each for each in times_s if now_s - each < self._kept_s] for times_s in self._times_s]
        return np.array([len(times_s) for times_s in self._times_s])
