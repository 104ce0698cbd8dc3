"""The two decoders that a part of the trials can be tested with."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.fft import dct, idct

from ..acquisition.channels.spectra import detrended
from ..decoder.data import ConceptSpace, Trials
from ..decoder.fitting.fit import held_out_scores
from ..decoder.own.kind import resampled
from ..decoder.settings import DecoderSettings
from .closed_set import Classification, ClosedSet, scored
from .design import Design
from .features import BANDS_HZ, features_by_fold, sources_by_fold
from .removal import FAST_HZ, Part
from .scores import Floats, Ints, p_value
from .trials import LabelledTrials, stacked

BATCH = 50
FILLING = 0.01
"""Of what is left of the signal: the noise that fills in for what was taken out, so that no covariance is singular."""


class HeldOutTest(Protocol):
    def closed_set(self, labellings: Ints | None = None) -> ClosedSet:
        """`labellings` is (1 + n_shuffles, n_trials), the true labels first. The default is the design's."""
        ...


TestOf = Callable[[Part], HeldOutTest]


def quick_test(trials: LabelledTrials, design: Design, part: Part) -> Classification:
    """A window is read through the sources of the whole trial, which finds them far better in a short one."""
    sources = sources_by_fold(trials.whole, design, {band: part.basis(*edges) for band, edges in BANDS_HZ.items()})
    covariances = trials.whole if part.windows_s == trials.windows_s else stacked(trials.excerpts, part.windows_s)
    return Classification(features_by_fold(covariances, design, sources), design)


@dataclass(frozen=True, eq=False)
class LiveTest:
    """The live decoder's held-out scores, (n_trials, n_concepts). It is too slow to fit again for every shuffle."""

    scores: Floats
    design: Design

    @classmethod
    def of(
        cls, trials: LabelledTrials, design: Design, settings: DecoderSettings, space: ConceptSpace | None, part: Part
    ) -> "LiveTest":
        bands = [band for band in settings.bands_hz if len(part.basis(*band))]
        if not bands:
            return cls(np.zeros((len(design.rows), len(design.concepts))), design)
        settings = settings.model_copy(update={"band_edges_hz": (bands[0][0], *(high for _, high in bands))})
        covariances = stacked(trials.excerpts, part.windows_s, settings)[design.rows]
        for column, band in enumerate(bands):
            covariances[:, column] = _kept(covariances[:, column], part.basis(*band))
        concepts = tuple(design.concepts[label] for label in design.labels)
        days, blocks = tuple(trials.markers[row].day for row in design.rows), tuple(design.stretches.tolist())
        given = Trials(trials.channels, covariances, concepts, blocks, days, dead=((),) * len(days))
        if settings.is_own:
            samples_uv, rate_hz = _samples(trials, design, part)
            given = replace(given, samples_uv=samples_uv, rate_hz=rate_hz)
        return cls(np.nan_to_num(held_out_scores(given, settings, design.folds, space)), design)

    def closed_set(self, labellings: Ints | None = None) -> ClosedSet:
        """Shuffling labellings (1 + n_shuffles, n_trials) against fixed scores understates the null's variance.

        Each pair of trials counts twice in cross-validation, since either helps to predict the other. So it is doubled.
        """
        labellings = self.design.labellings() if labellings is None else labellings
        batches = np.split(labellings, range(BATCH, len(labellings), BATCH))
        result = scored(((each, np.tile(self.scores.T, (len(each), 1, 1))) for each in batches), self.design)
        null = result.null_evidence
        widened = null.mean() + np.sqrt(2) * (null - null.mean())
        return result.model_copy(update={"p": p_value(np.append(result.evidence, widened))})


def _kept(covariances: Floats, basis: Floats) -> Floats:
    """What lies outside the basis becomes the same in every trial, so that the decoder still sees every channel."""
    inside = (basis.T @ basis).astype(np.float32)
    outside = np.eye(len(inside), dtype=np.float32) - inside
    return inside @ covariances @ inside + outside @ covariances.mean(axis=0) @ outside


def _samples(trials: LabelledTrials, design: Design, part: Part) -> tuple[Floats, float]:
    """Return the part in µV (n_trials, n_channels, n_times), with its rate. The whole is given as it was recorded."""
    rate_hz, whole = trials.excerpts[0].rate_hz, Part.whole(trials)
    length_s = min(stop - start for start, stop in part.windows_s)
    samples_uv = np.zeros((len(design.rows), len(trials.channels), round(length_s * rate_hz)), np.float32)
    for epoch, row in zip(samples_uv, design.rows, strict=True):
        start_s = part.windows_s[row][0]
        if (held := trials.excerpts[row].window((start_s, start_s + length_s))) is not None:
            epoch[:] = resampled(held, epoch.shape[1])
    if part.band_hz != whole.band_hz or min(len(part.slow), len(part.fast)) < len(whole.slow):
        # The cosine transform mirrors an epoch at its ends, so that drift does not leak into every band.
        frequencies_hz = np.arange(samples_uv.shape[2]) * rate_hz / (2 * samples_uv.shape[2])
        inside, fast = (
            (part.band_hz[0] <= frequencies_hz) & (frequencies_hz < part.band_hz[1]),
            frequencies_hz > FAST_HZ,
        )
        for epoch in samples_uv:
            waves = np.asarray(dct(detrended(epoch), norm="ortho")) * inside
            waves = part.slow.T @ part.slow @ (waves * ~fast) + part.fast.T @ part.fast @ (waves * fast)
            epoch[:] = np.asarray(idct(waves, norm="ortho"))
        samples_uv += (
            FILLING * samples_uv.std() * np.random.default_rng(0).standard_normal(samples_uv.shape, np.float32)
        )
    return samples_uv, rate_hz
