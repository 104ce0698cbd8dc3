"""A run is one recording with its trials, whether it is a lab's file or part of a session."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..acquisition.epoch import Epoch
from ..acquisition.recording import Event, Recording
from ..base.errors import InputError
from ..retrieval.words import Vocabulary
from .decide import Screen
from .engine.ledger import Trial
from .store.days import day_of_file
from .store.session import Session


@dataclass(frozen=True, eq=False)
class RecordedTrial:
    task: str | None
    """`imagine` or `see` where the concept was fixed before any feedback. None for a session's other trials."""
    label: str
    """A wnid or a word, for a trial with a task."""
    event: Event
    window_s: tuple[float, float]
    epoch: Epoch
    logged: Trial | None = None


@dataclass(frozen=True, eq=False)
class Run:
    path: Path
    channels: tuple[str, ...]
    rate_hz: float
    simulated: bool
    notes: tuple[str, ...]
    trials: tuple[RecordedTrial, ...]
    read: Callable[[], Recording]
    session: Session | None = None
    excluded: frozenset[str] = frozenset()
    """The channels that the file marks as bad or leaves out, or that the session ended without."""
    stream: Callable[[], Recording] | None = None

    @cached_property
    def recording(self) -> Recording:
        """All the samples. A session's are converted only when they are asked for."""
        return self.read()

    def streamed(self) -> Recording:
        """Return the recording, of which only `blocks` may be asked for samples. A session's then take no memory."""
        return self.stream() if self.stream else self.recording

    @property
    def name(self) -> str:
        return f"{self.session.id}/{self.path.name}" if self.session else self.path.name

    @property
    def day(self) -> str:
        return self.session.manifest.day if self.session else day_of_file(self.recording.started)

    def of_task(self, task: str) -> list[RecordedTrial]:
        return [trial for trial in self.trials if trial.task == task]

    def screen(self, wanted: Sequence[str], optional: Collection[str] = ()) -> Screen:
        """An excluded channel counts as dead, not as missing."""
        try:
            return Screen(self.channels, self.rate_hz, wanted, (*optional, *self.excluded))
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None

    def concept(self, trial: RecordedTrial, vocabulary: Vocabulary, to_learn: bool) -> str:
        """Only a trial to learn from needs its concept to be in the catalogue."""
        try:
            return vocabulary.require(trial.label)
        except InputError as error:
            if to_learn or not (sense := vocabulary.resolve(trial.label)):
                raise InputError(f"{self.path}, marker {trial.event.name}: {error}") from None
            return sense.concept


def check_window(window_s: tuple[float, float], blackout_s: float, name: object) -> None:
    """What follows the blackout is feedback, which is no imagery."""
    if window_s[1] > blackout_s:
        raise InputError(f"The blackouts of {name} end at {blackout_s:g} s. End `decoder.window_s` by then.")
