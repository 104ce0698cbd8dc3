"""The one path from an epoch to a decision, which live use, calibration and replay all take."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..acquisition.channels.electrodes import normalise
from ..acquisition.channels.layout import pick
from ..acquisition.channels.quality import screen_epoch
from ..acquisition.epoch import Epoch
from ..configs.settings import Settings
from ..decoder.covariance import band_covariances
from ..decoder.model import Decoding, Model
from ..decoder.own.kind import OwnDecoder
from ..decoder.settings import DecoderSettings
from ..decoder.tangent import Centre
from .claims.choice import claim_of, recorded
from .engine.events import Decision
from .engine.plan import Prior
from .store.days import same_day

RANKING_LENGTH = 20
UNDECODED = "undecoded"
"""The flag of a trial on which a lab's own decoder failed. It is decided as if its EEG had said nothing."""
Samples = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Screened:
    """An epoch in the model's channel order, with what is wrong with it."""

    samples_uv: Samples
    start: int
    stop: int
    rejected: str | None
    dead: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()


class Screen:
    """Puts a source's channels in the model's order, and judges the epochs."""

    def __init__(self, source: Sequence[str], rate_hz: float, wanted: Sequence[str], optional: Collection[str]) -> None:
        """A wanted channel that the source lacks is an error unless it is `optional`."""
        self.channels, self.rate_hz = tuple(wanted), rate_hz
        absent = {normalise(name).lower() for name in optional} - {name.lower() for name in source}
        self.absent = frozenset(name for name in wanted if name.lower() in absent)
        self._present = [row for row, name in enumerate(wanted) if name not in self.absent]
        self._rows = pick(source, [wanted[row] for row in self._present])

    def __call__(self, epoch: Epoch, excluded: Collection[str] = ()) -> Screened:
        """Excluded channels are not judged, so that one known to be bad rejects nothing."""
        samples = np.zeros((len(self.channels), epoch.samples_uv.shape[1]), np.float32)
        samples[self._present] = epoch.samples_uv[self._rows]
        if epoch.fault:
            return Screened(samples, epoch.start, epoch.stop, epoch.fault)
        used = [row for row in self._present if self.channels[row] not in excluded]
        result = screen_epoch(samples[used], self.rate_hz, [self.channels[row] for row in used])
        dead = (*result.dead, *sorted(self.absent.difference(excluded)))
        return Screened(
            samples, epoch.start, epoch.stop, result.rejected, dead, (*result.flags, *["gap"] * epoch.has_gap)
        )


def covariances_of(
    samples_uv: Samples, rate_hz: float, settings: DecoderSettings, channels: Sequence[str], mask: Collection[str]
) -> NDArray:
    """Return µV² (n_bands, n_channels, n_channels). Masked channels count as silent, since they may hold NaN."""
    if mask:
        samples_uv = np.where(np.isin(channels, list(mask))[:, None], np.float32(0), samples_uv)
    return band_covariances(samples_uv, rate_hz, settings)


class DayTracker:
    """Keeps each day's centre from one decision to the next. A change of channels or a new rest restarts it."""

    def __init__(self) -> None:
        self._centres: dict[tuple[object, ...], Centre] = {}

    def centre(self, model: Model, day: str) -> Centre:
        """Return the centre to decide the next trial from, in a session or file that started on `day`."""
        day = same_day(day, (*model.days, *(centre.day for centre in self._centres.values())))
        return self._centres.get((day, model.days, model.excluded)) or Centre(day)

    def advance(self, model: Model, decoding: Decoding) -> None:
        """Take in a trial whose decision stands."""
        self._centres[decoding.centre.day, model.days, model.excluded] = decoding.centre


def decide(
    model: Model,
    centre: Centre,
    imaginings: Sequence[Samples],
    rate_hz: float,
    settings: Settings,
    prior: Prior,
    ranking_length: int | None = RANKING_LENGTH,
    evidence: NDArray | None = None,
) -> tuple[Decision, Decoding]:
    """Decode one or more imaginings of one object. The result depends on the arguments alone.

    `evidence` (n_epochs, n_anchors) is what a lab's own decoder has said of them, if it has been asked already.
    """
    if isinstance(model.decoder, OwnDecoder):
        given = model.decoder.evidence(imaginings) if evidence is None else evidence
    else:
        given = np.stack(
            [covariances_of(x, rate_hz, settings.decoder, model.channels, model.excluded) for x in imaginings]
        )
    candidates = None if prior.candidates == model.ids else prior.candidates
    decoding = model.decode(given, candidates, centre, prior.favoured)
    claim = claim_of(model, decoding, settings.session.kind_probability)
    leading = decoding.order[:ranking_length]
    decision = Decision(
        model=model.identity,
        mask=model.excluded,
        ranking=tuple(model.ids[row] for row in leading),
        probabilities=tuple(decoding.probabilities[leading].tolist()),
        confidence=decoding.confidence,
        chance=float(decoding.prior[leading[0]]),
        claim=claim and recorded(claim, model.ids),
    )
    return decision, decoding
