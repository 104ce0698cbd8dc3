"""Decode recordings with a participant's model, or teach it from them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path

from ...base.errors import InputError
from ...configs.settings import Settings
from ...decoder.model import Model
from ...retrieval.words import Vocabulary
from ..candidates import prior_of
from ..decide import DayTracker, Screened, decide
from ..duplicates import Piece, SeenEeg
from ..results import Result
from ..runs import Run
from ..store.days import same_day
from ..store.examples import Example, Examples, Label
from ..training.donors import donor_files
from ..training.fitting import space_of
from ..training.models import ModelBuilder, without
from ..trials import no_trials


def decode_recordings(runs: Iterable[Run], models: ModelBuilder, settings: Settings, choice: str) -> Iterator[Result]:
    """As live, each day is followed in the order given, and a channel that dies stays out. No label is read or kept."""
    catalogue = models.catalogue
    spec = models.calibration.spec(settings, catalogue.identity)
    model = models.get(spec)
    prior = prior_of(choice, catalogue, settings.speech.language, model.anchors)
    days, seen, found = DayTracker(), _seen(models), False
    for run in runs:
        epochs = [trial.epoch for trial in run.of_task("imagine")]
        pieces = [Piece(None, epoch.samples_uv, run.rate_hz) for epoch in epochs if not epoch.fault]
        held_out = not (models.calibration.has_seen(run.path) or seen.holds(run.channels, pieces))
        found |= bool(epochs)
        for result, screened in _trials(run, models, model, settings, to_learn=False):
            decision = None
            if not screened.rejected:
                current = models.get(without(spec, screened.dead))
                centre, samples = days.centre(current, run.day), [screened.samples_uv]
                decision, decoding = decide(current, centre, samples, run.rate_hz, settings, prior)
                days.advance(current, decoding)
            yield result.model_copy(update={"held_out": held_out}).decided(screened, decision)
    if not found:
        raise no_trials()


def learn_from_recordings(runs: Iterable[Run], models: ModelBuilder, settings: Settings) -> tuple[int, str]:
    """Put each usable trial in the replay buffer, as if its word had been spoken, and adapt. Return how many there
    were, and what came of it."""
    if not settings.adaptation.enabled:
        raise InputError("`adaptation.enabled` is false, so nothing would be learnt. Set it to true.")
    if settings.decoder.is_own:
        raise InputError(
            "A lab's own decoder does not learn from words. Add the trials with `calibrate --more --from`."
        )
    calibration, catalogue = models.calibration, models.catalogue
    model = models.get(calibration.spec(settings, catalogue.identity))
    usable, repeats, seen = [], [], _seen(models)
    for run in runs:
        if calibration.has_seen(run.path):
            raise InputError(f"The model has already learnt from {run.path}. Give other recordings.")
        found = [each for each in _trials(run, models, model, settings, to_learn=True) if not each[1].rejected]
        pieces = [Piece(result.truth, each.samples_uv, run.rate_hz, each.start) for result, each in found]
        are_new, notes = seen.add(run.name, model.channels, pieces)
        usable += ((*each, run.rate_hz, run.day) for each in compress(found, are_new))
        repeats += notes
    if not usable:
        known = f"The model has already learnt from these trials. {''.join(repeats[:1])} Give other recordings."
        raise InputError(known) if repeats else no_trials()
    days = dict.fromkeys(model.days)
    for result, screened, rate_hz, day in usable:
        assert result.truth
        days[day := same_day(day, days)] = None
        window_s, dead = settings.decoder.window_s, (*screened.dead, *model.excluded)
        label = Label(concept=result.truth, day=day, rate_hz=rate_hz, window_s=window_s, dead=dead)
        items, targets = (Example(label, screened.samples_uv),), space_of(catalogue, [result.truth])
        examples = Examples(model.channels, items, targets, catalogue.encoder.model)
        calibration.set_word(f"{Path(result.source).resolve()} {result.trial}", examples)
    spec = calibration.spec(settings, catalogue.identity)
    built = models.refit(spec)
    calibration.keep_model(spec, built.model)
    return len(usable), " ".join([built.reason, *repeats])


def _seen(models: ModelBuilder) -> SeenEeg:
    """Return all that the model is fitted to: its calibration, its words, and the trials of those it starts from."""
    seen, calibration = SeenEeg(), models.calibration
    seen.remember("the calibration", [calibration.examples()])
    seen.remember("the words already learnt", _readable(calibration.word_files()))
    for examples in _readable(donor_files(calibration.manifest.donors).values()):
        seen.remember("a calibration that this one starts from", [examples])
    return seen


def _readable(paths: Iterable[Path]) -> list[Examples]:
    """A fit leaves out the others too."""
    found = []
    for path in paths:
        with suppress(InputError):
            found.append(Examples.load(path))
    return found


def _trials(
    run: Run, models: ModelBuilder, model: Model, settings: Settings, to_learn: bool
) -> Iterator[tuple[Result, Screened]]:
    """Yield each trial, undecided. Its `dead` holds every channel that has died so far in its recording."""
    vocabulary = Vocabulary(models.catalogue, settings.speech.language)
    simulated = run.simulated or models.calibration.manifest.simulated
    screen = run.screen(model.channels, (*model.excluded, *settings.channels.exclude))
    dead = set(run.excluded).intersection(model.channels)
    for number, trial in enumerate(run.of_task("imagine")):
        screened = screen(trial.epoch, {*model.excluded, *dead})
        dead.update(() if screened.rejected else screened.dead)
        truth = run.concept(trial, vocabulary, to_learn)
        result = Result(source=str(run.path), trial=number, truth=truth, simulated=simulated)
        yield result, replace(screened, dead=tuple(sorted(dead.difference(model.excluded))))
