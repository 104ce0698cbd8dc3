"""A lab's classifier lives in a job process, where it can hang, crash or load torch. It is never stored."""

import importlib
import random
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base import archive
from ...base.errors import InputError
from ...base.process import JobProcess
from .permission import folder_of

LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True, eq=False)
class Training:
    """All that a fitted classifier is a function of. `samples_uv` is (n_trials, n_channels, n_times)."""

    recipe: str
    channels: tuple[str, ...]
    rate_hz: float
    samples_uv: NDArray[np.float32]
    labels: NDArray[np.intp]
    """(n_trials,), from 0, with none left out."""
    seed: int

    @cached_property
    def identity(self) -> str:
        return archive.digest(self)


class _Host:
    """Keeps the latest classifier fitted. Any thread may call it."""

    def __init__(self) -> None:
        self._process, self._held, self._lock = JobProcess(), "", threading.RLock()

    def check(self, recipe: str, channels: tuple[str, ...], rate_hz: float) -> None:
        """Make a classifier and drop it, so that a slip shows before anyone sits through the trials."""
        with self._lock:
            self._call(recipe, None, _check, recipe, folder_of(recipe), channels, rate_hz)

    def fit(self, training: Training) -> None:
        folder = folder_of(training.recipe)
        with self._lock:
            if self._held != training.identity:
                self._held = ""
                self._call(training.recipe, None, _fit, training, folder)
                self._held = training.identity

    def log_probabilities(self, training: Training, samples_uv: NDArray, patience_s: float | None = None) -> NDArray:
        """Return (n_epochs, n_classes) for µV (n_epochs, n_channels, n_times). `patience_s` does not count the fit."""
        with self._lock:
            self.fit(training)
            found = self._call(training.recipe, patience_s, _predict, training.recipe, samples_uv)
        shape = len(samples_uv), int(training.labels.max()) + 1
        if found.shape != shape or not ((found >= 0).all() and np.allclose(found.sum(axis=1), 1, atol=1e-3)):
            raise InputError(
                f"The decoder {training.recipe} must give probabilities of shape {shape} that sum to 1 in each row. "
                f"Its `predict_proba` gave the shape {found.shape}, beginning {found.ravel()[:3]}."
            )
        return np.log(found.clip(LEAST_PROBABILITY))

    def stop(self) -> None:
        """End whatever it is doing. The next call starts afresh."""
        process, self._process, self._held = self._process, JobProcess(), ""
        process.close()

    def _call(self, recipe: str, patience_s: float | None, job: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._process.submit(job, *arguments).result(patience_s)
        except TimeoutError:
            self.stop()
            raise InputError(f"The decoder {recipe} gave no answer in {patience_s:g} s.") from None
        except (BrokenProcessPool, CancelledError):
            self._held = ""
            raise InputError(f"The process of the decoder {recipe} ended. Look above for what it printed.") from None
        except KeyboardInterrupt:
            self.stop()
            raise


HOST = _Host()
_classifier: list[Any] = []


def _check(recipe: str, folder: Path, channels: tuple[str, ...], rate_hz: float) -> None:
    with _theirs(recipe):
        _made(recipe, folder, channels, rate_hz)


def _fit(training: Training, folder: Path) -> None:
    with _theirs(training.recipe):
        _made(training.recipe, folder, training.channels, training.rate_hz)  # it may import torch, to be seeded next
        random.seed(training.seed)
        np.random.seed(training.seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(training.seed)
        _classifier[:] = [_made(training.recipe, folder, training.channels, training.rate_hz)]
        _classifier[0].fit(training.samples_uv.astype(np.float64), training.labels.astype(np.int64))


def _predict(recipe: str, samples_uv: NDArray) -> NDArray:
    with _theirs(recipe):
        return np.asarray(_classifier[0].predict_proba(samples_uv.astype(np.float64)), np.float64)


def _made(recipe: str, folder: Path, channels: tuple[str, ...], rate_hz: float) -> Any:
    import mne

    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    module, _, name = recipe.partition(":")
    info = mne.create_info(list(channels), rate_hz, "eeg")
    classifier = getattr(importlib.import_module(module), name)(info)
    if not hasattr(classifier, "predict_proba"):
        raise TypeError(f"{name}(info) must return a classifier with predict_proba, not {type(classifier).__name__}")
    return classifier


@contextmanager
def _theirs(recipe: str) -> Iterator[None]:
    """What their code prints stays out of --json, and what it raises becomes a sentence that says where."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except Exception as error:
        stem = recipe.partition(":")[0].rpartition(".")[2]
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).stem == stem]
        where = f" at line {frames[-1].lineno} of {frames[-1].filename}" if frames else ""
        cure = " Install it, or put your module beside the settings file." * isinstance(error, ModuleNotFoundError)
        said = " ".join(str(error).split()).rstrip(".")[:500]
        raise InputError(f"The decoder {recipe} failed{where}, with {type(error).__name__}: {said}.{cure}") from None
