"""Several decoders on the same folds: each one's score under the controls, and their paired differences."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from ..controls.checks import ControlResult, Controls, is_found
from ..controls.closed_set import ClosedSet
from ..controls.decoders import LiveTest
from ..controls.design import Design
from ..controls.removal import Part
from ..controls.scores import Z_95, Finding, Floats, p_value
from ..controls.trials import LabelledTrials
from ..controls.verdict import Verdict, from_test
from ..decoder.data import ConceptSpace
from ..decoder.settings import DecoderSettings

FLIPS = 10_000


class DecoderResult(Finding):
    score: ClosedSet
    verdict: Verdict
    """What the controls make of this decoder's score. The evaluation's own verdict does not depend on it."""
    reasons: tuple[str, ...]
    controls: dict[str, ControlResult]


class Difference(Finding):
    """The first decoder's accuracy less the second's, with its 95% interval and a two-sided test."""

    first: str
    second: str
    mean: float
    low: float
    high: float
    p: float

    def __str__(self) -> str:
        return (
            f"{self.first} less {self.second} is {100 * self.mean:+.1f} points (paired 95% interval "
            f"{100 * self.low:+.1f} to {100 * self.high:+.1f}; p = {self.p:.2g})"
        )


def held_to_controls(
    trials: LabelledTrials,
    design: Design,
    settings: DecoderSettings,
    space: ConceptSpace | None,
    names: Mapping[str, str],
    score: ClosedSet | None = None,
) -> DecoderResult:
    """`score` is the decoder's on the whole trials, if that is known already."""
    test_of = partial(LiveTest.of, trials, design, settings, space)
    score = score or test_of(Part.whole(trials)).closed_set()
    controls = Controls(trials, design, test_of, score).run() if is_found(score) else {}
    verdict, reasons = from_test(score, controls, design, names, "this decoder")
    return DecoderResult(score=score, verdict=verdict, reasons=tuple(reasons), controls=controls)


def differences(results: Mapping[str, DecoderResult], design: Design) -> tuple[Difference, ...]:
    right = {name: result.score.probabilities.argmax(axis=1) == design.labels for name, result in results.items()}
    return tuple(
        paired(first, second, right[first].astype(float) - right[second], design)
        for first, second in combinations(right, 2)
    )


def paired(first: str, second: str, gains: Floats, design: Design) -> Difference:
    """`gains` (n_trials,) is 1 where only the first was right, and -1 where only the second. An episode is the unit."""
    weights = 1 / (len(design.concepts) * np.bincount(design.labels)[design.labels])
    sums, mean = np.bincount(design.episodes, weights * gains), float(weights @ gains)
    # As in Agresti and Min's interval, half a trial each way keeps it open where the two always agree.
    variance = np.sum(np.bincount(design.episodes, weights * (gains - mean)) ** 2) + 1 / len(sums) ** 2
    flipped = np.random.default_rng(0).choice((-1, 1), (FLIPS, len(sums))) @ sums
    low, high = np.clip(mean + Z_95 * np.sqrt(variance) * np.array([-1, 1]), -1, 1)
    return Difference(first=first, second=second, mean=mean, low=low, high=high, p=p_value(np.abs([mean, *flipped])))


def sentences(results: Mapping[str, DecoderResult], found: Sequence[Difference]) -> list[str]:
    lines = []
    for name, result in results.items():
        cause = f" {result.reasons[0]}" * (result.verdict in ("confounded", "inconclusive"))
        lines.append(f"Decoder {name}: {result.score}. By the controls, {result.verdict}.{cause}")
    return [*lines, *(f"{difference}." for difference in found)]
