"""What a fitted decoder does, and the kinds that there are. They need numpy alone."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ..base.vectors import unit
from .chain import FilterBank, Likelihood, Ridge, features_of
from .own.kind import OwnDecoder, anchors_only
from .tangent import Centre, TangentRidge, TangentSpace

Floats = NDArray[np.floating]


class Decoder(Protocol):
    """A kind is fitted by its entry in `fitting.recipes.RECIPES`, and learns if `learning.adapt.LEARNERS` has one."""

    def features(self, covariances: Floats, alignment: Floats, centre: Centre) -> tuple[Floats, Centre]:
        """Return (n_epochs, n_features) from µV² (n_epochs, n_bands, n_channels, n_channels), seen through `alignment`
        (n_channels, n_channels), and the centre after the last epoch."""
        ...

    def vectors(self, features: Floats) -> Floats:
        """Return CLS vectors (n_trials, width) from (n_trials, n_features)."""
        ...

    def scores(self, features: Floats, repeats: int = 1) -> Floats:
        """Return what ranks the concepts, (n_trials, n_concepts), each row of features a mean of `repeats` epochs."""
        ...

    def logits(self, scores: Floats, sharpness: float) -> Floats:
        """Return log likelihoods (n_concepts,), up to a constant, from one trial's scores (n_concepts,)."""
        return sharpness * scores

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        """Return the decoder whose fields were stored."""
        ...


@dataclass(frozen=True, eq=False)
class SourceDecoder(Decoder):
    """The log powers of separated sources, a ridge map to the CLS vector, and that vector's likelihood."""

    banks: tuple[FilterBank, ...]
    ridge: Ridge
    likelihood: Likelihood

    def features(self, covariances: Floats, alignment: Floats, centre: Centre) -> tuple[Floats, Centre]:
        return features_of(self.banks, covariances, alignment), centre

    def vectors(self, features: Floats) -> Floats:
        return self.ridge.vectors(features)

    def scores(self, features: Floats, repeats: int = 1) -> Floats:
        return self.likelihood.scores(self.vectors(features), repeats)

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        banks = tuple(FilterBank(**bank) for bank in tree["banks"])
        return cls(banks, Ridge(**tree["ridge"]), Likelihood(**tree["likelihood"]))


@dataclass(frozen=True, eq=False)
class CombinedDecoder(Decoder):
    """Sources, and ridge maps from tangent vectors: the person's own, then any that was fitted to other people.

    `weights` (1 + n_ridges,) is how far the person's held-out trials bore each of them out, sources first.
    """

    sources: SourceDecoder
    space: TangentSpace
    ridges: tuple[TangentRidge, ...]
    weights: Floats

    def features(self, covariances: Floats, alignment: Floats, centre: Centre) -> tuple[Floats, Centre]:
        tangents, centre = self.space.follow(covariances, alignment, centre)
        powers = features_of(self.sources.banks, covariances, self.space.drift(centre) @ alignment)
        return np.hstack([powers, tangents]), centre

    def split(self, features: Floats) -> tuple[Floats, Floats]:
        """Return the sources' log powers (n_trials, n_sources) and the tangent vectors in (n_trials, n_features)."""
        count = len(self.sources.ridge.weights) - 1
        return features[:, :count], features[:, count:]

    def vectors(self, features: Floats) -> Floats:
        powers, tangents = self.split(features)
        return self.sources.vectors(powers) + sum(
            weight / len(ridge.directions) * ridge.readouts(tangents) @ ridge.directions
            for ridge, weight in zip(self.ridges, self.weights[1:], strict=True)
        )

    def scores(self, features: Floats, repeats: int = 1) -> Floats:
        powers, tangents = self.split(features)
        return self.weights[0] * self.sources.scores(powers, repeats) + sum(
            ridge.scores(tangents, weight, repeats) for ridge, weight in zip(self.ridges, self.weights[1:], strict=True)
        )

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        ridges = tuple(TangentRidge(**ridge) for ridge in tree["ridges"])
        return cls(SourceDecoder.from_tree(tree["sources"]), TangentSpace(**tree["space"]), ridges, tree["weights"])


@dataclass(frozen=True, eq=False)
class PlainDecoder(Decoder):
    """The published baseline. It ranks by the cosine with `directions` (n_concepts, width), and knows those `seen`."""

    banks: tuple[FilterBank, ...]
    ridge: Ridge
    directions: Floats
    seen: NDArray[np.intp]

    def features(self, covariances: Floats, alignment: Floats, centre: Centre) -> tuple[Floats, Centre]:
        return features_of(self.banks, covariances, alignment), centre

    def vectors(self, features: Floats) -> Floats:
        return self.ridge.vectors(features)

    def scores(self, features: Floats, repeats: int = 1) -> Floats:
        return (unit(self.vectors(features)).astype(self.directions.dtype) @ self.directions.T).astype(np.float64)

    def logits(self, scores: Floats, sharpness: float) -> Floats:
        """A cosine is evidence only about the anchors. Any other concept is as likely as the average anchor."""
        return anchors_only(sharpness * scores, self.seen)

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        banks = tuple(FilterBank(**bank) for bank in tree["banks"])
        return cls(banks, Ridge(**tree["ridge"]), tree["directions"], tree["seen"])


KINDS: dict[str, type[Decoder]] = {
    "default": CombinedDecoder,
    "plain": PlainDecoder,
    "own": OwnDecoder,
    "default-0.1": SourceDecoder,
    "plain-0.1": PlainDecoder,
}
"""By stored name. Those of release 0.1 are no longer fitted, and still replay the sessions that they decoded."""
