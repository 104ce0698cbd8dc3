"""Trials from recordings and sessions, read one recording at a time."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ...acquisition.channels.layout import eye_channels, scalp_xy
from ...acquisition.channels.quality import screen_epoch
from ...acquisition.events import cue_of, window_of
from ...acquisition.recording import Recording
from ...base.errors import InputError
from ...configs.settings import Settings
from ...retrieval.words import Vocabulary
from ...session.engine.ledger import Trial
from ...session.recordings import no_trials, recordings_at, session_recordings
from ...session.store.session import Session
from ...session.tapes import recorded_parts
from ..stats.scores import codes
from .cuts import PRESENT_SHARE, Cut, TrialMarker, Window, excerpt_of, gather, gather_excerpts, windows_of
from .trials import BEFORE_S, EvaluationTrials

DEAD_SHARE = 0.1
"""A channel that is dead in more of the trials is left out. Otherwise those trials are."""


@dataclass
class EvaluationData:
    """Everything that is to be evaluated."""

    settings: Settings
    vocabulary: Vocabulary
    window_for: Callable[[str, Window], Window] = lambda task, usual_s: usual_s
    margin_s: float | None = None
    """With a margin, each trial's samples are kept too."""
    verbatim: Collection[str] = ()
    """Labels that are not looked up in the catalogue."""
    sources: list[str] = field(default_factory=list)
    sessions: list[Session] = field(default_factory=list)
    logged: list[Trial] = field(default_factory=list)
    """The sessions' trials that were decoded at the time."""
    notes: list[str] = field(default_factory=list)
    rejected: Counter[str] = field(default_factory=Counter)
    simulated: bool = False
    _cuts: list[Cut] = field(default_factory=list)
    _eog: set[str] = field(default_factory=set)
    _markers: set[str] = field(default_factory=set)
    _digests: dict[bytes, int] = field(default_factory=dict)

    def add_paths(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if session := Session.find(path):
                self.add_session(session)
            else:
                for recording in recordings_at([path], self.settings):
                    self.add(recording, self.markers_of(recording))
        if not (self._cuts or self.rejected or self.sessions):
            raise no_trials(sorted(self._markers))
        people = {session.manifest.participant for session in self.sessions}
        people.update(found[1] for name in self.sources if (found := re.match(r"sub-([^\W_]+)", name)))
        if len(people) > 1:
            self.notes.append(f"Trials of {len(people)} people are pooled, which hides a signal. Give one at a time.")

    def add_session(self, session: Session) -> None:
        """Only a trial with a cue is cut. A word that was spoken after the guess is no label to test against."""
        if session.id in {known.id for known in self.sessions}:
            raise InputError(f"{session.id} is given twice, which would count its trials twice. Give it once.")
        self.sessions.append(session)
        ledger = session.ledger()
        self.logged += [trial for trial in ledger.trials if trial.decision]
        cued = [trial for trial in ledger.trials if trial.began.cue and trial.began.purpose != "practice"]
        self.rejected.update(trial.rejected for trial in cued if trial.rejected)
        for part, recording in zip(recorded_parts(session), session_recordings(session), strict=True):
            here = [trial for trial in cued if trial.accepted and trial.began.onset.part == part]
            kept = [name for name in recording.channels if name not in ledger.excluded]
            markers = [self._marker_of(trial, recording.rate_hz) for trial in here if trial.first_attempt]
            self.add(recording.with_channels(kept), markers, f"{session.id}/{recording.path.name}")

    def add(self, recording: Recording, markers: Sequence[TrialMarker], name: str | None = None) -> None:
        self.sources.append(name or recording.path.name)
        self.notes += (f"{self.sources[-1]}: {note}" for note in recording.notes)
        self.simulated |= recording.simulated
        self._eog.update(recording.eye_names)
        previous_end_s = -np.inf
        for marker in dict.fromkeys(markers):
            onset_s = marker.sample / recording.rate_hz
            self._cut(recording, marker, onset_s + marker.cue_s - previous_end_s < BEFORE_S - 0.05)
            previous_end_s = onset_s + marker.window_s[1]

    def tasks(self) -> list[str]:
        """Imagery comes first, and is never pooled with viewing."""
        return sorted({cut.marker.task for cut in self._cuts}) or ["imagine"]

    def trials(self, task: str, beside: str | None = None) -> EvaluationTrials | None:
        """With `beside`, keep only the channels that the trials of that task have too."""
        cuts = [cut for cut in self._cuts if cut.marker.task == task]
        if not cuts:
            return None
        names = self._usable([cut for cut in self._cuts if cut.marker.task in (task, beside)])
        channels = tuple(name for name in names if name not in self._eog)
        if intact := [cut for cut in cuts if cut.dead.isdisjoint(channels)]:
            self.rejected += Counter({"A channel was dead during the trial.": len(cuts) - len(intact)})
            cuts = intact
        eye_names = tuple(name for name in names if name in self._eog or _by_the_eyes(name))
        recordings = np.array([cut.recording for cut in cuts])
        blocks = [-1 - row if cut.marker.block is None else cut.marker.block for row, cut in enumerate(cuts)]
        whole = gather(cuts, "whole", channels)
        assert whole is not None
        return EvaluationTrials(
            task=task,
            channels=channels,
            concepts=tuple(cut.marker.concept for cut in cuts),
            recordings=recordings,
            blocks=codes(recordings, np.array(blocks)),
            onsets_s=np.array([cut.onset_s for cut in cuts]),
            vividness=np.array([cut.marker.vividness for cut in cuts], dtype=float),
            whole=whole,
            eyes=gather(cuts, "whole", eye_names),
            before=gather(cuts, "before", channels),
            onset=gather(cuts, "onset", channels),
            later=gather(cuts, "later", channels),
            eye_names=eye_names,
            before_overlaps=bool(np.mean([cut.overlaps for cut in cuts]) > 1 - PRESENT_SHARE),
            window_s=(min(cut.marker.window_s[0] for cut in cuts), max(cut.marker.window_s[1] for cut in cuts)),
            excerpts=gather_excerpts(cuts, channels),
        )

    def markers_of(self, recording: Recording) -> list[TrialMarker]:
        usual_s = window_of(self.settings.events, recording.path) or self.settings.decoder.window_s
        self._markers.update(event.name for event in recording.events)
        concept_of = cache(self.concept_of)
        return [
            TrialMarker(
                cue.task, concept_of(cue.label), event.sample, self.window_for(cue.task, usual_s), min(usual_s[0], 0)
            )
            for event in recording.events
            if (cue := cue_of(event.name, self.settings.events, recording.path))
        ]

    def concept_of(self, label: str) -> str:
        """A label that the catalogue lacks stands for itself, since telling concepts apart needs no vector."""
        try:
            return label if label in self.verbatim else self.vocabulary.require(label)
        except InputError:
            return label

    def _marker_of(self, trial: Trial, rate_hz: float) -> TrialMarker:
        began = trial.began
        assert began.cue and trial.measured
        sample = trial.measured.start - round(began.window_s[0] * rate_hz)
        cue_s = began.cue_onset.time_s - began.onset.time_s if began.cue_onset else 0.0
        task = "see" if began.purpose == "see" else "imagine"
        window_s = self.window_for(task, self.settings.decoder.window_s)
        return TrialMarker(task, began.cue, sample, window_s, cue_s, began.block, trial.vividness)

    def _cut(self, recording: Recording, marker: TrialMarker, overlaps: bool) -> None:
        epoch = recording.epoch(marker.sample, marker.window_s)
        if epoch.fault:
            self.rejected[epoch.fault] += 1
            return
        finite = np.isfinite(epoch.samples_uv).all(axis=1)
        names = np.array(recording.channels)
        judged = finite if finite.mean() > 0.75 else np.ones_like(finite)
        screening = screen_epoch(epoch.samples_uv[judged], recording.rate_hz, names[judged].tolist())
        if screening.rejected:
            self.rejected[screening.rejected] += 1
            return
        number = len(self.sources) - 1
        first = self._digests.setdefault(hashlib.sha1(epoch.samples_uv.tobytes()).digest(), number)
        if first != number:
            raise InputError(
                f"{self.sources[first]} and {self.sources[number]} hold the same trials, which would put them on both "
                "sides of a test. Give each recording once."
            )
        dead = frozenset((*screening.dead, *names[~finite].tolist()))
        rows, windows = (*recording.channels, *recording.eye_names), dict(windows_of(recording, marker))
        excerpt = None if self.margin_s is None else excerpt_of(recording, marker, self.margin_s)
        self._cuts.append(
            Cut(marker, number, marker.sample / recording.rate_hz, rows, dead, windows, overlaps, excerpt)
        )

    def _usable(self, cuts: Sequence[Cut]) -> list[str]:
        present = Counter(name for cut in cuts for name in cut.names)
        dead = Counter(name for cut in cuts for name in cut.dead)
        names = [name for name in present if present[name] == len(cuts) and dead[name] <= DEAD_SHARE * len(cuts)]
        if self._eog.issuperset(names):
            raise InputError("The recordings have no working EEG channel in common. Evaluate one cap at a time.")
        if lost := [name for name in present if name not in names]:
            self.notes.append(f"These channels are missing or often dead, so they are left out: {', '.join(lost)}.")
        return names


def _by_the_eyes(name: str) -> bool:
    """The AF row counts too. Without it the control misses much of what lies behind the brow."""
    return bool(eye_channels([name])) or (scalp_xy(name) or (0, 0))[1] > 0.55
