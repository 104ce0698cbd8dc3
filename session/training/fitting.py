"""From stored examples to a model. During a session, `build` runs in a job process."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...acquisition.epoch import window_samples
from ...base.errors import InputError
from ...base.plurals import counted
from ...decoder.data import ConceptSpace, Trials
from ...decoder.model import Model
from ...decoder.own.kind import resampled
from ...decoder.own.permission import allow
from ...decoder.settings import DecoderSettings
from ...retrieval.branches import Branches, branches_of
from ...retrieval.catalogue import Catalogue
from ..decide import covariances_of
from ..engine.events import ModelSpec
from ..markers import stored_cuts
from ..store.calibration import Objection
from ..store.examples import Example, Examples
from .advice import heeding, objection_to

BORROWED_TRIALS = 1000  # shared out among the donors, which keeps a fit to some seconds


@dataclass(frozen=True, eq=False)
class FitJob:
    """What it takes to build a model spec's model, in a form that can be sent to a job process."""

    spec: ModelSpec
    calibration_files: tuple[Path, ...]
    word_files: tuple[Path, ...]
    catalogue: Path
    donors: Mapping[str, Path]
    objection: Objection | None
    unchecked: bool
    """Whether the calibration is of a release that ran no controls, so that they are run now."""
    own_folder: Path | None = None
    """With a lab's own decoder, the user's leave to import it."""


@dataclass(frozen=True, eq=False)
class Built:
    model: Model
    reason: str


@dataclass(frozen=True, eq=False)
class _Material:
    """A file of examples, as covariances."""

    trials: Trials
    rests: dict[str, NDArray]
    targets: ConceptSpace
    encoder: str


_frozen: dict[tuple[object, ...], Model] = {}


def space_of(catalogue: Catalogue, concepts: Collection[str] | None = None) -> ConceptSpace:
    """Return the catalogue's concepts, or just these, as the decoder takes them."""
    whole = ConceptSpace(catalogue.ids, catalogue.cls, catalogue.middle)
    if concepts is None:
        return whole
    ids = tuple(sorted(set(concepts)))
    rows = whole.rows(ids)
    return ConceptSpace(ids, whole.cls[rows], whole.middle[rows])


def build(order: FitJob) -> Built:
    """Return the model spec's model. The fit beneath the adapter is remembered, since every word needs the same one."""
    spec = order.spec
    if order.own_folder:
        allow(spec.decoder.recipe, order.own_folder)
    calibration = [_material(path, spec.decoder.model_dump_json()) for path in order.calibration_files]
    whole, encoder, branches = _concepts(order.catalogue, spec.catalogue)
    space = _with_targets(whole, encoder, calibration)
    key = (*calibration, *order.donors, order.objection, spec.model_copy(update={"words": ()}))
    if key not in _frozen:
        _frozen.clear()
        model, objection = _fit(calibration, space, spec, order.donors, branches), order.objection
        if order.unchecked:
            cuts = stored_cuts(Examples.load(order.calibration_files[0]), spec.decoder.window_s, ())
            objection = objection_to(model, list(cuts), spec.decoder, space)
        _frozen[key] = heeding(model, objection)
    if not order.word_files:
        return Built(_frozen[key], "Fitted from the calibration.")

    from ...decoder.learning.adapt import adapt

    words = []
    for path in order.word_files:
        # It is damaged, or was heard in a session with a shorter window, and counts again in such a session.
        with suppress(InputError, FileNotFoundError):
            words.append(_material(path, spec.decoder.model_dump_json()))
    words = [word for word in words if word.encoder == encoder or word.targets.ids[0] in space.ids]
    buffer = [word.trials for word in words]
    space = _with_targets(space, encoder, words)
    update = adapt(_frozen[key], calibration[0].trials, buffer, space, spec.adaptation)
    lost = len(order.word_files) - len(words)
    unfit = f" Left out, as damaged or stored for another window or encoder: {counted(lost, 'word')}."
    return Built(update.model, update.reason + unfit * bool(lost))


def fitter(
    examples: Examples, catalogue: Catalogue, spec: ModelSpec, donors: Mapping[str, Path]
) -> tuple[Trials, Callable[[Trials], Model]]:
    """Return the trials of examples that are not stored yet, and a function that fits all or some of them."""
    whole, branches = _material_of(examples, spec.decoder), branches_of(catalogue)
    space = _with_targets(space_of(catalogue), examples.encoder, [whole])
    return whole.trials, lambda trials: _fit([replace(whole, trials=trials)], space, spec, donors, branches)


def warm_up() -> None:
    from ...decoder.learning import adapt  # noqa: F401


