"""Keep each piece of linear algebra on one thread, and use more cores by doing whole pieces side by side.

The matrices here are too small to gain from BLAS's own threads. On a busy machine those wait for each other, which can
make a fit ten times slower, and their number changes the last digits of a result.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

MOST_THREADS = 4
Item = TypeVar("Item")
Result = TypeVar("Result")
_holding = threading.Lock()
_limits: list[Any] = []


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so it is lifted only when the last thread that needs it is done."""
    with _holding:
        _limits.append(_controller(len(sys.modules)).limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _holding:
            _limits.pop().restore_original_limits()


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return the result for each item, in order. They are the same on any number of cores."""
    with one_thread(), ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
        return list(pool.map(work, items))


@lru_cache(maxsize=1)
def _controller(_module_count: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done again only after an import, which may have loaded one."""
    return ThreadpoolController()
