"""How epochs are decoded, and how the decoder learns from spoken words."""

import re
from bisect import bisect_left
from itertools import pairwise
from typing import Self

from pydantic import Field, model_validator

from ..base.section import Section


class DecoderSettings(Section):
    recipe: str = "default"
    """`default` weighs tangent vectors and sources, follows the day, and ranks every concept by likelihood. `plain` is
    the published baseline: four bands, tangent space, ridge, cosine. `package.module:factory` is a lab's own."""
    band_edges_hz: tuple[float, ...] = (2, 4, 6, 8, 10, 13, 16, 20, 25, 30, 36, 45)
    """Edges of the narrow bands that are stored for each trial. The decoder joins neighbours as the person needs."""
    window_s: tuple[float, float] = (0.0, 4.0)
    """The decoded part of a trial, in seconds from the start of imagery."""
    seed: int = Field(default=0, ge=0)
    """Seeds the choice of anchors, and a lab's own decoder."""

    @property
    def is_own(self) -> bool:
        return ":" in self.recipe

    @property
    def kind(self) -> str:
        return "own" if self.is_own else self.recipe

    @property
    def bands_hz(self) -> tuple[tuple[float, float], ...]:
        return tuple(pairwise(self.band_edges_hz))

    def span(self, band_hz: tuple[float, float]) -> tuple[int, int] | None:
        """Return the start and stop of the stored bands whose centres lie in a band, if there are any."""
        start, stop = (bisect_left([(low + high) / 2 for low, high in self.bands_hz], edge) for edge in band_hz)
        return (start, stop) if start < stop else None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not re.fullmatch(r"default|plain|\w+(\.\w+)*(?<!\.py):\w+", self.recipe):
            raise ValueError("recipe must be default, plain, or package.module:factory, with no path and no .py")
        if not 1 <= len(self.bands_hz) <= 24 or any(not 0 < low < high for low, high in self.bands_hz):
            raise ValueError("band_edges_hz must be 2 to 25 rising frequencies above 0, such as [4, 8, 13, 30]")
        if not 0.5 <= self.window_s[1] - self.window_s[0] <= 60:
            raise ValueError("window_s must end 0.5 to 60 s after it starts, such as [0, 4]")
        return self


class AdaptationSettings(Section):
    enabled: bool = True
    """Learn from each spoken word."""
    rank: int = Field(default=16, ge=1, le=64)
    """Rank of the LoRA adapter over the ridge map."""
    expect_repeats: bool = True
    """Expect anchors and words already said, as far as this person has kept to them. Off, every candidate stays
    equally likely beforehand, and only the EEG ranks them."""
    seed: int = Field(default=0, ge=0)
    """Seeds how the trials are dealt to the folds on which an update is checked."""
