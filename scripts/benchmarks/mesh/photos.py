"""Time the built-in back end on photos, and draw a contact sheet of the results from the front, the side and behind."""

import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import typer
from PIL import Image

from ....generation.cache import Shape
from ....generation.cutout import rough_cut_out
from ....generation.render import dense, draw
from ....generation.settings import MeshSettings
from ....generation.shapes import Shapes
from .render import tiled

TILE = 128


def processor_s() -> float:
    """Return the processor time of this process and its job processes, which other work on the machine changes less."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def report(name: str, seconds: list[float], more: str = "") -> None:
    median, high, most = np.percentile(seconds, [50, 95, 100]) * 1000
    print(f"{name:<44} median {median:6.1f} ms   95th percentile {high:6.1f} ms   most {most:6.1f} ms{more}")


def timed(name: str, photos: dict[str, Image.Image], work: Callable[[str, Image.Image], object]) -> None:
    seconds, before = [], processor_s()
    for key, photo in photos.items():
        start = time.perf_counter()
        work(key, photo)
        seconds.append(time.perf_counter() - start)
    report(name, seconds, f"   mean processor time {1000 * (processor_s() - before) / len(photos):.1f} ms")


def wait_for(shapes: Shapes, key: str, photo: Image.Image) -> None:
    done = threading.Event()
    shapes.request(key, photo, lambda _: done.set(), print)
    if not done.wait(120):
        raise SystemExit(f"No mesh for {key}")


def lateness(until: Callable[[], bool]) -> list[float]:
    """Return how late a thread that sleeps for 2 ms at a time wakes, as the real-time thread would."""
    late = []
    while not until():
        start = time.perf_counter()
        time.sleep(0.002)
        late.append(time.perf_counter() - start - 0.002)
    return late


def main(data: Path, sheet: Path | None = None) -> None:
    # The last photo of every third concept. The outline's constants were chosen on other photos.
    paths = [max(folder.iterdir()) for folder in sorted((data / "photos").glob("n*"))[::3][:50]]
    photos = {path.stem: Image.open(path).convert("RGB") for path in paths}

    with tempfile.TemporaryDirectory() as folder:
        with Shapes(MeshSettings(), Path(folder)) as shapes:
            first = next(iter(photos.values()))
            shapes.warm_up(first)
            wait_for(shapes, "warm", first)
            timed("Photo to mesh and particles", photos, partial(wait_for, shapes))
            timed("Cached, in memory", photos, lambda key, _: shapes.cached(key))
            cutouts = {f"{key}-oval": rough_cut_out(photo) for key, photo in photos.items()}
            timed("Cut-out to mesh and particles", cutouts, partial(wait_for, shapes))
            timed("Sketch", photos, shapes.sketch)
            end = time.perf_counter() + 3
            report("A thread's lateness, idle", lateness(lambda: time.perf_counter() > end))
            answers: list[Shape | str] = []
            for key in list(photos)[:15]:
                shapes.request(f"{key}-again", photos[key], answers.append, answers.append)
            report("A thread's lateness, while photos are meshed", lateness(lambda: len(answers) >= 15))
        with Shapes(MeshSettings(), Path(folder)) as shapes:
            timed("Cached, on disk", photos, lambda key, _: shapes.cached(key))
            if sheet:
                tiles = []
                for key, photo in photos.items():
                    points = dense(shapes.bake(key, photo.copy).mesh, TILE)
                    tiles += [photo, *(draw(points, TILE, yaw) for yaw in (0, 90, 150))]
                tiled(tiles, 16, TILE).save(sheet)


if __name__ == "__main__":
    typer.run(main)
