"""A fitted decoder. It needs numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..base import archive
from ..base.errors import InputError
from .data import rows_of
from .kinds import KINDS, Decoder
from .sharing import Sharing
from .tangent import MEMORY, Centre
from .threads import one_thread

NEW_DAY = 0.25  # the share of its sharpness that a model of one day's trials loses on another day
MOSTLY = 0.8  # the share of trials that someone who was told to keep mostly to some concepts gives to them


@dataclass(frozen=True)
class HeldOut:
    """Top-1 accuracy among the anchors on blocks that were not fitted to, with its 95% interval."""

    accuracy: float
    low: float
    high: float
    chance: float
    p: float
    trials: int
    advice: Literal["ready", "record-more", "no-signal", "confounded"]
    reason: str = ""
    """The advice as a sentence for the operator."""


@dataclass(frozen=True, eq=False)
class Decoding:
    """`probabilities` follows `Model.ids`. `order` indexes it, best candidate first, even where it is flat.

    `centre` is the one to decode the day's next epoch from. `prior` is what `probabilities` would be with no EEG.
    """

    vector: NDArray[np.float32]
    probabilities: NDArray[np.float64]
    order: NDArray[np.intp]
    confidence: float
    centre: Centre
    prior: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Model:
    channels: tuple[str, ...]
    excluded: tuple[str, ...]
    bands_hz: tuple[tuple[float, float], ...]
    day: str
    anchors: tuple[str, ...]
    ids: tuple[str, ...]
    score: HeldOut
    kind: str
    decoder: Decoder
    sharpness: float
    """What scores are multiplied by to be log probabilities. It falls to 0 as a signal becomes unlikely."""
    days: tuple[str, ...]
    alignments: NDArray[np.floating]
    """For each of `days`, the map (n_channels, n_channels) from its EEG to that of the first day."""
    log_prior: NDArray[np.floating] | None = None
    """For each of `ids`, learnt from spoken words. Without it every candidate is equally likely beforehand."""
    donors: tuple[str, ...] = ()
    """Names the other people's trials that it was given to start from."""
    sharing: Sharing | None = None
    lapse: float = 0.0
    """The share of epochs that say nothing of their concept, however clear they look."""
    tried_days: tuple[str, ...] = ()
    """The days of the calibration's trials. The fewer they are, the less it is trusted on any other."""

    @one_thread()
    def decode(
        self,
        covariances: NDArray[np.floating],
        candidates: Sequence[str] | None = None,
        centre: Centre | None = None,
        favoured: Sequence[str] = (),
    ) -> Decoding:
        """Decode one or more epochs of one concept, in µV² (n_repeats, n_bands, n_channels, n_channels).

        `centre` is that of the day's last decoding, or `Centre(day)` for its first. Without it no day is followed.
        `favoured` are the candidates that the person was told to keep to, mostly. That overrides `log_prior`.
        A lab's own decoder takes its `evidence` in place of covariances.
        """
        rows = np.arange(len(self.ids)) if candidates is None else np.unique(rows_of(candidates, self._rows))
        if not len(rows):
            raise InputError("There are no candidates. Name at least one concept.")
        features, centre = self.features(covariances, centre)
        features = features.mean(axis=0, keepdims=True)
        scores = self.decoder.scores(features, len(covariances))[0]
        sharpness = self._sharpness(centre.day)
        if self.sharing and sharpness and self.sharing.untried[rows].any():
            scores = self.sharing.shared(sharpness * scores) / sharpness
        log_prior = self._log_prior(rows, favoured)
        order = rows[np.argsort(-(scores[rows] + log_prior / max(sharpness, 1e-9)))]
        probabilities, prior = both = np.zeros((2, len(self.ids)))
        logits = self.decoder.logits(scores, sharpness)[rows] + log_prior
        probabilities[rows], prior[rows] = np.exp(logits - logits.max()), np.exp(log_prior)
        both /= both.sum(axis=1, keepdims=True)
        probabilities += self.lapse ** len(covariances) * (prior - probabilities)
        if self.lapse and log_prior.any():
            order = order[np.argsort(-probabilities[order], kind="stable")]
        vector = self.decoder.vectors(features)[0].astype(np.float32)
        return Decoding(vector, probabilities, order, float(probabilities[order[0]]), centre, prior)

    def warm_up(self) -> None:
        """Work out now what the first decoding would otherwise have to."""
        if self.kind != "own":
            self.decode(np.tile(np.eye(len(self.channels), dtype=np.float32), (1, len(self.bands_hz), 1, 1)))

    def _sharpness(self, day: str) -> float:
        known = day in self.tried_days or not self.tried_days
        return self.sharpness * (1 if known else 1 - NEW_DAY / len(self.tried_days))

    def _log_prior(self, rows: NDArray[np.intp], favoured: Sequence[str]) -> NDArray[np.floating]:
        if not favoured:
            return np.zeros(len(rows)) if self.log_prior is None else self.log_prior[rows]
        # The other trials are free, so they too may fall on a favoured concept.
        chosen = np.isin(rows, rows_of(favoured, self._rows))
        return np.log(MOSTLY * chosen / max(chosen.sum(), 1) + (1 - MOSTLY) / len(rows))

    def features(
        self, covariances: NDArray[np.floating], centre: Centre | None = None
    ) -> tuple[NDArray[np.floating], Centre]:
        """Return (n_repeats, n_features) from µV² (n_repeats, n_bands, n_channels, n_channels), and the next centre."""
        if self.kind != "own":
            self.check(covariances)
        centre = centre or Centre(self.day, MEMORY)
        return self.decoder.features(covariances, self.alignment(centre.day), centre)

    def confounded(self, reason: str) -> "Model":
        """Return this model giving fog, because its score may come from something other than imagery."""
        return replace(self, score=replace(self.score, advice="confounded", reason=reason), sharpness=0.0)

    def check(self, covariances: NDArray[np.floating]) -> None:
        """Refuse epochs unless they are (n_epochs, n_bands, n_channels, n_channels) in this model's sizes."""
        shape = (len(self.bands_hz), len(self.channels), len(self.channels))
        if not len(covariances) or covariances.shape[1:] != shape:
            raise InputError(
                f"The model reads epochs of {shape[0]} bands and {shape[1]} channels, and was given the shape "
                f"{covariances.shape}. Use the channels and decoder.band_edges_hz of the calibration."
            )

    def alignment(self, day: str) -> NDArray[np.floating]:
        """Return a day's map (n_channels, n_channels). A day that the fit knew nothing of starts as the model's own."""
        return self.alignments[self.days.index(day if day in self.days else self.day)]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {concept: row for row, concept in enumerate(self.ids)}

    @cached_property
    def identity(self) -> str:
        return archive.digest(self)

    def save(self, path: Path) -> None:
        archive.save(path, "a model", self)

    @staticmethod
    def load(path: Path) -> "Model":
        stored = archive.load(path, "a model")
        tree = stored if "kind" in stored else _upgraded(stored)
        if tree["kind"] not in KINDS:
            raise InputError(f"{path} holds a decoder of the kind {tree['kind']!r}, which is newer. Upgrade.")
        decoder = KINDS[tree["kind"]].from_tree(tree["decoder"])
        sharing = Sharing(**tree["sharing"]) if tree.get("sharing") else None
        model = Model(**tree | {"score": HeldOut(**tree["score"]), "decoder": decoder, "sharing": sharing})
        vars(model)["identity"] = archive.digest(stored)  # logs name a model by what was stored
        return model


def _upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a model of release 0.1 under today's names."""
    tree = dict(stored)
    chain = tree.pop("chain")
    reader, decoder = chain["reader"], {"banks": chain["rhythms"], "ridge": chain["ridge"]}
    if "readout" in reader:
        return tree | {"kind": "default-0.1", "decoder": decoder | {"likelihood": reader}}
    return tree | {"kind": "plain-0.1", "decoder": decoder | reader}
