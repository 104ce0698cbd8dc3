"""Where a build's jobs run: in one `JobProcess` on this machine, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any, Protocol, TypeVar

from ...base.errors import InputError
from ...base.extras import require

MOST_PENDING = 512
Result = TypeVar("Result")


class Pool(Protocol):
    """A `JobProcess`, or the executor of a Dask client."""

    submit: Callable[..., Future[Any]]


@contextmanager
def dask_pool(scheduler: str) -> Iterator[Pool]:
    """Connect to a scheduler. It gives a dead worker's jobs to the others."""
    require("cluster", "distributed", "A build on Dask")
    from distributed import Client, KilledWorker

    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler} ({error}). Start one, and give the address that it prints."
        ) from error
    with client:
        try:
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError) as error:
            raise InputError(
                f"The Dask cluster failed ({error}). See its logs, then run the same command to go on."
            ) from error


def as_finished(
    pool: Pool, job: Callable[..., Result], tasks: Iterable[tuple[int, tuple[Any, ...]]]
) -> Iterator[tuple[int, Result]]:
    """Take each task's number and arguments, and yield its number and result as soon as there is one."""
    pending: dict[Future[Result], int] = {}
    tasks = iter(tasks)
    while True:
        for number, arguments in islice(tasks, MOST_PENDING - len(pending)):
            pending[pool.submit(job, *arguments)] = number
        if not pending:
            return
        # Without a timeout, Windows would not hear Ctrl-C.
        for future in sorted(wait(pending, 1, FIRST_COMPLETED).done, key=pending.__getitem__):
            yield pending.pop(future), future.result()
