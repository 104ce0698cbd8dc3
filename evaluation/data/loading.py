"""Trials from recordings and sessions, read one recording at a time."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ...acquisition.channels.layout import eye_channels, scalp_xy
from ...acquisition.channels.quality import screen_epoch
from ...acquisition.recording import Recording
from ...base.errors import InputError
from ...configs.settings import Settings
from ...retrieval.words import Vocabulary
from ...session.engine.ledger import Trial
from ...session.runs import Run
from ...session.store.session import Session
from ...session.trials import read_runs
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
    config: Path | None = None
    """The user's settings file, whose channels and lags overrule a session's own."""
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

    def add_paths(self, paths: Sequence[Path]) -> None:
        for session in filter(None, map(Session.find, paths)):
            self.sessions.append(session)
            trials = session.ledger().trials
            self.logged += [trial for trial in trials if trial.decision]
            self.rejected.update(
                t.rejected for t in trials if t.rejected and t.began.cue and t.began.purpose != "practice"
            )
        for run in read_runs(paths, self.settings, self.config):
            kept = [name for name in run.channels if name not in run.excluded]
            recording = run.recording if len(kept) == len(run.channels) else run.recording.with_channels(kept)
            self.add(recording, self.markers_of(run), run.name)
        people = {session.manifest.participant for session in self.sessions}
        people.update(found[1] for name in self.sources if (found := re.match(r"sub-([^\W_]+)", name)))
        if len(people) > 1:
            self.notes.append(f"Trials of {len(people)} people are pooled, which hides a signal. Give one at a time.")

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

    def markers_of(self, run: Run) -> list[TrialMarker]:
        """A word that was spoken after the guess is no label to test against, so only trials with a task count."""
        concept_of, markers = cache(self.concept_of), []
        for trial in run.trials:
            event = trial.event
            if trial.task and trial.logged and trial.epoch.fault:
                self.rejected[trial.epoch.fault] += 1
            elif trial.task:
                window_s = self.window_for(trial.task, trial.window_s)
                cue_s = min(trial.window_s[0], 0) if event.cue_s is None else event.cue_s
                details = event.sample, window_s, cue_s, event.block, event.vividness
                markers.append(TrialMarker(trial.task, concept_of(trial.label), *details))
        return markers

    def concept_of(self, label: str) -> str:
        """A label that the catalogue lacks stands for itself, since telling concepts apart needs no vector."""
        try:
            return label if label in self.verbatim else self.vocabulary.require(label)
        except InputError:
            return label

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
