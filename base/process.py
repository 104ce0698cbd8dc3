"""Slow work in a process of its own.

Torch runs only here. That keeps it off the real-time path, and keeps its OpenMP runtime out of the process that holds
FAISS's: on macOS the two can abort when loaded together.

ProcessPoolExecutor will not do: it waits for ever if its process ends halfway through sending a result.
"""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
from typing import Any, ParamSpec, TypeVar

import psutil

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class JobProcess:
    """One spawned process of low priority, started on first use and again after it dies.

    Jobs are module-level functions, run in order. A job keeps a model between calls with `functools.cache`.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queue = ThreadPoolExecutor(1, "worker")
        self._child: tuple[BaseProcess, Any] | None = None
        self._closed = False

    def submit(
        self, job: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        """Never blocks. The future raises what the job did, or BrokenProcessPool if the process died."""
        return self._queue.submit(self._run, partial(job, *args, **kwargs))

    def close(self) -> None:
        """End the process now, abandoning its jobs."""
        with self._lock:
            self._closed = True
            if self._child:
                self._child[0].kill()
        self._queue.shutdown(cancel_futures=True)
        self._bury()

    def __enter__(self) -> "JobProcess":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, job: Callable[[], Result]) -> Result:
        pipe = self._pipe()
        try:
            pipe.send(job)
            result, error = pipe.recv()
        except (EOFError, OSError):
            self._bury()
            raise BrokenProcessPool("A job process ended in the middle of a job.") from None
        if error is not None:
            raise error
        return result

    def _pipe(self) -> Any:
        with self._lock:
            if self._closed:
                raise BrokenProcessPool("The job process is closed.")
            if self._child is None:
                context = multiprocessing.get_context("spawn")
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs,))
                if sys.platform != "win32":
                    # The process inherits this thread's mask, so Ctrl-C cannot reach it while Python starts up there.
                    resource_tracker.ensure_running()  # it would lift the mask
                    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
                process.start()
                theirs.close()  # so that the process's end is the pipe's end
                atexit.register(process.kill)
                self._child = process, ours
            return self._child[1]

    def _bury(self) -> None:
        with self._lock:
            if self._child:
                (process, pipe), self._child = self._child, None
                process.kill()
                process.join()
                pipe.close()
                atexit.unregister(process.kill)


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", max(psutil.Process().nice(), 3)))
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        while True:
            job = pipe.recv()
            try:
                pipe.send((job(), None))
            except Exception as error:
                error.add_note(traceback.format_exc())
                pipe.send((None, error))


def _exit_with_parent() -> None:
    """A parent that is killed cannot close its job processes, and a busy one would not notice the pipe closing."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
