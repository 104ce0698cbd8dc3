"""The one loader of trials. Every command reads files, BIDS folders and sessions through it, by the same rules."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..acquisition.events import find_cues, window_of
from ..acquisition.formats.bids import subject_key
from ..acquisition.formats.sidecars import session_timing
from ..acquisition.readers import read_recording, recording_files
from ..acquisition.recording import IN_A_BAD_SPAN, Event, Recording
from ..acquisition.settings import ClockSettings
from ..base.errors import InputError
from ..configs.load import load_settings, settings_from
from ..configs.settings import Settings
from ..retrieval.catalogue import STARTER, Catalogue
from .duplicates import without_copies
from .export.derived import exported_catalogue
from .export.summary import SessionSummary, summary_beside
from .recorded import session_runs, timing_of
from .runs import RecordedTrial, Run, check_window
from .store.owners import subject_of
from .store.session import Session


def settings_for(
    paths: Sequence[Path], config: Path | None, events: list[str] | None = None, study: Path | None = None
) -> Settings:
    """The first session among the paths supplies the settings or, without one, the first export those that it kept."""
    base = load_settings()
    if session := _first_session(paths):
        base = session.manifest.settings
    elif summary := _first_summary(paths):
        then = SessionSummary.load(summary).settings
        base = base.model_copy(update={"decoder": then.decoder, "session": then.session})
    elif timing := next(filter(None, (session_timing(recording_files(path)[0]) for path in paths)), None):
        base = base.changed("decoder", window_s=timing.window_s).changed("session", blackout_s=timing.blackout_s)
    return settings_from(config, events, base, study)


def catalogue_for(paths: Sequence[Path], folder: Path | None) -> Catalogue:
    """Without a folder, it is the first session's catalogue, or else the starter."""
    session = _first_session(paths)
    return session.manifest.catalogue.open(folder) if session else Catalogue.open(folder or STARTER)


def vectors_for(paths: Sequence[Path], folder: Path | None) -> Catalogue:
    """Like `catalogue_for`, for a use that needs no pictures. So an export's own catalogue will do."""
    summary = None if folder or _first_session(paths) else _first_summary(paths)
    return exported_catalogue(summary) if summary else catalogue_for(paths, folder)


def read_runs(paths: Sequence[Path], settings: Settings, config: Path | None = None) -> Iterator[Run]:
    """Read one run at a time, and refuse any two that share trials or, at the end, runs that hold no trial at all."""
    markers, found = set[str](), False
    for run in without_copies(each_run(paths, settings, config)):
        found |= bool(run.trials or run.session)
        markers.update(() if found else (event.name for event in run.recording.events))
        yield run
    if not found:
        raise no_trials(markers)


def each_run(paths: Sequence[Path], settings: Settings, config: Path | None = None) -> Iterator[Run]:
    """Read whatever the paths hold. A session keeps its own channels and lags, but for what `config` says of them."""
    for path in paths:
        if session := Session.find(path):
            own = load_settings(config, session.manifest.settings)
            yield from session_runs(session, own.model_copy(update={"decoder": settings.decoder}))
        else:
            for file in recording_files(path):
                channels, home = settings.channels, Session.holding(file)
                if home:
                    channels = channels.model_copy(update={"rules": home.manifest.settings.channels.rules})
                recording = read_recording(file, channels, settings.events)
                if summary := summary_beside(file):
                    recording = replace(recording, started=SessionSummary.load(summary).started)
                yield run_of(replace(recording, timing=timing_of(home)) if home else recording, settings, config)


