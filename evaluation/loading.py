"""Trials from recordings and sessions, read one recording at a time."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from ..acquisition.channels.quality import screen_epoch
from ..acquisition.recording import Recording
from ..base.errors import InputError
from ..configs.settings import Settings
from ..controls.cuts import Cut, cut_of, gathered, usable_names
from ..controls.trials import LabelledTrials, TrialMarker, Window
from ..retrieval.words import Vocabulary
from ..session.duplicates import Piece, SeenEeg
from ..session.export.summary import FIRST_DAY, DecodedTrial, SessionSummary, summaries_of
from ..session.markers import markers_in
from ..session.runs import Run
from ..session.store.days import same_day
from ..session.trials import check_one_person, read_runs


@dataclass
class EvaluationData:
    """Everything that is to be evaluated."""

    settings: Settings
    vocabulary: Vocabulary
    config: Path | None = None
    """The user's settings file, whose channels and lags overrule a session's own."""
    window_for: Callable[[str, Window], Window] = lambda task, usual_s: usual_s
    margin_s: float | None = None
    """How much is kept round each trial. The default is what the controls read."""
    verbatim: Collection[str] = ()
    """Labels that are not looked up in the catalogue."""
    only: Sequence[str] = ()
    """Words or ids. If there are any, the trials of other concepts are left out."""
    sources: list[str] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    dates: set[str] = field(default_factory=set)
    summaries: list[SessionSummary] = field(default_factory=list)
    logged: list[DecodedTrial] = field(default_factory=list)
    """The sessions' trials that were decoded at the time."""
    notes: list[str] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)
    """The notes on trials that were counted once."""
    rejected: Counter[str] = field(default_factory=Counter)
    simulated: bool = False
    _cuts: list[Cut] = field(default_factory=list)
    _recorded: set[str] = field(default_factory=set)
    _eog: set[str] = field(default_factory=set)
    _seen: SeenEeg = field(default_factory=SeenEeg)

    def add_paths(self, paths: Sequence[Path]) -> None:
        self.people = check_one_person(paths)
        self.summaries += (summaries := summaries_of(paths))
        for summary in summaries:
            self.logged += () if self.only else summary.decoded  # those were decided among other concepts too
            self.rejected.update(summary.rejected)
        for run in read_runs(paths, self.settings, self.config):
            kept = [name for name in run.channels if name not in run.excluded]
            recording = run.recording if len(kept) == len(run.channels) else run.recording.with_channels(kept)
            self.dates.update(
                f"{y}-{m}-{d}"
                for y, m, d in re.findall(r"(\d{4})(\d\d)(\d\d)-", run.day)
                if int(y) > FIRST_DAY.year + 9
            )
            self.add(recording, self.markers_of(run), run.name)
        if absent := [label for label in self.only if self.concept_of(label) not in self._recorded]:
            recorded = ", ".join(sorted(self._recorded)[:30])
            raise InputError(
                f"No trial is of {absent[0]!r}. Name concepts that were recorded, by word or id: {recorded}."
            )

    def add(self, recording: Recording, markers: Sequence[TrialMarker], name: str | None = None) -> None:
        self.sources.append(name or recording.path.name)
        self.notes += (f"{self.sources[-1]}: {note}" for note in recording.notes)
        self.simulated |= recording.simulated
        self._eog.update(recording.eye_names)
        screened = [each for marker in markers if (each := self._screened(recording, marker))]
        are_new, repeats = self._seen.add(self.sources[-1], recording.channels, [piece for *_, piece in screened])
        self.repeats += repeats
        self.notes += repeats
        for (marker, dead, _), is_new in zip(screened, are_new, strict=True):
            if is_new:
                self._cuts.append(cut_of(recording, len(self.sources) - 1, marker, dead, self.margin_s))

    def tasks(self) -> list[str]:
        """Imagery comes first, and is never pooled with viewing."""
        return sorted({cut.marker.task for cut in self._cuts}) or ["imagine"]

    def trials(self, task: str, beside: str | None = None) -> LabelledTrials | None:
        """With `beside`, keep only the channels that the trials of that task have too."""
        cuts = [cut for cut in self._cuts if cut.marker.task == task]
        if not cuts:
            return None
        both = [cut for cut in self._cuts if cut.marker.task in (task, beside)]
        names = usable_names(both)
        if self._eog.issuperset(names):
            raise InputError("The recordings have no working EEG channel in common. Evaluate one cap at a time.")
        if lost := [name for name in dict.fromkeys(name for cut in both for name in cut.names) if name not in names]:
            self.notes.append(f"These channels are missing or often dead, so they are left out: {', '.join(lost)}.")
        eog = [name for name in names if name in self._eog]
        trials = gathered(cuts, [name for name in names if name not in eog], eog)
        self.rejected += Counter({"A channel was dead during the trial.": len(cuts) - len(trials.markers)})
        return trials

    def markers_of(self, run: Run) -> list[TrialMarker]:
        concept_of, markers = cache(self.concept_of), []
        day = same_day(run.day, {cut.marker.day for cut in self._cuts} - {""})
        for trial, marker in markers_in(run).items():
            if trial.logged and trial.epoch.fault:
                self.rejected[trial.epoch.fault] += 1
            else:
                window_s, previous = self.window_for(marker.task, marker.window_s), marker.previous
                labels = {"concept": concept_of(marker.concept), "previous": previous and concept_of(previous)}
                markers.append(replace(marker, window_s=window_s, day=day, **labels))
        self._recorded.update(marker.concept for marker in markers)
        wanted = set(map(concept_of, self.only))
        return [marker for marker in markers if not wanted or marker.concept in wanted]

    def concept_of(self, label: str) -> str:
        """A label that the catalogue lacks stands for itself, since telling concepts apart needs no vector."""
        try:
            return label if label in self.verbatim else self.vocabulary.require(label)
        except InputError:
            return label

    def _screened(self, recording: Recording, marker: TrialMarker) -> tuple[TrialMarker, list[str], Piece] | None:
        epoch = recording.epoch(marker.sample, marker.window_s)
        if epoch.fault:
            self.rejected[epoch.fault] += 1
            return None
        finite = np.isfinite(epoch.samples_uv).all(axis=1)
        names = np.array(recording.channels)
        judged = finite if finite.mean() > 0.75 else np.ones_like(finite)
        screening = screen_epoch(epoch.samples_uv[judged], recording.rate_hz, names[judged].tolist())
        if screening.rejected:
            self.rejected[screening.rejected] += 1
            return None
        concept = f"{marker.task}/{marker.concept}" if marker.task in ("imagine", "see") else None
        piece = Piece(concept, epoch.samples_uv, recording.rate_hz, epoch.start)
        return marker, [*screening.dead, *names[~finite].tolist()], piece
