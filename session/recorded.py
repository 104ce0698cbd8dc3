"""A session's files as runs. Each trial is placed by its time, through the same buffer as live EEG."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import partial

import numpy as np

from ..acquisition.channels.layout import layout_for
from ..acquisition.epoch import Epoch
from ..acquisition.live.source import Chunk
from ..acquisition.recording import BLOCK, Event, Recording, SessionTiming
from ..acquisition.timing.segments import find_small_losses
from ..acquisition.timing.timeline import SampleBuffer, find_breaks
from ..acquisition.xdf.recovery import holds_eeg, read_own
from ..configs.settings import Settings
from .engine.ledger import Trial
from .runs import RecordedTrial, Run, check_window
from .store.days import LONGEST
from .store.documents import CatalogueReference
from .store.session import Session

UNCUED = "imagine"
"""The marker of a trial whose concept is not known."""
MEANINGS = {
    "imagine/": "The person imagines what they were cued with, in the dark.",
    UNCUED: "The person imagines what they choose, and never names it.",
    "see": "A picture appears, and the person looks at it.",
    "practice": "A practice trial with a cue, which does not count.",
    "free": "The person imagines what they choose, and names it after seeing the guess.",
    "repeat": "The person imagines the same object again, after seeing a guess.",
    "retry": "The person imagines the same object again, after naming it.",
    "rejected": "A trial that cannot be used. The table of trials says why.",
    "rest-open": "A rest with the eyes open.",
    "rest-closed": "A rest with the eyes closed.",
}
"""Of each kind of marker, for an export."""
CUT_SHORT = "The recording ends before the trial does."
DAMAGED = "The file is damaged where the trial was."


def session_runs(
    session: Session, settings: Settings | None = None, chunk_size: int | None = None, samples: bool = True
) -> Iterator[Run]:
    """Yield a run for each file, with every trial whose samples came in, under other `settings` if they are given.

    Without `samples` the trials' epochs are empty, which saves their memory.
    """
    settings, ledger = settings or session.manifest.settings, session.ledger()
    check_window(settings.decoder.window_s, session.manifest.settings.session.blackout_s, session.id)
    measured = [trial for trial in ledger.trials if trial.measured]
    for part in sorted({*recorded_parts(session), *(trial.began.onset.part for trial in measured)}):
        here = [trial for trial in measured if trial.began.onset.part == part]
        yield replace(_Part(session, part, settings, chunk_size).run(here, samples), excluded=ledger.excluded)


def recorded_parts(session: Session) -> list[int]:
    return [part for part in session.parts() if holds_eeg(session.eeg_path(part))]


def timing_of(session: Session, settings: Settings | None = None) -> SessionTiming:
    then = session.manifest.settings
    return SessionTiming((settings or then).decoder.window_s, then.session.blackout_s, **dict((settings or then).clock))


def marker_of(trial: Trial, lost: bool = False) -> str:
    """Only a usable trial whose concept was fixed beforehand is `imagine/`, so that no other is mistaken for one."""
    purpose = trial.began.purpose
    if trial.rejected or lost:
        purpose = "rejected"
    elif purpose in ("calibration", "cued", "marker"):
        purpose = "imagine" if trial.began.cue else "free"
    elif purpose == "free" and not trial.first_attempt:
        purpose = "retry" if trial.began.retry else "repeat"
    if trial.truth:
        return f"{purpose}/{trial.truth}"
    return UNCUED if purpose == "free" else purpose


def concept_in(marker: str, catalogue: CatalogueReference) -> str | None:
    """Return the name of the concept that one of a session's markers holds."""
    return catalogue.name(concept) if (concept := marker.partition("/")[2]) else None


