"""Fit a model to a person's trials."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from ..alignment import align
from ..data import ConceptSpace, Trials
from ..model import Model
from ..settings import DecoderSettings
from ..sharing import Sharing
from ..threads import one_thread
from .held_out import LAPSE, assess, block_folds
from .recipes import RECIPES, Problem
from .sources import live_channels, montage, usable_channels


@one_thread()
def fit(
    trials: Trials,
    space: ConceptSpace,
    settings: DecoderSettings,
    *,
    excluded: Collection[str] = (),
    rests: Mapping[str, NDArray[np.floating]] = {},
    day: str | None = None,
    donors: Mapping[str, Trials] = {},
    branches: Sequence[tuple[str, str]] = (),
) -> Model:
    """Return the model that decodes `day`, by default the last with trials, without the `excluded` channels.

    `rests` holds eyes-open rest by day, in µV² (n_epochs, n_bands, n_channels, n_channels). A day without any is
    aligned by its trials, and a day with neither is taken to be like the last with trials. `donors` are other people's
    trials to start from, by any name, in the same bands. `branches` labels each concept's broad and narrow kind.
    """
    _check(trials, settings, rests)
    usable = usable_channels(trials, excluded)
    lost = tuple(name for name, kept in zip(trials.channels, usable, strict=True) if not kept)
    if not (intact := trials.intact(lost)).all():
        trials = trials.select(intact)
        _check(trials, settings, rests)
    alignments = _alignments(trials, rests, usable, settings)
    day = trials.days[-1] if day is None else day
    alignments.setdefault(day, alignments[trials.days[-1]])
    rows, folds = space.rows(trials.concepts), block_folds(trials.days, trials.blocks)
    sharing, lent = Sharing.of(branches, len(space.ids)) if branches else None, tuple(donors.values())
    problem = Problem(aligned(trials, alignments), montage(usable), folds, space, settings, lent, sharing)
    fitted = RECIPES[settings.kind](problem)
    return Model(
        channels=tuple(trials.channels),
        excluded=lost,
        bands_hz=settings.bands_hz,
        day=day,
        anchors=tuple(space.ids[row] for row in np.unique(rows)),
        ids=tuple(space.ids),
        score=assess(fitted.weighing.scores, rows, folds),
        kind=settings.kind,
        decoder=fitted.decoder,
        sharpness=fitted.sharpness,
        days=tuple(alignments),
        alignments=np.array(list(alignments.values())),
        donors=tuple(donors),
        sharing=fitted.sharing,
        lapse=LAPSE,
        tried_days=tuple(dict.fromkeys(trials.days)),
    )


@one_thread()
def held_out_scores(
    trials: Trials,
    settings: DecoderSettings,
    folds: NDArray[np.intp] | None = None,
    space: ConceptSpace | None = None,
    excluded: Collection[str] = (),
) -> NDArray[np.float64]:
    """Return the live decoder's scores (n_trials, n_concepts), each trial's from a fit to the other folds.

    Columns follow the sorted concepts of `trials`, and the highest score is the guess. A row is NaN where the other
    folds hold a single concept. `folds` (n_trials,) defaults to calibration's, and `space` to unrelated concepts.
    """
    _check(trials, settings, {})
    ids = tuple(sorted(set(trials.concepts)))
    space, usable = space or ConceptSpace.unrelated(ids), usable_channels(trials, excluded)
    folds = block_folds(trials.days, trials.blocks) if folds is None else folds
    trials = aligned(trials, _alignments(trials, {}, usable, settings))
    scores = RECIPES[settings.kind](Problem(trials, montage(usable), folds, space, settings)).weighing.scores
    return scores[:, space.rows(ids).argsort().argsort()]


def aligned(trials: Trials, alignments: Mapping[str, NDArray[np.floating]]) -> Trials:
    """Return the trials as they would have been on the first day, given each day's map (n_channels, n_channels)."""
    if len(set(trials.days)) == 1:
        return trials
    maps = np.array([alignments[day] for day in trials.days], dtype=np.float32)[:, None]
    return replace(trials, covariances=maps @ trials.covariances @ maps.mT)


def _check(trials: Trials, settings: DecoderSettings, rests: Mapping[str, NDArray[np.floating]]) -> None:
    counts = Counter(trials.concepts)
    if sum(count > 1 for count in counts.values()) < 2:
        raise InputError(
            f"Calibration has {len(trials)} usable trials of {len(counts)} concepts, and needs at least two concepts "
            "with two trials each. Record more: twelve trials a concept is usual."
        )
    shape = (len(settings.bands_hz), len(trials.channels), len(trials.channels))
    for epochs in (trials.covariances, *rests.values()):
        if len(epochs) and epochs.shape[1:] != shape:
            raise InputError(
                f"The stored epochs have {epochs.shape[1]} bands of {epochs.shape[-1]} channels, not {shape[0]} of "
                f"{shape[1]}. Go back to the calibration's decoder.band_edges_hz, or calibrate again."
            )
        if not np.isfinite(epochs).all():
            raise InputError("Some epochs hold values that are not finite. Leave them out.")


def _alignments(
    trials: Trials, rests: Mapping[str, NDArray[np.floating]], usable: NDArray[np.bool_], settings: DecoderSettings
) -> dict[str, NDArray[np.float64]]:
    """Return each day's map to the first day, comparing rest with rest where both have some."""
    rests = {day: rests[day] for day in sorted(rests) if len(rests[day])}
    first, days = trials.days[0], np.array(trials.days)
    alignments = {day: np.eye(len(usable)) for day in (*trials.days, *rests)}
    for day, alignment in list(alignments.items())[1:]:
        today = rests[day] if day in rests else trials.covariances[days == day]
        reference = rests[first] if day in rests and first in rests else trials.covariances[days == first]
        shared = np.flatnonzero(usable & live_channels(today) & live_channels(reference))
        if len(shared) < 2:
            raise InputError(f"The rest recorded on {day} holds no EEG. Check the amplifier, and record it again.")
        today, reference = (epochs[:, :, shared[:, None], shared] for epochs in (today, reference))
        alignment[np.ix_(shared, shared)] = align(today, reference, np.diff(settings.band_edges_hz))
    return alignments
