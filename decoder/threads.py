"""Keep each piece of linear algebra on one thread, and use more cores by doing whole pieces side by side.

The matrices here are too small to gain from BLAS's own threads. On a busy machine those wait for each other, which can
make a fit ten times slower, and their number changes the last digits of a result.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

MOST_THREADS = 4
Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def one_thread() -> Iterator[None]:
    with _controller(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return the result for each item, in order. They are the same on any number of cores."""
    with one_thread(), ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
        return list(pool.map(work, items))


@lru_cache(maxsize=1)
def _controller(_module_count: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done again only after an import, which may have loaded one."""
    return ThreadpoolController()
