"""Decode recordings with a participant's model, or teach it from them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError
from ...configs.settings import Settings
from ...decoder.model import Model
from ...retrieval.words import Vocabulary
from ..candidates import prior_of
from ..decide import DayTracker, Screened, decide
from ..results import Result
from ..runs import Run
from ..store.days import same_day
from ..store.examples import Example, Examples, Label
from ..training.fitting import space_of
from ..training.models import ModelBuilder, without
from ..trials import no_trials


def decode_recordings(runs: Iterable[Run], models: ModelBuilder, settings: Settings, choice: str) -> Iterator[Result]:
    """As live, each day is followed in the order given, and a channel that dies stays out. No label is read or kept."""
    catalogue = models.catalogue
    spec = models.calibration.spec(settings, catalogue.identity)
    model = models.get(spec)
    prior = prior_of(choice, catalogue, settings.speech.language, model.anchors)
    days = DayTracker()
    for result, screened, rate_hz, day in _trials(runs, models, model, settings, to_learn=False):
        decision = None
        if not screened.rejected:
            current = models.get(without(spec, screened.dead))
            centre = days.centre(current, day)
            decision, decoding = decide(current, centre, [screened.samples_uv], rate_hz, settings, prior)
            days.advance(current, decoding)
        yield result.decided(screened, decision)


def learn_from_recordings(runs: Iterable[Run], models: ModelBuilder, settings: Settings) -> tuple[int, str]:
    """Put each usable trial in the replay buffer, as if its word had been spoken, and adapt. Return how many there
    were, and what came of it."""
    if not settings.adaptation.enabled:
        raise InputError("`adaptation.enabled` is false, so nothing would be learnt. Set it to true.")
    calibration, catalogue = models.calibration, models.catalogue
    model = models.get(calibration.spec(settings, catalogue.identity))
    usable = [trial for trial in _trials(runs, models, model, settings, to_learn=True) if not trial[1].rejected]
    if repeated := [result.source for result, *_ in usable if not result.held_out]:
        raise InputError(f"The model has already learnt from {repeated[0]}. Give other recordings.")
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
    return len(usable), built.reason


def _trials(
    runs: Iterable[Run], models: ModelBuilder, model: Model, settings: Settings, to_learn: bool
) -> Iterator[tuple[Result, Screened, float, str]]:
    """Yield each trial, undecided, with its rate and day. Its `dead` holds all that died so far in its recording."""
    vocabulary = Vocabulary(models.catalogue, settings.speech.language)
    found = False
    for run in runs:
        simulated = run.simulated or models.calibration.manifest.simulated
        screen = run.screen(model.channels, (*model.excluded, *settings.channels.exclude))
        seen = models.calibration.has_seen(run.path)
        dead = set(run.excluded).intersection(model.channels)
        for number, trial in enumerate(run.of_task("imagine")):
            found = True
            screened = screen(trial.epoch, {*model.excluded, *dead})
            dead.update(() if screened.rejected else screened.dead)
            truth = run.concept(trial, vocabulary, to_learn)
            result = Result(source=str(run.path), trial=number, truth=truth, held_out=not seen, simulated=simulated)
            yield result, replace(screened, dead=tuple(sorted(dead.difference(model.excluded)))), run.rate_hz, run.day
    if not found:
        raise no_trials()
