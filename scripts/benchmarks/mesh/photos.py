"""Time the built-in back end on a catalogue of photos, and draw the results from the front, the side and behind."""

import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import psutil
import typer

from ....generation.render import dense, draw
from ....generation.settings import MeshSettings
from ....generation.shapes import Shapes
from ....generation.subject import Subject
from ....retrieval.catalogue import Catalogue
from .render import tiled

TILE = 128


def processor_s() -> float:
    """Return the processor time of this process and its job processes, which other work on the machine changes less."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def timed(name: str, subjects: Sequence[Subject], work: Callable[[Subject], object]) -> None:
    seconds, before = [], processor_s()
    for subject in subjects:
        start = time.perf_counter()
        work(subject)
        seconds.append(time.perf_counter() - start)
    median, most, used = 1000 * np.array([np.median(seconds), max(seconds), (processor_s() - before) / len(subjects)])
    print(f"{name:<32} median {median:7.1f} ms   most {most:7.1f} ms   mean processor time {used:7.1f} ms")


def main(catalogue: Path, concepts: int = 10, sheet: Path | None = None) -> None:
    opened = Catalogue.open(catalogue)
    rows = np.linspace(0, len(opened.ids) - 1, concepts, dtype=int)
    subjects = [Subject.of(opened, opened.photos_of(opened.ids[row])[0]) for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        with Shapes(MeshSettings(), Path(folder)) as shapes:

            def wait_for(subject: Subject) -> None:
                done = threading.Event()
                shapes.request([subject], lambda _: done.set(), lambda _: done.set())
                done.wait()

            shapes.warm_up(subjects[0].picture()).result()
            timed("Fog", subjects, shapes.at_once)
            timed("First mesh of a new concept", subjects, wait_for)
            timed("Cached, in memory", subjects, shapes.at_once)
        with Shapes(MeshSettings(), Path(folder)) as shapes:
            timed("Cached, on disk", subjects, shapes.at_once)
            if sheet:
                surfaces = [dense(mesh, TILE) for subject in subjects if (mesh := shapes.at_once(subject).mesh)]
                tiled([draw(points, TILE, yaw) for points in surfaces for yaw in (0, 90, 150)], 15, TILE).save(sheet)


if __name__ == "__main__":
    typer.run(main)
