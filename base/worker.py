"""Slow work in a process of its own.

Torch runs only here. That keeps it off the real-time path, and keeps its OpenMP runtime out of the process that holds
FAISS's: on macOS the two can abort when loaded together.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Worker:
    """One spawned process, started on first use and again after it dies.

    Jobs are module-level functions, run in order. A job keeps a model between calls with `functools.cache`.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pool: ProcessPoolExecutor | None = None

    def submit(
        self, job: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        with self._lock:
            if self._pool is not None:
                try:
                    return self._pool.submit(job, *args, **kwargs)
                except BrokenProcessPool:
                    self._pool.shutdown(wait=False)
            self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)
            return self._pool.submit(job, *args, **kwargs)

    def close(self) -> None:
        """End the process now, abandoning its jobs."""
        with self._lock:
            if self._pool is not None:
                # `terminate_workers` is public only from Python 3.14.
                for process in list(self._pool._processes.values()):
                    process.terminate()
                self._pool.shutdown(cancel_futures=True)
                self._pool = None

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and exit when it does, even if it was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def exit_with_parent() -> None:
        parent.join()
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
