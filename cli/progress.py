"""Progress and time left: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

LOG_EVERY_S = 30


@contextmanager
def showing_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function that takes a stage, and how much of it is done out of how much."""
    console = Console(stderr=True)
    starts: dict[str, tuple[float, int]] = {}
    next_line = 0.0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal next_line
        now, is_new = time.monotonic(), stage not in starts
        since, before = starts.setdefault(stage, (now, done))  # what an earlier run did says nothing of the speed
        text = f"{stage}: {done:,} of {total:,}"
        if before < done < total:
            text += f", {timedelta(seconds=round((now - since) * (total - done) / (done - before)))} left"
        bar.update(task, description=text, completed=done, total=total)
        if not console.is_terminal and (is_new or done == total or now >= next_line):
            next_line = now + LOG_EVERY_S
            typer.echo(text, err=True)

    columns = BarColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)
        yield show
