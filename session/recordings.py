"""Trials in recordings. A session counts as a recording wherever one is asked for."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..acquisition.epoch import Epoch
from ..acquisition.events import cue_of, window_of
from ..acquisition.readers import read_recording, recording_files
from ..acquisition.recording import Event, Recording
from ..base.errors import InputError
from ..configs.settings import Settings
from ..retrieval.words import Vocabulary
from .decide import Screen
from .engine.ledger import Trial
from .store.session import Session
from .tapes import recorded_parts

UNCUED = "imagine"
"""The marker of a trial whose concept is not known."""


@dataclass(frozen=True, eq=False)
class Cued:
    event: Event
    concept: str
    epoch: Epoch


def recordings_at(paths: Sequence[Path], settings: Settings) -> Iterator[Recording]:
    """Read files, BIDS folders and sessions, one recording at a time."""
    for path in paths:
        if session := Session.find(path):
            yield from session_recordings(session)
        else:
            yield from (read_recording(file, settings.channels) for file in recording_files(path))


def cued_trials(recording: Recording, settings: Settings, vocabulary: Vocabulary, to_learn: bool) -> list[Cued]:
    """Return a recording's imagery trials. Only those to learn from need their concept to be in the catalogue."""
    window_s = window_of(settings.events, recording.path) or settings.decoder.window_s
    trials = []
    for event in recording.events:
        if (cue := cue_of(event.name, settings.events, recording.path)) and cue.task == "imagine":
            try:
                concept = vocabulary.require(cue.label)
            except InputError as error:
                if to_learn or not (sense := vocabulary.resolve(cue.label)) or not (concept := sense.concept):
                    raise InputError(f"{recording.path}, marker {event.name}: {error}") from None
            epoch = recording.epoch(event.sample, window_s)
            trials.append(Cued(event, concept, replace(epoch, fault=event.fault or epoch.fault)))
    return trials


def screen_for(recording: Recording, wanted: Sequence[str], optional: Collection[str] = ()) -> Screen:
    """A channel that the file itself marks as bad counts as dead, not as missing."""
    try:
        return Screen(recording.channels, recording.rate_hz, wanted, (*optional, *recording.left_out))
    except InputError as error:
        raise InputError(f"{recording.path}: {error}") from None


def no_trials(markers: Sequence[str]) -> InputError:
    found = f"The markers are {', '.join(sorted(set(markers))[:20])}." if markers else "There are no markers."
    return InputError(
        f"No trial was found. {found} A trial is a marker imagine/<word or wnid>; "
        "map others with --event MARKER=CONCEPT."
    )


def session_recordings(session: Session) -> Iterator[Recording]:
    """Yield each of a session's files, with its trials as the log has them: corrected, and at the decoded sample."""
    ledger = session.ledger()
    for part in recorded_parts(session):
        recording = read_recording(session.eeg_path(part), session.manifest.settings.channels)
        events = []
        for trial in ledger.trials:
            if trial.began.onset.part == part and trial.measured and trial.measured.stop > trial.measured.start:
                sample = trial.measured.start - round(trial.began.window_s[0] * recording.rate_hz)
                events.append(Event(marker_of(trial), sample / recording.rate_hz, sample))
        yield replace(recording, events=tuple(events), simulated=session.manifest.simulated)


def marker_of(trial: Trial) -> str:
    """Only a usable trial whose concept was fixed beforehand is `imagine/`, so that no other is mistaken for one."""
    purpose = trial.began.purpose
    if trial.rejected:
        purpose = "rejected"
    elif purpose in ("calibration", "cued", "marker"):
        purpose = "imagine" if trial.began.cue else "free"
    elif purpose == "free" and not trial.first_attempt:
        purpose = "retry" if trial.began.retry else "repeat"
    if trial.truth:
        return f"{purpose}/{trial.truth}"
    return UNCUED if purpose == "free" else purpose
