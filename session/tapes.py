"""A session's recorded EEG, read back."""

from collections.abc import Iterator
from pathlib import Path

from ..acquisition.channels.layout import ChannelLayout, layout_of
from ..acquisition.description import StreamDescription
from ..acquisition.epoch import Epoch
from ..acquisition.file_settings import ChannelSettings
from ..acquisition.live.source import Chunk
from ..acquisition.timing.timeline import SampleBuffer
from ..acquisition.xdf.recovery import read_own
from ..base.errors import InputError
from .decide import Screen
from .engine.ledger import Trial
from .store.session import Session

HEADER_BYTES = 1_000_000
CUT_SHORT = "The recording ends before the trial does."


def layout_for(description: StreamDescription, settings: ChannelSettings) -> ChannelLayout:
    return layout_of(description.labels, description.types, description.units, settings)


def recorded_parts(session: Session) -> list[int]:
    """A program that is killed as it starts leaves a file with no samples, which is passed over."""
    return [part for part in session.parts() if _holds_eeg(session.eeg_path(part))]


def _holds_eeg(path: Path) -> bool:
    if path.stat().st_size > HEADER_BYTES:
        return True
    try:
        return len(read_own(path)[1].stamps_s) > 0
    except InputError:
        return False


class RecordedPart:
    """One XDF file of a session, played into the same buffer as live EEG."""

    def __init__(self, session: Session, part: int, settings: ChannelSettings, chunk_size: int | None = None) -> None:
        description, whole = read_own(session.eeg_path(part))
        layout = layout_for(description, settings)
        self.rate_hz = description.rate_hz
        # Whatever the live session did without, the file does without too.
        self.screen = Screen(layout.names, self.rate_hz, session.manifest.channels, session.manifest.channels)
        self._buffer = SampleBuffer(description, layout, keep_s=None)
        self._chunks = _chunks(whole, chunk_size or max(len(whole.stamps_s), 1))

    def epoch(self, trial: Trial, window_s: tuple[float, float] | None = None, delay_s: float = 0.0) -> Epoch:
        onset = trial.began.onset
        while not (
            epoch := self._buffer.cut(onset.time_s + delay_s, onset.arrived_at, window_s or trial.began.window_s)
        ):
            if (chunk := next(self._chunks, None)) is None:
                return Epoch(self._buffer.recent(0), self._buffer.count, self._buffer.count, CUT_SHORT)
            self._buffer.append(chunk)
        return epoch


class RecordedEeg:
    """A session's files, one in memory at a time."""

    def __init__(self, session: Session, settings: ChannelSettings, chunk_size: int | None = None) -> None:
        self._open = lambda part: RecordedPart(session, part, settings, chunk_size)
        self._held: dict[int, RecordedPart] = {}

    def of(self, trial: Trial) -> RecordedPart:
        part = trial.began.onset.part
        if part not in self._held:
            self._held.clear()
            self._held[part] = self._open(part)
        return self._held[part]


def _chunks(whole: Chunk, size: int) -> Iterator[Chunk]:
    for start in range(0, len(whole.stamps_s), size):
        yield Chunk(whole.samples[start : start + size], whole.stamps_s[start : start + size])