@dataclass(frozen=True, eq=False)
class _Streamed(Recording):
    """Its samples come from `blocks` alone. `samples_uv` has only their shape."""

    source: Callable[[], Iterator[np.ndarray]] = field(kw_only=True)

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield µV (n_rows, n_times), converted as they are asked for."""
        return self.source()


class _Part:
    def __init__(self, session: Session, part: int, settings: Settings, chunk_size: int | None) -> None:
        self._session, self._settings, self._path = session, settings, session.eeg_path(part)
        description, self._eeg, self._losses = read_own(self._path)
        self._layout, self._rate_hz = layout_for(description, settings.channels), description.rate_hz
        self._buffer = SampleBuffer(description, self._layout, keep_s=None)
        self._chunks = _chunks(self._eeg, chunk_size or max(len(self._eeg.stamps_s), 1))

    def run(self, logged: list[Trial], samples: bool) -> Run:
        trials = tuple(self._placed(trial, samples) for trial in logged)
        lost = [str(was.number) for was, now in zip(logged, trials, strict=True) if was.accepted and now.epoch.fault]
        notes = ("The file is damaged in the middle. The rest is read.",) * bool(self._losses)
        notes += (f"These trials are lost, since their samples are not whole: {', '.join(lost)}.",) * bool(lost)
        facts = self._path, self._layout.names, self._rate_hz, self._session.manifest.simulated, notes
        whole, streamed = (partial(read, trials, notes) for read in (self._recording, self._streamed))
        return Run(*facts, trials, whole, self._session, stream=streamed)

    def _placed(self, trial: Trial, samples: bool) -> RecordedTrial:
        began, then = trial.began, self._session.manifest.settings
        resting = began.purpose.startswith("rest")
        window_s = began.window_s if resting else self._settings.decoder.window_s
        delay_s = self._settings.clock.delay_since(then.clock, from_headset=began.purpose != "marker")
        epoch = self._epoch(began.onset.time_s + delay_s, began.onset.arrived_at, window_s)
        epoch = epoch if samples else replace(epoch, samples_uv=epoch.samples_uv[:, :0].copy())
        sample = epoch.start - round(window_s[0] * self._rate_hz)
        cue_s = began.cue_onset.time_s - began.onset.time_s if began.cue_onset else 0.0
        event = Event(
            marker_of(trial, lost=bool(epoch.fault)),
            sample / self._rate_hz,
            sample,
            duration_s=window_s[1] if resting else then.session.blackout_s,
            cue_s=cue_s if abs(cue_s) < LONGEST.total_seconds() else None,  # a scene can send any time
            block=began.block,
            vividness=trial.vividness,
        )
        task = "see" if began.purpose == "see" else "imagine"
        counts = began.cue and began.purpose != "practice" and trial.accepted
        return RecordedTrial(task if counts else None, began.cue or "", event, window_s, epoch, trial)

    def _epoch(self, time_s: float, arrived_at: int, window_s: tuple[float, float]) -> Epoch:
        buffer = self._buffer
        while not (epoch := buffer.cut(time_s, min(arrived_at, len(self._eeg.stamps_s)), window_s)):
            if (chunk := next(self._chunks, None)) is None:
                return Epoch(buffer.recent(0), buffer.count, buffer.count, CUT_SHORT)
            buffer.append(chunk)
        damaged = any(epoch.start <= loss < epoch.stop + bool(epoch.fault) for loss in self._losses)
        return replace(epoch, fault=DAMAGED) if damaged else epoch

    def _recording(self, trials: tuple[RecordedTrial, ...], notes: tuple[str, ...]) -> Recording:
        layout, raw, streamed = self._layout, self._eeg.samples.T, self._streamed(trials, notes)
        eye_uv = layout.scaled(raw, list(layout.eyes.values())) if layout.eyes else None
        known = {each.name: getattr(streamed, each.name) for each in fields(Recording)}
        return Recording(**known | {"samples_uv": layout.microvolts(raw), "eye_uv": eye_uv})

    def _blocks(self) -> Iterator[np.ndarray]:
        layout, raw = self._layout, self._eeg.samples.T
        for number, block in enumerate(layout.in_blocks(raw, BLOCK)):
            span = slice(number * BLOCK, (number + 1) * BLOCK)
            yield np.vstack([block, layout.scaled(raw, list(layout.eyes.values()), span)]) if layout.eyes else block

    def _streamed(self, trials: tuple[RecordedTrial, ...], notes: tuple[str, ...]) -> Recording:
        layout, stamps_s = self._layout, self._eeg.stamps_s
        return _Streamed(
            source=self._blocks,
            path=self._path,
            channels=layout.names,
            rate_hz=self._rate_hz,
            samples_uv=np.broadcast_to(np.float32(np.nan), (len(layout.names), len(stamps_s))),
            events=tuple(trial.event for trial in trials if trial.epoch.stop > trial.epoch.start),
            breaks=tuple(sorted({*find_breaks(stamps_s, self._rate_hz), *self._losses} - {0, len(stamps_s)})),
            left_out=layout.left_out,
            simulated=self._session.manifest.simulated,
            eye_names=tuple(layout.eyes),
            notes=notes,
            small_losses=tuple(find_small_losses(stamps_s, self._rate_hz)),
            timing=timing_of(self._session, self._settings),
        )


def _chunks(whole: Chunk, size: int) -> Iterator[Chunk]:
    for start in range(0, len(whole.stamps_s), size):
        yield Chunk(whole.samples[start : start + size], whole.stamps_s[start : start + size])
