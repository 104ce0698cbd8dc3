"""The one queue into a running session. All its state is touched by the thread that empties this."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import ParamSpec, TypeVar

from ...protocol.ports import Departed, Received

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


class Inbox(SimpleQueue[Received | Departed | Callable[[], object]]):
    """`put` may be called from any thread, and from a signal handler."""

    def later(self, call: Callable[Arguments, object], /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        """Have the session's thread make this call."""
        self.put(partial(call, *args, **kwargs))

    def wake(self) -> None:
        """Have it look again at once at what is due."""
        self.put(lambda: None)


class SideThread:
    """Makes calls in order, off the session's thread, which is woken after each and meets any fault that it raised."""

    def __init__(self, name: str, inbox: Inbox, threads: int = 1) -> None:
        self._pool, self._inbox = ThreadPoolExecutor(threads, name), inbox

    def later(
        self, call: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Value]:
        job = self._pool.submit(call, *args, **kwargs)
        job.add_done_callback(lambda job: self._inbox.put(job.result))
        return job

    def close(self, wait: bool = True) -> None:
        """Wait for the calls that were asked for, or else leave them to end by themselves."""
        self._pool.shutdown(wait)


def at_once(value: Value) -> Future[Value]:
    """Return a job that is done already."""
    job = Future[Value]()
    job.set_result(value)
    return job
