"""A live session: trials are decoded and shown, and words are judged and learnt from."""

import secrets
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from ...acquisition.events import cue_of
from ...acquisition.live.markers import Marker
from ...decoder.data import ConceptSpace
from ...decoder.model import Decoding, Model
from ...protocol import client
from ...protocol.binary import Audio, Frame
from ...protocol.ports import Received
from ...protocol.status import TrialRow
from ...remote.client import open_link
from ...retrieval.words import Vocabulary
from ..decide import Screened, decide
from ..engine import events
from ..engine.ledger import Trial
from ..recordings import UNCUED
from ..store.examples import Example, Examples, Label
from ..store.session import Session
from ..training.fitting import space_of
from ..training.models import ModelBuilder
from .guess_builder import GuessBuilder
from .learner import Learner
from .linked_catalogue import linked
from .runner import Connections, SessionRunner
from .status import ROWS
from .word_judge import Microphone, WordJudge

LATE_S = 2.0
PREPARED = 16
REFITTING = "The model is being refitted, which takes some seconds. The next cloud waits for it."
NO_MODEL = "The model could not be refitted for it."


@dataclass(frozen=True, eq=False)
class _Recent:
    """A decoded trial that can still be given a word."""

    imaginings: tuple[Screened, ...]
    model: Model
    decoding: Decoding