def run_of(recording: Recording, settings: Settings, config: Path | None) -> Run:
    """Find a file's trials. A marker that is written twice counts once."""
    window_s = window_of(settings.events, recording.path) or settings.decoder.window_s
    recording, trials = replace(recording, events=_lagged(recording, config)), {}
    try:
        cued = find_cues(recording.events, settings.events, recording.path)
    except InputError as error:
        raise InputError(f"{recording.path}: {error}") from None
    labels = Counter((task, sample) for task, _, sample in {(c.task, c.label, e.sample) for e, c in cued})
    for event, cue in cued:
        epoch = recording.epoch(event.sample, window_s)
        if labels[cue.task, event.sample] > 1 and not epoch.fault:
            epoch = replace(epoch, fault="The markers at the start of the trial are mapped to different concepts.")
        trials.setdefault((cue, event.sample), RecordedTrial(cue.task, cue.label, event, window_s, epoch))
    good = {key: trial for key, trial in trials.items() if trial.epoch.fault != IN_A_BAD_SPAN}
    if 0 < len(good) < len(trials):  # where none is left they stay, to be rejected with the reason
        note = f"Left out, in spans that are marked as bad: {len(trials) - len(good)} of the {len(trials)} trials."
        recording, trials = replace(recording, notes=(*recording.notes, note)), good
    rests = []
    if recording.timing:
        check_window(window_s, recording.timing.blackout_s, recording.path)
        for event in (event for event in recording.events if event.name == "rest-open" and event.duration_s):
            span_s = 0.0, event.duration_s
            rests.append(RecordedTrial(None, "", event, span_s, recording.epoch(event.sample, span_s)))
    facts = recording.path, recording.channels, recording.rate_hz, recording.simulated, recording.notes
    return Run(*facts, (*rests, *trials.values()), lambda: recording, excluded=frozenset(recording.left_out))


def check_one_person(paths: Sequence[Path]) -> list[str]:
    """Refuse the sessions of several participants, or the BIDS files of several subjects. Return the one, if named."""
    sessions = {path: Session.find(path) for path in paths}
    files = [file for path, session in sessions.items() if not session for file in recording_files(path)]
    held = filter(None, [*sessions.values(), *map(Session.holding, files)])
    participants = {session.manifest.participant for session in held}
    labels = {file: found[0] for file in files if (found := re.match(r"sub-[^\W_]+", file.name))}
    subjects = set(labels.values())
    # Only an export's label follows from a participant's id. A lab's own files may call the same person anything.
    exported = {label for file, label in labels.items() if subject_key(file) is not None}
    participants |= exported - {f"sub-{subject_of(each)}" for each in participants}
    if len(people := max(participants, subjects, key=len)) > 1:
        raise InputError(
            f"These are recordings of {len(people)} people ({', '.join(sorted(people)[:8])}), and pooling them would "
            f"describe none. Give one person's at a time, such as those of {min(people)}."
        )
    return list(people)


def no_trials(markers: Iterable[str] = ()) -> InputError:
    names = ", ".join(sorted(markers)[:20])
    return InputError(
        f"No trial was found. {f'The markers are {names}. ' * bool(names)}A trial is a marker imagine/<word or wnid>; "
        "map others with --event MARKER=CONCEPT."
    )


def _lagged(recording: Recording, config: Path | None) -> tuple[Event, ...]:
    """Lags concern only events that were placed by their stamps: those of an XDF file, or of a session's export."""
    timing, rate_hz = recording.timing, recording.rate_hz
    if config is None or not (timing or ".xdf" in recording.path.name.lower()):
        return recording.events
    then = ClockSettings.model_validate(timing, from_attributes=True) if timing else ClockSettings()
    now = load_settings(config, Settings(clock=then)).clock

    def moved(event: Event) -> Event:
        delay_s = now.delay_since(then, from_headset=event.block is not None)
        return replace(event, onset_s=event.onset_s + delay_s, sample=event.sample + round(delay_s * rate_hz))

    return tuple(map(moved, recording.events))


def _first_session(paths: Sequence[Path]) -> Session | None:
    return next(filter(None, (Session.find(path) or Session.holding(path) for path in paths)), None)


def _first_summary(paths: Sequence[Path]) -> Path | None:
    return next(filter(None, (summary_beside(recording_files(path)[0]) for path in paths)), None)
