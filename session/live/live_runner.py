"""A live session: trials are decoded and shown, and words are judged and learnt from."""

import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from functools import partial

from ...acquisition.events import StreamCues
from ...acquisition.live.markers import Marker
from ...decoder.data import ConceptSpace
from ...protocol import client
from ...protocol.binary import Audio, Frame
from ...protocol.ports import Received
from ...protocol.status import BlockedPicture, TrialRow
from ...remote.client import open_link
from ...retrieval.words import LONGEST_TEXT, Vocabulary
from ..claims.examples import likely_shown
from ..claims.telling import Teller
from ..decide import Screened
from ..engine import events
from ..engine.ledger import Trial
from ..engine.view import hears_choice
from ..recorded import UNCUED
from ..results import Result
from ..store.examples import Example, Examples, Label
from ..store.session import Session
from ..training.fitting import space_of
from ..training.models import ModelBuilder
from .announcing import Announcer
from .guessing.deciding import Decider
from .guessing.guess_builder import GuessBuilder
from .guessing.linked_catalogue import linked
from .inbox import SideThread
from .learner import Learner
from .runner import Connections, SessionRunner
from .word_judge import UnderstoodWord, WordJudge
from .words import Microphone, PendingWords

LATE_S = 2.0
REFITTING = "The model is being refitted, which takes some seconds. The next cloud waits for it."
LOST = "No signal on {}, so it is left out. Once it is mended, include it again on the console."
NO_MODEL = "The model could not be refitted for it."