class LiveRunner(SessionRunner):
    def __init__(
        self, session: Session, models: ModelBuilder, connections: Connections, on_trial: Callable[[Trial], bool]
    ) -> None:
        """`on_trial` gets each trial once it is over, and answers whether to go on."""
        settings = session.manifest.settings
        link = open_link(settings.remote, models.catalogue, partial(connections.inbox.later, self._report_link))
        catalogue = linked(models.catalogue, session, link)
        spec = models.calibration.spec(settings, catalogue.identity)
        self._always_excluded = frozenset(models.get(spec).excluded)
        super().__init__(session, catalogue, connections, self._always_excluded)
        self._calibration, self._on_trial = models.calibration, on_trial
        self._vocabulary = Vocabulary(catalogue, settings.speech.language)
        self._guesses = GuessBuilder(catalogue, settings)
        self._microphone = Microphone(settings.speech.max_seconds)
        self._recent: OrderedDict[int, _Recent] = OrderedDict()
        self._donors: list[tuple[int, Model, Decoding]] = []
        """Real trials whose cloud no sham has shown yet."""
        self._reported = 0 if self.engine.plan.blind else len(self.ledger.trials)
        self.display.warm_up()
        self._learner = Learner(models, spec, session, connections.inbox, self.diagnostics)
        listener = WordJudge(catalogue, self._guesses, settings, connections.inbox, self.diagnostics, link)
        self._judge = self.closing.enter_context(closing(listener))
        if link:
            self.closing.callback(link.close)

    @property
    def excluded(self) -> frozenset[str]:
        return self.ledger.excluded | self._always_excluded

    def start(self) -> None:
        self._swap()
        self._exclude(self.screen.absent - self.excluded)
        plan = self.engine.plan
        likely = plan.candidates if len(plan.candidates) <= PREPARED else self._learner.model.anchors[:PREPARED]
        likely = [concept for concept in likely if concept in plan.candidates]
        self.display.prepare([key for concept in likely for key in self._guesses.pictures_of(concept, 1)])
        if self._learner.model.score.advice == "no-signal":
            self.diagnostics.report("the calibration", self._learner.model.score.reason)

    def tend(self) -> None:
        learner = self._learner
        if learner.wanted.excluded != (excluded := tuple(sorted(self.ledger.excluded))):
            learner.want(excluded=excluded)
        if not self.ledger.pending() or not learner.usable:
            self._swap()
        self.diagnostics.report("the refit", REFITTING if self.engine.phase == "fitting" else None)
        if self.engine.awaits_fit and learner.settled:
            self.dispatch(events.Fitted(outcome=f"The model is aligned to the day {learner.model.day}."))
        self._report_trials()

    def _report_trials(self) -> None:
        over = self.engine.phase == "finished"
        if self.engine.blind:
            return
        for trial in self.ledger.trials[self._reported :]:
            in_hand = trial is self.engine.trial and not trial.word and trial.began.purpose != "marker"
            if trial.pending or (in_hand and not over):
                break  # its word may be about to come
            self._reported += 1
            if not trial.began.purpose.startswith("rest") and not self._on_trial(trial):
                self.dispatch(client.Control(action="end"))
                break

    def measure(self, trial: Trial, screened: Screened) -> None:
        if screened.rejected:
            self.record(trial, screened)
        elif screened.dead:
            self._exclude(screened.dead)  # the trial waits for the model that does without them
        elif trial.began.purpose == "rest-open":
            with self.diagnostics.reporting("the rest"):
                day = self.session.manifest.day
                self._calibration.add_rest(day, self._examples([screened], space_of(self.catalogue, []), day))
                self._learner.want(days=(*self._learner.wanted.days, day))
            self.record(trial, screened)
        elif self._learner.usable and self.ledger.excluded == set(self._learner.wanted.excluded):
            self._decide(trial, screened)
        elif self._learner.failed:
            self.record(trial, replace(screened, rejected=NO_MODEL))
        elif self.engine.phase == "imagine":
            self.dispatch(events.Delayed())

    def on_marker(self, marker: Marker) -> None:
        cue = cue_of(marker.text, self.settings.events)
        if marker.text == UNCUED or (cue and cue.task == "imagine"):
            concept = None
            with self.diagnostics.reporting("markers"):
                concept = self._vocabulary.require(cue.label) if cue else None
            self.dispatch(events.Marked(concept=concept, moment=self.recording.moment_at(marker.host_time_s)))
        else:
            self.recording.mark(f"marker: {marker.text}", self.recording.moment_at(marker.host_time_s))

    def on_message(self, received: Received) -> None:
        message = received.message
        match message:
            case Frame(header=Audio() as audio) if self.settings.speech.enabled and self._awaits_word(audio.trial):
                if (pcm := self._microphone.add(received.client, message)) is not None:
                    self._hear(self.ledger.trials[audio.trial], pcm, audio.rate_hz)
            case client.Word() | client.Correct() if self._may_answer(received, message.trial):
                self._correct(self.ledger.trials[message.trial], message.text, received)
            case client.Block():
                self._block(message.picture)
            case client.Choose() if message.concept in {None, *(o.concept for o in self.engine.plan.demo_options)}:
                self.dispatch(message)
            case _:
                super().on_message(received)

    def row(self, trial: Trial) -> TrialRow:
        return super().row(trial).model_copy(update={"correctable": self._answerable(trial.number)})

    def _report_link(self, problem: str | None) -> None:
        self.diagnostics.report("the worker", problem)

    def _swap(self) -> None:
        if change := self._learner.swap():
            self.dispatch(change)

    def _exclude(self, channels: frozenset[str] | tuple[str, ...]) -> None:
        for channel in sorted(channels):
            self.dispatch(client.Exclude(channel=channel, excluded=True))
        if channels:
            cure = "Once it is mended, include it again on the console."
            self.diagnostics.report(
                "channels", f"No signal on {', '.join(sorted(channels))}, so it is left out. {cure}"
            )
            self.connections.inbox.later(lambda: None)  # come back to the trial at once

    def _decide(self, trial: Trial, screened: Screened) -> None:
        self.diagnostics.report("words", None)
        model, builds_on = self._learner.model, trial.began.builds_on
        imaginings = (*(self._recent[builds_on[-1]].imaginings if builds_on else ()), screened)
        with self.diagnostics.timing("decoding"):
            samples = [imagining.samples_uv for imagining in imaginings]
            rate_hz, candidates = self.screen.rate_hz, self.engine.plan.candidates
            decision, decoding = decide(model, samples, rate_hz, self.settings.decoder, candidates)
        recent, sham_of = _Recent(imaginings, model, decoding), None
        if trial.began.sham and self._donors:
            # An older cloud is less likely to be remembered.
            sham_of, model, decoding = self._donors.pop(secrets.randbelow((len(self._donors) + 1) // 2))
            recent = replace(recent, model=model, decoding=decoding)
        elif self.engine.plan.blind:
            self._donors.append((trial.number, model, decoding))
        with self.diagnostics.timing("search"):
            guess = self._guesses.guess(trial.number, model, decoding, len(imaginings))
        self._recent[trial.number] = recent
        if len(self._recent) > ROWS:
            self._recent.popitem(last=False)
        late = trial.began.purpose == "marker" and time.perf_counter() - self.recording.arrived > LATE_S
        self.record(trial, screened, decision=decision, guess=guess, sham_of=sham_of, late=late)
        with self.diagnostics.timing("particles"):
            self.show()
        self.diagnostics.took("last sample to cloud", self.recording.arrived)

    def _block(self, picture: str) -> None:
        with self.diagnostics.reporting("blocked pictures"):
            self._guesses.block(picture)
        trial = self.engine.trial
        recent = self._recent.get(trial.number) if trial else None
        guess = None
        if trial and recent:
            guess = self._guesses.guess(trial.number, recent.model, recent.decoding, len(recent.imaginings))
        self.dispatch(events.Blocked(picture=picture, trial=trial.number if trial and recent else None, guess=guess))

    def _awaits_word(self, number: int) -> bool:
        return self.engine.phase == "cloud" and self.engine.trial is not None and self.engine.trial.number == number

    def _answerable(self, number: int) -> bool:
        return number in self._recent and self.ledger.answerable(number)

    def _may_answer(self, received: Received, number: int) -> bool:
        on_display = self.engine.trial is not None and self.engine.trial.number == number
        return self._answerable(number) and (on_display or received.role == "operator")

    def _hear(self, trial: Trial, pcm: bytes, rate_hz: int) -> None:
        self.dispatch(events.Spoke(trial=trial.number))
        if self.settings.speech.keep_audio:
            with self.diagnostics.reporting("audio"):
                self.session.keep_audio(trial.number, pcm, rate_hz)
        self._judge.hear(trial, pcm, rate_hz, self._answer_for(trial))

    def _correct(self, trial: Trial, text: str | None, received: Received) -> None:
        if text is None:
            self.dispatch(events.Retracted(trial=trial.number))
            self._learn(trial, None)
        else:
            by = "operator" if received.role == "operator" else "scene"
            self._judge.read(trial, text, by, self._answer_for(trial))

    def _answer_for(self, trial: Trial) -> Callable[[events.Judged | events.Misheard, ConceptSpace | None], None]:
        """A slow answer is dropped if the trial was given another word meanwhile."""
        before = trial.word

        def answer(outcome: events.Judged | events.Misheard, target: ConceptSpace | None) -> None:
            if trial.word is not before or not self._answerable(trial.number):
                return
            self.dispatch(outcome)
            self.show()
            self.diagnostics.report("words", outcome.reason if isinstance(outcome, events.Misheard) else None)
            if isinstance(outcome, events.Judged):
                self.recording.mark("word")
                self._learn(trial, target)

        return answer

    def _learn(self, trial: Trial, target: ConceptSpace | None) -> None:
        if target and trial.began.cue:
            target = space_of(self.catalogue, [trial.began.cue])  # the cue cannot have been swayed by the cloud
        if self.settings.adaptation.enabled and not trial.sham:
            recent = self._recent[trial.number]
            with self.diagnostics.reporting("the word"):
                examples = self._examples(recent.imaginings, target, recent.model.day) if target else None
                self._calibration.set_word(f"{self.session.id} {trial.number}", examples)
                self._learner.want(words=self._calibration.spec(self.settings, self.catalogue.identity).words)

    def _examples(self, epochs: tuple[Screened, ...] | list[Screened], target: ConceptSpace, day: str) -> Examples:
        label = Label(
            concept=next(iter(target.ids), None),
            day=day,
            rate_hz=self.screen.rate_hz,
            window_s=self.settings.decoder.window_s,
            dead=tuple(sorted(self.excluded)),
        )
        items = tuple(Example(label, epoch.samples_uv) for epoch in epochs)
        return Examples(self.screen.channels, items, target, self.catalogue.encoder.model)