def _fit(
    material: Sequence[_Material], space: ConceptSpace, spec: ModelSpec, donors: Mapping[str, Path], branches: Branches
) -> Model:
    from ...decoder.fitting.fit import fit

    rests = {day: rest for part in material for day, rest in part.rests.items()}
    day = spec.days[-1] if spec.days else None
    lent = {}
    for name, path in donors.items():
        with suppress(InputError):  # another person's damaged file must not cost this one their model
            lent[name] = _lent(path, BORROWED_TRIALS // len(donors), spec.decoder)
    return fit(
        material[0].trials,
        space,
        spec.decoder,
        excluded=spec.excluded,
        rests=rests,
        day=day,
        donors=lent,
        branches=branches,
    )


def _lent(path: Path, count: int, settings: DecoderSettings) -> Trials:
    """Return a donor's first trials, in this person's bands. Their window is their own, as far as all of them reach."""
    examples = Examples.load(path)
    items = [example for example in examples.items if example.label.concept][:count]
    starts_s, stops_s = zip(*(example.label.window_s for example in items), strict=True)
    settings = settings.model_copy(update={"window_s": (max(starts_s), min(stops_s))})
    return _material_of(replace(examples, items=tuple(items)), settings).trials


def _with_targets(space: ConceptSpace, encoder: str, material: Sequence[_Material]) -> ConceptSpace:
    for part in material:
        if part.encoder == encoder:
            space = space.extended(part.targets.ids, part.targets.cls, part.targets.middle)
        elif missing := sorted(set(part.targets.ids) - set(space.ids)):
            raise InputError(
                f"This catalogue lacks {', '.join(missing)}, which the participant was calibrated on, and its encoder "
                f"is not {part.encoder}. Add those concepts to it, or build it with that encoder."
            )
    return space


@lru_cache(maxsize=1)
def _concepts(folder: Path, identity: str) -> tuple[ConceptSpace, str, Branches]:
    catalogue = Catalogue.open(folder)
    if catalogue.identity != identity:
        raise InputError(f"The catalogue {folder} has changed since it was opened. Start again.")
    return space_of(catalogue), catalogue.encoder.model, branches_of(catalogue)


def _material(path: Path, settings_json: str) -> _Material:
    """A path does not name a file for good: a participant can be erased, and their id given to another."""
    facts = path.stat()
    return _read(path, (facts.st_ino, facts.st_size, facts.st_mtime_ns), settings_json)


@lru_cache(maxsize=4096)
def _read(path: Path, _version: tuple[int, ...], settings_json: str) -> _Material:
    return _material_of(Examples.load(path), DecoderSettings.model_validate_json(settings_json))


def _material_of(examples: Examples, settings: DecoderSettings) -> _Material:
    def covariances(example: Example) -> NDArray:
        rate_hz, dead = example.label.rate_hz, example.label.dead
        windows = _windows(example, settings.window_s)
        return np.stack([covariances_of(window, rate_hz, settings, examples.channels, dead) for window in windows])

    labelled = [example for example in examples.items if example.label.concept]
    none = np.empty((0, len(settings.bands_hz), len(examples.channels), len(examples.channels)), np.float32)
    trials = Trials(
        channels=examples.channels,
        covariances=np.concatenate([none, *map(covariances, labelled)]),
        concepts=tuple(example.label.concept or "" for example in labelled),
        blocks=tuple(example.label.block for example in labelled),
        days=tuple(example.label.day for example in labelled),
        dead=tuple(example.label.dead for example in labelled),
    )
    if settings.is_own and labelled:
        windows = [_windows(example, settings.window_s)[0] for example in labelled]
        samples_uv = np.stack([resampled(window, windows[0].shape[1]) for window in windows])
        trials = replace(trials, samples_uv=samples_uv, rate_hz=labelled[0].label.rate_hz)
    rests = {example.label.day: covariances(example) for example in examples.items if not example.label.concept}
    return _Material(trials, rests, examples.targets, examples.encoder)


def _windows(example: Example, window_s: tuple[float, float]) -> list[NDArray[np.float32]]:
    """Return the part of a trial that the window covers, or a rest cut into pieces of that length."""
    label, samples = example.label, example.samples_uv
    start, stop = window_samples(0, window_s, label.rate_hz)
    if label.concept is None:
        length = stop - start
        return [samples[:, first : first + length] for first in range(0, max(samples.shape[1] - length, 0) + 1, length)]
    stored_start, stored_stop = window_samples(0, label.window_s, label.rate_hz)
    if start < stored_start or stop > stored_stop:
        raise InputError(
            f"`decoder.window_s` reaches outside the {label.window_s[0]:g} to {label.window_s[1]:g} s that were stored "
            "for each trial. Calibrate again with these settings, `--from` the same session or recordings."
        )
    return [samples[:, start - stored_start : samples.shape[1] - (stored_stop - stop)]]
