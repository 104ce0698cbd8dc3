"""The recorder's loss, CPU, memory and delay beside a plain pylsl pull loop, and what random kills cost it.

The sender and each receiver have a process of their own, and the receivers take the same stream at the same time.
"""

import multiprocessing
import random
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.synchronize import Event
from pathlib import Path

import numpy as np
import psutil
import pylsl
import pyxdf
import typer

from ...acquisition.channels.layout import layout_of
from ...acquisition.file_settings import ChannelSettings
from ...acquisition.live.connect import open_source
from ...acquisition.live.recorder import Recorder
from ...acquisition.live.source import Chunk
from ...acquisition.settings import AmplifierSettings
from ...acquisition.timing.timeline import SampleBuffer
from ...acquisition.xdf.recovery import read_own, repair
from .lsl import confine_lsl

NAME = "benchmark"
SPAWN = multiprocessing.get_context("spawn")
WRAP = 2**24
"""Channel 0 counts samples, as far as float32 can."""


def send(channels: int, rate_hz: float, block: int, speed: float) -> None:
    """Channel 1 holds the time of the push, in milliseconds within the hour."""
    outlet = pylsl.StreamOutlet(pylsl.StreamInfo(NAME, "EEG", channels, rate_hz, pylsl.cf_float32, NAME))
    samples = np.random.default_rng(0).normal(0, 10, (block, channels)).astype(np.float32)
    began_s = pylsl.local_clock()
    for first in range(0, 2**62, block):
        last_s = (first + block) / rate_hz
        time.sleep(max(0, began_s + last_s / speed - pylsl.local_clock()))
        samples[:, 0], samples[:, 1] = np.arange(first, first + block) % WRAP, _clock_ms()
        outlet.push_chunk(samples, began_s + last_s)


def receive(ours: bool, seconds: float, path: Path) -> str:
    delays_ms = np.zeros(10_000, int)  # a histogram in tenths, so that measuring takes no memory
    memory_mb: list[float] = []
    count, lost, last, next_look_s = 0, 0, None, 0.0

    def note(samples: np.ndarray) -> None:
        nonlocal count, lost, last, next_look_s
        delays_ms[min(round(max(_clock_ms() - float(samples[-1, 1]), 0) * 10), len(delays_ms) - 1)] += 1
        lost += 0 if last is None else (int(samples[-1, 0]) - last - len(samples)) % WRAP
        count, last = count + len(samples), int(samples[-1, 0])
        if time.monotonic() > next_look_s:
            next_look_s = time.monotonic() + seconds / 60
            memory_mb.append(psutil.Process().memory_info().rss / 1e6)

    run = _recorder(path, note) if ours else _plain_loop(note)
    began_s, cpu_s = time.monotonic(), time.process_time()
    run(seconds)
    share = (time.process_time() - cpu_s) / (time.monotonic() - began_s)
    median, tail = np.searchsorted(np.cumsum(delays_ms), np.array([0.5, 0.99]) * delays_ms.sum()) / 10
    middle = len(memory_mb) // 2
    return (
        f"{'recorder' if ours else 'plain pull':<11} {count} samples, {lost} lost; {share:.1%} of a core; "
        f"delay {median:.1f} ms (99th percentile {tail:.1f}); "
        f"peak memory {max(memory_mb[:middle]):.0f} MB in the first half, {max(memory_mb[middle:]):.0f} in the second"
    )


def _recorder(path: Path, note: Callable[[np.ndarray], None]) -> Callable[[float], None]:
    """Record and keep a minute for the decoder, as a session does."""
    source = open_source(AmplifierSettings(stream=NAME, wait_s=60))
    stream = source.description
    buffer = SampleBuffer(stream, layout_of(stream.labels, stream.types, stream.units, ChannelSettings()), 60)

    def on_chunk(chunk: Chunk) -> None:
        note(chunk.samples)
        buffer.append(chunk)

    def run(seconds: float) -> None:
        with Recorder(source, path, on_chunk, print):
            time.sleep(seconds)

    return run


def _plain_loop(note: Callable[[np.ndarray], None]) -> Callable[[float], None]:
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", NAME, timeout=60)[0])
    inlet.info(10)

    def run(seconds: float) -> None:
        end_s = time.monotonic() + seconds
        while time.monotonic() < end_s:
            samples, stamps_s = inlet.pull_chunk(0.05, 4096, min_samples=1, as_numpy=True)
            if len(stamps_s):
                note(np.asarray(samples))

    return run


def compare(seconds: float, folder: Path) -> None:
    path = folder / "eeg.xdf"
    with ProcessPoolExecutor(2, SPAWN) as pool:
        for result in [pool.submit(receive, ours, seconds, path) for ours in (True, False)]:
            print(result.result())
    began_s = time.perf_counter()
    counter = read_own(path)[1].samples[:, 0]
    took_s = time.perf_counter() - began_s
    jumps = np.count_nonzero(np.diff(counter) % WRAP != 1)
    print(
        f"file        {len(counter)} samples, {jumps} jumps; {path.stat().st_size / 1e6:.0f} MB read in {took_s:.2f} s"
    )


def record_for_ever(path: Path, receiving: Event) -> None:
    with Recorder(open_source(AmplifierSettings(stream=NAME, wait_s=60)), path, lambda _: receiving.set(), print):
        time.sleep(3600)


def kill_often(kills: int, folder: Path) -> None:
    losses_s, torn, chance = [], 0, random.Random(0)
    for number in range(kills):
        path, receiving = folder / f"{number}.xdf", SPAWN.Event()
        process = SPAWN.Process(target=record_for_ever, args=(path, receiving))
        process.start()
        assert receiving.wait(120), "the recorder did not start"
        time.sleep(chance.uniform(0, 1.5))
        process.kill()
        killed_s = pylsl.local_clock()
        process.join()
        torn += bool(repair(path))
        chunk = read_own(path)[1]
        assert np.all(np.diff(chunk.samples[:, 0]) % WRAP == 1), f"{path} has a hole"
        assert np.array_equal(pyxdf.load_xdf(str(path))[0][0]["time_series"], chunk.samples), f"pyxdf misreads {path}"
        losses_s.append(killed_s - chunk.stamps_s[-1])
    print(f"{kills} kills: every file opens, {torn} were torn; {max(losses_s):.3f} s lost at most")


def _clock_ms() -> float:
    return pylsl.local_clock() % 3600 * 1000


def main(
    channels: int = 64, rate: float = 512, block: int = 16, speed: float = 1, seconds: float = 30, kills: int = 0
) -> None:
    """Push `block` samples at a time, at `speed` times real time. With `kills`, kill that many recorders instead."""
    with tempfile.TemporaryDirectory() as folder:
        confine_lsl(Path(folder))
        SPAWN.Process(target=send, args=(channels, rate, block, speed), daemon=True).start()
        if kills:
            kill_often(kills, Path(folder))
        else:
            compare(seconds, Path(folder))


if __name__ == "__main__":
    typer.run(main)
