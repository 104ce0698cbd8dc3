"""The one queue into a running session. All its state is touched by the thread that empties this."""

from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import ParamSpec

from ...protocol.ports import Departed, Received

Arguments = ParamSpec("Arguments")


class Inbox(SimpleQueue[Received | Departed | Callable[[], object]]):
    """`put` may be called from any thread, and from a signal handler."""

    def later(self, call: Callable[Arguments, object], /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        """Have the session's thread make this call."""
        self.put(partial(call, *args, **kwargs))
