"""Make a calibration, from sessions or from recordings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

from ...base.errors import InputError
from ...configs.settings import Settings
from ...decoder.model import HeldOut, Model
from ...retrieval.catalogue import Catalogue
from ...retrieval.words import Vocabulary
from ..decide import Screened
from ..engine.events import ModelSpec
from ..engine.ledger import Trial
from ..recordings import cued_trials, no_trials, recordings_at, screen_for
from ..store.calibration import Calibration, CalibrationManifest
from ..store.days import RECORDINGS
from ..store.documents import CatalogueReference
from ..store.examples import Example, Examples, Label
from ..store.participant import Participant
from ..store.session import Session
from ..tapes import RecordedEeg
from .fitting import fit_examples, space_of


@dataclass(frozen=True, eq=False)
class Calibrated:
    calibration: Calibration
    model: Model
    rejected: tuple[str, ...]
    notes: tuple[str, ...]


def summary(score: HeldOut) -> str:
    advice = {"ready": "Ready", "record-more": "Record more, with --more", "no-signal": "No signal"}[score.advice]
    return (
        f"Held-out accuracy is {score.accuracy:.0%} (95% interval {score.low:.0%} to {score.high:.0%}; chance "
        f"{score.chance:.0%}; {score.trials} trials; p = {score.p:.2g}). {advice}. {score.reason}"
    )


@dataclass
class CalibrationData:
    """Examples on their way to a calibration. The first source fixes the channels."""

    settings: Settings
    catalogue: Catalogue
    channels: tuple[str, ...] = ()
    items: list[Example] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    markers: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    simulated: bool = False

    def add_paths(self, paths: Sequence[Path]) -> None:
        vocabulary = Vocabulary(self.catalogue, self.settings.speech.language)
        for path in paths:
            if session := Session.find(path):
                self.add_session(session)
                continue
            for recording in recordings_at([path], self.settings):
                self._add_source(str(recording.path.resolve()), recording.channels, recording.simulated)
                self.markers += (event.name for event in recording.events)
                self.notes += recording.notes
                screen = screen_for(recording, self.channels)
                block = self._next_block()
                for cued in cued_trials(recording, self.settings, vocabulary, to_learn=True):
                    self._add(screen(cued.epoch), cued.concept, RECORDINGS, recording.rate_hz, block)

    def add_session(self, session: Session) -> None:
        """Take its rest, and the imagery trials whose concept was fixed before any feedback."""
        self._add_source(session.id, session.manifest.channels, session.manifest.simulated)
        if self.channels != session.manifest.channels:
            raise InputError(f"Session {session.id} has other channels than {self.sources[0]}. Calibrate on one cap.")
        if self.settings.decoder.window_s[1] > (blackout_s := session.manifest.settings.session.blackout_s):
            raise InputError(f"The blackouts of {session.id} end at {blackout_s:g} s. End `decoder.window_s` by then.")
        ledger, first_block = session.ledger(), self._next_block()
        tapes = RecordedEeg(session, session.manifest.settings.channels)
        for trial in filter(_teaches, ledger.trials):
            tape, cue = tapes.of(trial), trial.began.cue
            screened = tape.screen(tape.epoch(trial, self.settings.decoder.window_s if cue else None), ledger.excluded)
            screened = replace(screened, dead=(*screened.dead, *sorted(ledger.excluded)))
            self._add(screened, cue, session.manifest.day, tape.rate_hz, first_block + (trial.began.block or 0))

    def add_calibration(self, calibration: Calibration) -> None:
        examples = calibration.examples()
        self._add_source(f"calibration {calibration.number}", examples.channels, calibration.manifest.simulated)
        self.sources += calibration.manifest.sources
        self.items += examples.items

    def calibrate(self, participant: Participant) -> Calibrated:
        """Fit, and only then store."""
        labels = [example.label for example in self.items if example.label.concept]
        if self.rejected and not labels:
            raise InputError(f"All {len(self.rejected)} trials were rejected. The first: {self.rejected[0]}")
        if not labels:
            raise no_trials(self.markers)
        catalogue, settings = self.catalogue, self.settings
        targets = space_of(catalogue, [label.concept or "" for label in labels])
        examples = Examples(self.channels, tuple(self.items), targets, catalogue.encoder.model)
        draft = ModelSpec(calibration=0, catalogue="", decoder=settings.decoder, adaptation=settings.adaptation)
        model = fit_examples(examples, space_of(catalogue), draft)
        manifest = CalibrationManifest(
            version=version("dreamwalking"),
            sources=tuple(self.sources),
            simulated=self.simulated,
            catalogue=CatalogueReference.of(catalogue),
            settings=settings,
        )
        calibration = participant.add_calibration(manifest, examples)
        calibration.keep_model(calibration.spec(settings, catalogue.identity), model)
        return Calibrated(calibration, model, tuple(self.rejected), tuple(self.notes))

    def _add_source(self, name: str, channels: Iterable[str], simulated: bool) -> None:
        if name in self.sources:
            raise InputError(f"{name} is given twice, which would put the same trials on both sides of a test.")
        self.sources.append(name)
        self.channels = self.channels or tuple(channels)
        self.simulated |= simulated

    def _next_block(self) -> int:
        return max((example.label.block + 1 for example in self.items), default=0)

    def _add(self, screened: Screened, concept: str | None, day: str, rate_hz: float, block: int) -> None:
        if screened.rejected:
            self.rejected.append(screened.rejected)
            return
        window_s = self.settings.decoder.window_s
        label = Label(concept=concept, day=day, rate_hz=rate_hz, window_s=window_s, block=block, dead=screened.dead)
        self.items.append(Example(label, screened.samples_uv))


def _teaches(trial: Trial) -> bool:
    began = trial.began
    imagined = bool(began.cue) and began.purpose not in ("practice", "see")
    return trial.accepted and (began.purpose == "rest-open" or imagined)
