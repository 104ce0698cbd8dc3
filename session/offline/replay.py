"""Run a recorded session again, from its raw samples and its log."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import isclose
from pathlib import Path

from ...base.errors import InputError
from ...configs.settings import Settings
from ...decoder.model import Model
from ...decoder.own.kind import OwnDecoder
from ..decide import RANKING_LENGTH, UNDECODED, DayTracker, Samples, decide
from ..engine.events import Measured, ModelChanged, ModelSpec
from ..engine.ledger import Ledger
from ..engine.plan import Prior
from ..recorded import session_runs
from ..results import Result
from ..store.participant import Participant
from ..store.session import Session
from ..training.models import ModelBuilder, without
from .retracted import CalibrationAsItWas

MODEL_SETTINGS = ("decoder", "adaptation", "channels")
TOLERANCE = 1e-4
"""Relative, on probabilities. BLAS rounds differently with the processor and the number of threads."""


@dataclass(frozen=True)
class Replayed:
    then: Result
    now: Result


def replay(
    session: Session,
    settings: Settings,
    models: ModelBuilder | None = None,
    restated: Callable[[Prior], Prior] = lambda prior: prior,
    chunk_size: int | None = None,
    ranking_length: int | None = RANKING_LENGTH,
) -> Iterator[Replayed]:
    """Decide every trial again.

    With `models`, each model is rebuilt from the participant's stored examples under `settings`. Without, the session's
    own copies are used, and nothing outside its folder is read. `restated` gives another prior for a trial's own.
    """
    manifest, events = session.manifest, session.events()
    placed = ((run, trial.epoch) for run in session_runs(session, settings, chunk_size) for trial in run.trials)
    as_it_was = settings.decoder == manifest.settings.decoder
    stored = lru_cache(maxsize=1)(session.model)

    # Which model was in use, and which channels were out, when each trial's samples came in.
    ledger, situations = Ledger(), {}
    for event in events:
        ledger.enter(event)
        if isinstance(event, Measured) and ledger.models:
            situations[event.trial] = ledger.models[-1], ledger.excluded

    def model_for(change: ModelChanged, dead: Sequence[str]) -> Model:
        if models is None:
            return stored(change.identity)
        return models.get(without(_restated(change.spec, settings, models), {*change.spec.excluded, *dead}))

    imagined: dict[int, Samples] = {}
    trackers = defaultdict[Path, DayTracker](DayTracker)  # a resumed session starts a new file, and its centre afresh
    for trial in ledger.trials:
        recorded = next(placed) if trial.measured else None
        if trial.began.purpose not in ("cued", "free", "marker"):
            continue
        then = Result.logged(session.id, trial, manifest.simulated)
        if recorded is None or trial.number not in situations:
            yield Replayed(then, then)
            continue
        (run, epoch), (change, excluded) = recorded, situations[trial.number]
        screen = run.screen(manifest.channels, manifest.channels)  # what the session did without, so does the file
        screened = screen(epoch, {*excluded, *stored(change.identity).excluded})
        decision = None
        if not screened.rejected:
            imagined = {number: imagined[number] for number in trial.began.builds_on if number in imagined}
            imagined[trial.number] = screened.samples_uv
            model, days, samples = model_for(change, screened.dead), trackers[run.path], list(imagined.values())
            centre, prior = days.centre(model, run.day), restated(trial.told or manifest.plan)
            evidence = None
            if UNDECODED in then.flags and as_it_was and isinstance(model.decoder, OwnDecoder):
                evidence, screened = model.decoder.no_evidence(), replace(screened, flags=(*screened.flags, UNDECODED))
            if models is None and not (prior.choice and prior.choice.names):  # the starter may have grown since
                known = set(model.ids)
                prior = prior.model_copy(update={"candidates": tuple(c for c in prior.candidates if c in known)})
            decision, decoding = decide(model, centre, samples, run.rate_hz, settings, prior, ranking_length, evidence)
            days.advance(model, decoding)
        yield Replayed(then, then.decided(screened, decision))


def models_for(session: Session, settings: Settings, catalogue_folder: Path | None, refit: bool) -> ModelBuilder | None:
    """Return what `replay` needs to rebuild the models, or None where the session's own copies answer the question."""
    manifest, changes = session.manifest, session.ledger().models
    catalogue = manifest.catalogue.open(catalogue_folder) if catalogue_folder else None
    same = all(getattr(settings, name) == getattr(manifest.settings, name) for name in MODEL_SETTINGS)
    if not changes or (same and not refit and (catalogue is None or catalogue.identity == manifest.catalogue.identity)):
        return None
    calibration = Participant(manifest.participant).calibration(changes[0].spec.calibration)
    calibration = CalibrationAsItWas(calibration, session)
    return ModelBuilder(calibration, catalogue or manifest.catalogue.open(), trust_kept=not refit)


def verified(trials: Iterable[Replayed]) -> Iterator[Result]:
    """Pass the results on, and stop at the first that differs from what happened."""
    for trial in trials:
        if found := _difference(trial):
            raise InputError(f"The replay differs from the session, first at trial {trial.then.trial}. {found}")
        yield trial.now


def _difference(replayed: Replayed) -> str | None:
    """Return how the replayed trial differs from what happened, if it does."""
    then, now = replayed.then, replayed.now
    if bool(then.rejected) != bool(now.rejected):
        return f"It was {_fate(then)}, and is now {_fate(now)}."
    if then.rejected:
        return None
    if (then.start, then.stop) != (now.start, now.stop):
        return f"Its samples were {then.start} to {then.stop}, and are now {now.start} to {now.stop}."
    if not _close(then.confidence, now.confidence):
        return f"Its confidence was {then.confidence:.6g}, and is now {now.confidence:.6g}."
    before = dict(zip(then.ranking, then.probabilities, strict=True))
    for place, (was, concept, probability) in enumerate(
        zip(then.ranking, now.ranking, now.probabilities, strict=False)
    ):
        # Concepts whose probabilities differ, but by less than the tolerance, may swap places.
        tied = _close(before[was], before.get(concept, probability)) and len(set(then.probabilities)) > 1
        if (concept != was and not tied) or not _close(before[was], probability):
            return f"Place {place + 1} was {was} at {before[was]:.6g}, and is now {concept} at {probability:.6g}."
    return None if len(then.ranking) == len(now.ranking) else "Its ranking has another length."


def _restated(spec: ModelSpec, settings: Settings, models: ModelBuilder) -> ModelSpec:
    return spec.model_copy(
        update={
            "catalogue": models.catalogue.identity,
            "decoder": settings.decoder,
            "adaptation": settings.adaptation,
            "words": spec.words if settings.adaptation.enabled and not settings.decoder.is_own else (),
        }
    )


def _fate(result: Result) -> str:
    return f"rejected ({result.rejected})" if result.rejected else "decoded"


def _close(first: float, second: float) -> bool:
    return isclose(first, second, rel_tol=TOLERANCE, abs_tol=1e-9)
