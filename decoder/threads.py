"""Keep linear algebra on one thread.

The matrices here are too small to gain from more. On a busy machine BLAS threads wait for each other, which can make
a fit ten times slower, and their number changes the last digits of a result.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    with _controller(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield


@lru_cache(maxsize=1)
def _controller(_module_count: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done again only after an import, which may have loaded one."""
    return ThreadpoolController()
