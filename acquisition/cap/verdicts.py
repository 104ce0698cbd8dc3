"""Verdicts that hold steady: a fault must last to be named, and be well gone to be dropped."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..channels.faults import ADVICE, FAULTS, Dead, Fault, Measures, dead_channels, measure
from ..channels.spectra import Samples

WINDOW_S = 4.0
"""As long as a trial, which is flagged by the same rules."""
DEAD_S = 2.0
DEAD_HELD_S = 3.0
WINDOWS = 12
"""How many of the latest windows vote."""
MAJORITY = 0.75
GONE = 0.6
"""The share of its limit under which a fault has gone."""
POPS_S = 15.0
LARGE_POP = 4.0
"""In limits. One this large is enough, where smaller ones must come twice."""
POPPING = FAULTS.index("popping")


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
        self._details: dict[tuple[Fault, int], int] = {}
        self._dead: dict[int, tuple[Dead, float]] = {}
        self._pops_s: list[list[float]] = [[] for _ in names]

    def update(self, window_uv: Samples, end_s: float) -> tuple[list[ChannelQuality], Measures]:
        """Judge (n_channels, n_times), which ends `end_s` into the stream."""
        finite = np.isfinite(window_uv).all(axis=1, keepdims=True)
        window_uv = np.where(finite, window_uv, np.float32(1))  # which reads as frozen
        self._note_dead(dead_channels(window_uv[:, -round(DEAD_S * self._rate_hz) :], self._rate_hz), end_s)
        alive = np.array([row not in self._dead for row in range(len(self._names))])
        measures = measure(window_uv, self._rate_hz, self._names, alive)
        self._scores.append(measures.scores)
        scores = np.array(self._scores)
        came, gone = (scores >= 1).mean(axis=0) >= MAJORITY, (scores < GONE).mean(axis=0) >= MAJORITY
        pops = self._count_pops(measures, end_s - window_uv.shape[1] / self._rate_hz, end_s)
        came[POPPING], gone[POPPING] = (pops > 1) | (measures.scores[POPPING] >= LARGE_POP), pops == 0
        self._note_details(measures)
        self._held = came | (self._held & ~gone)
        rms_uv = np.sqrt(measures.power_uv2[:, measures.frequencies_hz >= 1].sum(axis=1))
        return [self._verdict(row, float(rms)) for row, rms in enumerate(rms_uv)], measures

    def _note_dead(self, problems: Sequence[Dead | None], end_s: float) -> None:
        self._dead = {row: dead for row, dead in self._dead.items() if end_s - dead[1] < DEAD_HELD_S}
        self._dead |= {row: (problem, end_s) for row, problem in enumerate(problems) if problem}

    def _count_pops(self, measures: Measures, start_s: float, end_s: float) -> NDArray:
        for row, sample in measures.pops:
            time_s = start_s + sample / self._rate_hz
            if all(abs(time_s - other_s) > 0.2 for other_s in self._pops_s[row]):  # windows overlap
                self._pops_s[row].append(time_s)
        self._pops_s = [[time_s for time_s in times_s if end_s - time_s < POPS_S] for times_s in self._pops_s]
        return np.array([len(times_s) for times_s in self._pops_s])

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
