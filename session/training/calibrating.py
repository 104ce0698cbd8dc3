"""Make a calibration, from sessions or from recordings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import compress, groupby

from ...base.errors import InputError
from ...configs.settings import Settings
from ...controls.cuts import Cut, cut_of
from ...decoder.data import Trials
from ...decoder.model import Model
from ...retrieval.catalogue import Catalogue
from ...retrieval.words import Vocabulary
from ..duplicates import Piece, SeenEeg
from ..engine.events import ModelSpec
from ..markers import markers_in, stored_cuts
from ..recorded import session_runs
from ..runs import RecordedTrial, Run
from ..store.calibration import Calibration, CalibrationManifest, Donor, Objection
from ..store.days import same_day
from ..store.documents import CatalogueReference
from ..store.examples import Example, Examples, Label
from ..store.participant import Participant
from ..store.session import Session
from ..trials import no_trials
from .advice import heeding, objection_to
from .donors import choose_donors, donor_files, fitting_donors
from .fitting import fitter, space_of


@dataclass(frozen=True, eq=False)
class Calibrated:
    calibration: Calibration
    model: Model
    rejected: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass
class CalibrationData:
    """Examples on their way to a calibration. The first source fixes the channels."""

    settings: Settings
    catalogue: Catalogue
    channels: tuple[str, ...] = ()
    items: list[Example] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    repeats: list[str] = field(default_factory=list)
    simulated: bool = False
    donors: tuple[Donor, ...] = ()
    _seen: SeenEeg = field(default_factory=SeenEeg)
    _cuts: dict[Example, Cut] = field(default_factory=dict)

    @classmethod
    def of_session(
        cls, participant: Participant, session: Session, catalogue: Catalogue, blocks: int | None = None
    ) -> "CalibrationData":
        """Read a calibration session, or just its first `blocks`, and the calibration that it adds to."""
        data = cls(session.manifest.settings, catalogue)
        if earlier := session.manifest.plan.extends:
            data.add_calibration(participant.calibration(earlier))
        data.add_runs(
            replace(run, trials=tuple(each for each in run.trials if not blocks or (each.event.block or 0) < blocks))
            for run in session_runs(session)
        )
        return data

    def add_runs(self, runs: Iterable[Run]) -> None:
        """Take the imagery trials whose concept was fixed before any feedback, and a session's rest."""
        vocabulary = Vocabulary(self.catalogue, self.settings.speech.language)
        for session, parts in groupby(runs, lambda run: run.session):
            first_block = self._next_block()
            if session:
                self._add_source(session.id, session.manifest.channels, session.manifest.simulated)
            for run in parts:
                if not session:
                    self._add_source(str(run.path.resolve()), run.channels, run.simulated)
                    first_block = self._next_block()
                self.notes += run.notes
                known = {example.label.day: None for example in self.items}
                # A session has a rest of its own, and so has its export.
                rested = session or (run.recording.timing and run.recording.started)
                day = run.day if rested else same_day(run.day, known)
                self._add_run(run, vocabulary, day, first_block)

    def add_calibration(self, calibration: Calibration) -> None:
        calibration.check_extensible()
        examples = calibration.examples()
        self._seen.remember(f"calibration {calibration.number}", [examples])
        self._add_source(f"calibration {calibration.number}", examples.channels, calibration.manifest.simulated)
        self.sources += calibration.manifest.sources
        self.items += examples.items
        self.donors += calibration.manifest.donors

    def calibrate(self, participant: Participant, doubt: Objection | None = None) -> Calibrated:
        """Fit, and only then store. A `doubt` stands against `ready` where the controls have none."""
        trials, fit = self.fitter(participant)
        model, catalogue, settings = fit(trials), self.catalogue, self.settings
        model = heeding(model, objection := self.objection_to(model) or doubt)
        manifest = CalibrationManifest(
            version=version("dreamwalking"),
            sources=tuple(self.sources),
            simulated=self.simulated,
            catalogue=CatalogueReference.of(catalogue),
            settings=settings,
            donors=self.donors,
            objection=objection,
        )
        calibration = participant.add_calibration(manifest, self._examples())
        calibration.keep_model(calibration.spec(settings, catalogue.identity), model)
        return Calibrated(calibration, model, tuple(self.rejected), (*self.notes, *self.repeats))

    def fitter(self, participant: Participant) -> tuple[Trials, Callable[[Trials], Model]]:
        """Settle the donors. Return the trials, and a function that fits all or some of them."""
        settings, examples = self.settings, self._examples()
        draft = ModelSpec(calibration=0, catalogue="", decoder=settings.decoder, adaptation=settings.adaptation)
        self.donors = self._donors(participant, examples)
        return fitter(examples, self.catalogue, draft, donor_files(self.donors))

    def objection_to(self, model: Model) -> Objection | None:
        """Hold the model of all the trials to the controls."""
        examples, decoder, space = self._examples(), self.settings.decoder, space_of(self.catalogue)
        cuts = [*stored_cuts(examples, decoder.window_s, self._cuts), *self._cuts.values()]
        return objection_to(model, cuts, decoder, space if {*examples.targets.ids} <= {*space.ids} else None)

    def _examples(self) -> Examples:
        concepts = [example.label.concept for example in self.items if example.label.concept]
        if self.rejected and not concepts:
            raise InputError(f"All {len(self.rejected)} trials were rejected. The first: {self.rejected[0]}")
        if not concepts:
            raise no_trials()
        if self.repeats and not self._cuts:
            raise InputError(f"There is no new trial. {self.repeats[0]} Give other recordings.")
        catalogue = self.catalogue
        return Examples(self.channels, tuple(self.items), space_of(catalogue, concepts), catalogue.encoder.model)

    def _donors(self, participant: Participant, examples: Examples) -> tuple[Donor, ...]:
        """One who turns out to have nothing to give is left out, since the trials are recorded by now."""
        chosen = {donor.participant: donor for donor in (*self.donors, *choose_donors(participant, self.settings))}
        donors, reasons = fitting_donors(chosen.values(), examples, self.simulated, self.catalogue.ids)
        self.notes += reasons
        if donors:
            self.notes.append(f"It starts from {', '.join(donor.participant for donor in donors)}.")
        return donors

    def _add_source(self, name: str, channels: Iterable[str], simulated: bool) -> None:
        if name in self.sources:
            raise InputError(f"{name} is given twice, which would put the same trials on both sides of a test.")
        self.sources.append(name)
        self.channels = self.channels or tuple(channels)
        self.simulated |= simulated

    def _next_block(self) -> int:
        return max((example.label.block + 1 for example in self.items), default=0)

    def _add_run(self, run: Run, vocabulary: Vocabulary, day: str, first_block: int) -> None:
        screen, markers, window_s = run.screen(self.channels), markers_in(run), self.settings.decoder.window_s
        concepts = {trial.label: run.concept(trial, vocabulary, to_learn=True) for trial in run.of_task("imagine")}
        found: list[tuple[RecordedTrial, Example]] = []
        for trial in (each for each in run.trials if each.task == "imagine" or each.event.name == "rest-open"):
            concept = concepts[trial.label] if trial.task else None
            if (screened := screen(trial.epoch, run.excluded)).rejected:
                self.rejected.append(screened.rejected)
                continue
            label = Label(
                concept=concept,
                day=day,
                rate_hz=run.rate_hz,
                window_s=window_s,
                block=first_block + (trial.event.block or 0),
                dead=(*screened.dead, *sorted(run.excluded & {*self.channels})),
                cue_s=trial.event.cue_s,
                length_s=markers[trial].length_s if concept else None,
            )
            if concept:
                found.append((trial, Example(label, screened.samples_uv)))
            else:
                self.items.append(Example(label, screened.samples_uv))
        pieces = [Piece(each.label.concept, each.samples_uv, run.rate_hz, trial.epoch.start) for trial, each in found]
        are_new, repeats = self._seen.add(run.name, self.channels, pieces)
        self.repeats += repeats
        recording = run.recording.with_channels([name for name in self.channels if name not in run.excluded])
        number = len(self.items)
        for trial, example in compress(found, are_new):
            self.items.append(example)
            marker = markers[trial]
            marker = replace(
                marker, concept=concepts[marker.concept], previous=concepts.get(marker.previous, ""), day=day
            )
            self._cuts[example] = cut_of(recording, number, marker, example.label.dead)
