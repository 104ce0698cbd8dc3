"""What is wrong, and how long things take."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from ...base.errors import InputError
from ...protocol.status import Stage


class Diagnostics:
    """Any thread may report to it."""

    def __init__(self, announce: Callable[[str], None]) -> None:
        self.announce = announce
        self._problems: dict[str, str] = {}
        self._times_ms: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=200))

    def report(self, topic: str, problem: str | None) -> None:
        """Say what is wrong with `topic` and how to cure it or, with None, that nothing is."""
        if problem is None:
            self._problems.pop(topic, None)
        elif problem != self._problems.get(topic):
            self._problems.pop(topic, None)
            self._problems[topic] = problem
            self.announce(problem)

    @contextmanager
    def reporting(self, topic: str) -> Iterator[None]:
        """Turn a full disk or a missing file into a problem on the console: neither may end a recording."""
        try:
            yield
            self.report(topic, None)
        except InputError as error:
            self.report(topic, str(error))
        except OSError as error:
            self.report(topic, f"Could not store {topic}: {error.strerror}. Free some space on the disk.")

    def took(self, stage: str, since: float) -> None:
        """Note a stage that began at `since`, by `time.perf_counter`."""
        self._times_ms[stage].append(1000 * (time.perf_counter() - since))

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        since = time.perf_counter()
        yield
        self.took(stage, since)

    def problems(self) -> list[str]:
        """Return them newest first."""
        return list(self._problems.values())[::-1]

    def stages(self) -> tuple[Stage, ...]:
        return tuple(
            Stage(name=name, latest_ms=times[-1], p95_ms=float(np.percentile(times.copy(), 95)))
            for name, times in list(self._times_ms.items())
            if times
        )