class LiveRunner(SessionRunner):
    def __init__(
        self,
        session: Session,
        models: ModelBuilder,
        connections: Connections,
        on_result: Callable[[Result], None] = lambda _: None,
        trials: int | None = None,
    ) -> None:
        """`on_result` gets each trial once it is over. The session ends after `trials` objects."""
        settings, inbox, diagnostics = session.manifest.settings, connections.inbox, connections.diagnostics
        self._learner = Learner(models, session, inbox, diagnostics)
        self._always_excluded = frozenset(self._learner.model.excluded)
        link = open_link(settings.remote, models.catalogue, partial(diagnostics.report, "the worker"))
        super().__init__(session, linked(models.catalogue, session, link), connections, self._always_excluded)
        connections.jobs.load(settings, models.catalogue)
        self._cues = StreamCues(self.settings.events)
        self._vocabulary = Vocabulary(self.catalogue, settings.speech.language)
        self._guesses = GuessBuilder(self.catalogue, settings, connections.jobs.shapes(settings))
        self._decider = Decider(session.manifest.day, settings, self.engine.plan, self._guesses, inbox, diagnostics)
        self._judge = WordJudge(self.catalogue, self._guesses, settings, inbox, diagnostics, link, connections.jobs)
        self._microphone, self._words = Microphone(settings.speech.max_seconds), PendingWords()
        self._teller = Teller(self.engine, self.catalogue, self._learner.model.anchors)
        self._announcer = Announcer(session, self.engine, on_result, trials)
        self._lost: frozenset[str] = frozenset()
        """The channels that were left out for want of a signal."""
        self._audio = SideThread("audio", inbox)
        for part in filter(None, (self._learner, self._decider, self._judge, self._audio, link)):
            self.closing.enter_context(closing(part))

    @property
    def excluded(self) -> frozenset[str]:
        return self.ledger.excluded | self._always_excluded

    def start(self) -> None:
        self._swap()
        self._exclude(self.screen.absent - self.excluded)
        candidates, model = self.engine.plan.candidates, self._learner.model
        likely = likely_shown(model, candidates, self.catalogue)  # also reads WordNet before the first trial needs it
        self.display.prepare(key for concept in likely for key in self._guesses.pictures_of(concept, 1))
        if model.score.advice in ("no-signal", "confounded"):
            self.diagnostics.report("the calibration", model.score.reason)

    def tend(self) -> None:
        learner = self._learner
        for trial, word in self._words.due(self.ledger, ending=self.engine.phase == "finished"):
            if trial.number in self._decider.recent:
                self._settle(trial, *self._judge.verdict(trial, word))
            else:
                self.diagnostics.report("words", f"“{word.text}” was for trial {trial.number}, which has no cloud.")
        learner.exclude(self.ledger.excluded)
        self._lost &= self.ledger.excluded
        self.diagnostics.report("channels", LOST.format(", ".join(sorted(self._lost))) if self._lost else None)
        if not self.ledger.pending() or not learner.usable:
            self._swap()
        self.diagnostics.report("the refit", REFITTING if self.engine.phase == "fitting" else None)
        if self.engine.awaits_fit and learner.settled:
            self.dispatch(events.Fitted(outcome=f"The model is aligned to the day {learner.model.day}."))
        self._announcer.catch_up()
        if self._announcer.enough and self.engine.phase != "finished":
            self.end_in_view()

    def measure(self, trial: Trial, screened: Screened) -> None:
        learner = self._learner
        if screened.rejected:
            self.record(trial, screened)
        elif screened.dead:
            self._exclude(screened.dead)  # the trial waits for the model that does without them
        elif trial.began.purpose == "rest-open":
            learner.realign(self._examples([screened], space_of(self.catalogue, []), self.session.manifest.day))
            self.record(trial, screened)
        elif learner.usable and self.ledger.excluded == set(learner.wanted.excluded):
            self._decide(trial, screened)
        elif learner.failed:
            self.record(trial, replace(screened, rejected=NO_MODEL))
            learner.retry()
        elif self.engine.phase == "imagine":
            self.dispatch(events.Delayed())

    def on_marker(self, marker: Marker) -> None:
        markers, moment = (marker, *marker.beside), self.recording.moment_at(marker.host_time_s)
        cue = None
        with self.diagnostics.reporting("the event map"):
            cue = self._cues.cue_of({each.source: each.text for each in markers})
        starts = any(each.text == UNCUED for each in markers) or (cue and cue.task == "imagine")
        if starts and not self._announcer.full:
            concept = None
            with self.diagnostics.reporting("markers"):
                concept = self._vocabulary.require(cue.label) if cue else None
            self.dispatch(events.Marked(concept=concept, moment=moment))
        else:
            self.recording.mark(f"marker: {', '.join(each.text for each in markers)}", moment)

    def on_message(self, received: Received) -> None:
        message, shown = received.message, self.engine.trial if self.engine.phase == "cloud" else None
        match message:
            case Frame(header=Audio() as audio) if (
                self.settings.speech.enabled and shown and shown.number == audio.trial
            ):
                if (pcm := self._microphone.add(received.client, message)) is not None:
                    self._hear(shown, pcm, audio.rate_hz)
            case client.Word() | client.Correct():
                self._read(message.trial, message.text, received.role == "operator")
            case client.Block():
                self._block(message.picture, message.blocked)
            case client.Exclude() if message.channel in self._always_excluded:
                pass  # the model was fitted without it, which the status says
            case Frame(header=Audio() as audio) if self.settings.speech.enabled and hears_choice(self.engine):
                if (pcm := self._microphone.add(received.client, message)) is not None:
                    heard = self._judge.hear(pcm, audio.rate_hz)
                    heard.add_done_callback(partial(self.connections.inbox.later, self._choose_aloud))
            case client.Choose() if self.engine.plan.demo_options:
                self._choose(message)
            case client.Tell():
                with self.diagnostics.reporting("the instruction"):
                    self.dispatch(self._teller.told(message))
            case _:
                super().on_message(received)

    def row(self, trial: Trial) -> TrialRow:
        correctable = trial.number in self._decider.recent and self.ledger.latest_imagining(trial.number) is trial
        return super().row(trial).model_copy(update={"correctable": correctable})

    def particulars(self) -> dict[str, object]:
        photos = {key: self.catalogue.photo_with_key(key) for key in self.ledger.blocked}
        blocked = tuple(
            BlockedPicture(picture=key, name=self.catalogue.name(self.catalogue.concept_of(photo)))
            for key, photo in photos.items()
            if photo is not None
        )
        return {"blocked": blocked, "uncalibrated": tuple(sorted(self._always_excluded))}

    def _choose(self, message: client.Choose) -> None:
        for event in self._teller.chosen(message):
            self.dispatch(event)

    def _choose_aloud(self, heard: Future[UnderstoodWord]) -> None:
        text = heard.result().text[:LONGEST_TEXT] or "?"
        self._choose(client.Choose(concept=None, autoplay=self.engine.demo.autoplay, text=text))

    def _swap(self) -> None:
        if change := self._learner.swap():
            self.dispatch(change)
            self.connections.inbox.wake()

    def _exclude(self, channels: Collection[str]) -> None:
        for channel in sorted(channels):
            self.dispatch(events.Excluded(channel=channel, excluded=True))
        if channels:
            self._lost |= set(channels)
            self.connections.inbox.wake()

    def _decide(self, trial: Trial, screened: Screened) -> None:
        if decided := self._decider.decided(trial, screened, self._learner.model, self.screen.rate_hz):
            self.diagnostics.report("words", None)
            guess = self._guesses.without_blocked(decided.guess.result())
            late = trial.began.purpose == "marker" and time.perf_counter() - self.recording.arrived > LATE_S
            screened = replace(screened, flags=decided.flags)
            self.record(trial, screened, decision=decided.decision, guess=guess, sham_of=decided.sham_of, late=late)
            self.show(self.recording.arrived)
            self._learner.retry()
        elif self._decider.slow and self.engine.phase == "imagine":
            self.dispatch(events.Delayed())

    def _block(self, picture: str, blocked: bool) -> None:
        with self.diagnostics.reporting("blocked pictures"):
            self._guesses.block(picture, blocked)
        # The cloud before a trial under way comes back if that trial is rejected.
        trial = next((trial for trial in reversed(self.ledger.trials) if trial.guess), None)
        first = trial and trial.measured and trial.measured.guess
        guess = trial and trial.guess and self._guesses.without_blocked(trial.guess if blocked or not first else first)
        self.dispatch(events.Blocked(picture=picture, trial=trial and trial.number, guess=guess, blocked=blocked))

    def _hear(self, trial: Trial, pcm: bytes, rate_hz: int) -> None:
        self.dispatch(events.Spoke(trial=trial.number))
        if self.settings.speech.keep_audio:
            self._audio.later(self.diagnostics.reporting("audio")(self.session.keep_audio), trial.number, pcm, rate_hz)
        self._words.add(trial, self._judge.hear(pcm, rate_hz))

    def _read(self, number: int, text: str | None, by_operator: bool) -> None:
        """The operator may answer any recent trial, and the scene only the last cloud or the trial under way."""
        recent = self._decider.recent
        trial = self.ledger.latest_imagining(number) if number < len(self.ledger.trials) else None
        if trial is None or not (trial.pending or trial.number in (recent if by_operator else list(recent)[-1:])):
            self.diagnostics.report("words", f"Trial {number} cannot be given a word any more.")
        elif text is not None:
            self._words.add(trial, self._judge.read(text, "operator" if by_operator else "scene"))
        else:
            self._words.drop(trial)
            if not trial.pending:
                self.dispatch(events.Retracted(trial=trial.number))
                self._learn(trial, None)

    def _settle(self, trial: Trial, outcome: events.Judged | events.Misheard, target: ConceptSpace | None) -> None:
        self.dispatch(outcome)
        self.diagnostics.report("words", outcome.reason if isinstance(outcome, events.Misheard) else None)
        if isinstance(outcome, events.Judged):
            self.recording.mark("word")
            self._learn(trial, target)

    def _learn(self, trial: Trial, target: ConceptSpace | None) -> None:
        if target and trial.began.cue:
            target = space_of(self.catalogue, [trial.began.cue])  # the cue cannot have been swayed by the cloud
        if self.settings.adaptation.enabled and not trial.sham:
            decided = self._decider.recent[trial.number]
            day = decided.decoding.centre.day
            self._learner.learn(trial.number, target and self._examples(decided.imaginings, target, day))

    def _examples(self, epochs: Sequence[Screened], target: ConceptSpace, day: str) -> Examples:
        label = Label(
            concept=next(iter(target.ids), None),
            day=day,
            rate_hz=self.screen.rate_hz,
            window_s=self.settings.decoder.window_s,
            dead=tuple(sorted(self.excluded)),
        )
        items = tuple(Example(label, epoch.samples_uv) for epoch in epochs)
        return Examples(self.screen.channels, items, target, self.catalogue.encoder.model)
