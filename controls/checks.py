"""The controls: the closed-set test again, on what is not imagery and on what is left without it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from .closed_set import Classification
from .decoders import TestOf, quick_test
from .design import Design
from .features import BANDS_HZ, SourceFilters, centred, features_by_fold, sources_by_fold
from .removal import MUSCLE_HZ, SLOW_HZ, Part, Removal, follows_cue, on_the_rim
from .scores import Finding, Floats, Ints, Score, codes, shuffles
from .trials import AFTER_CUE_S, BEFORE_CUE_S, EDGES_HZ, LabelledTrials, Window, stacked

SIGNAL_P = CONTROL_P = 0.01
ORDER_P = 0.05
NOTHING_P = 0.2
"""Above this, a test has found nothing at all."""
TIME_WAVES = 6

Outcome = Literal["clear", "warns", "vetoes", "undecided", "not-run"]
TITLES = {
    "time": "Time alone",
    "carry_over": "The previous trial's concept alone",
    "before_cue": "The second before the cue",
    "length": "The trial's length alone",
    "cue_response": "The first second after the cue",
    "eyes": "The eyes alone",
    "muscle": "Muscle alone",
    "remainder": "What is left without the suspect parts",
}


class ControlResult(Finding):
    outcome: Outcome
    score: Score | None = None
    """Of the suspect part alone."""
    without: Score | None = None
    """Of the trials without it. It is given only where the effect does not survive that."""
    stand_in: bool = False
    remark: str = ""


def is_found(score: Score) -> bool:
    return score.p <= SIGNAL_P and score.accuracy > score.chance


@dataclass(frozen=True, eq=False)
class Controls:
    """`full` is what the decoder of `test_of` scores on the whole of the trials.

    The quick classifier looks for the concept in each suspect part. Whether the effect survives is asked of `test_of`.
    """

    trials: LabelledTrials
    design: Design
    test_of: TestOf
    full: Score

    def run(self) -> dict[str, ControlResult]:
        slow, previous = self._quick(band="delta").closed_set(), self._previous()
        removal = Removal(self.trials, self.design, slow.p <= NOTHING_P)
        order = self._alone(np.eye(previous.max() + 1)[previous][:, None])
        # With a pattern in the order, a trace of the previous trial says something of this one.
        labellings = self._labellings_after(previous) if order.p <= ORDER_P else None
        found = {
            "time": self._judged(self._alone(clock_waves(self.trials, self.design))),
            "carry_over": self._carry_over(order, labellings),
            "before_cue": self._before_cue(labellings),
            "length": self._length(removal.lengths_s),
            "cue_response": self._cue_response(),
            "eyes": self._eyes(slow),
            "muscle": self._muscle(),
        }
        timed = {
            "length": found["length"].outcome == "warns",
            "cue_response": any(map(follows_cue, self.trials.markers)),
        }
        return self._survival(found, removal, [*(name for name in timed if timed[name]), "eyes", "muscle"])

    def _survival(
        self, found: dict[str, ControlResult], removal: Removal, suspects: list[str]
    ) -> dict[str, ControlResult]:
        """All go at once, since two artefacts could cover for each other. One at a time then finds the cause."""

        def without(names: list[str]) -> Score | None:
            return self.test_of(part).closed_set() if (part := removal.without(names)) else None

        remainder, outcome = without(suspects), "clear"
        if is_found(self.full) and not (remainder and is_found(remainder) and self._reaches(remainder)):
            scores = {name: without([name]) for name in suspects}
            lost = {name: score for name, score in scores.items() if not (score and self._reaches(score))}
            outcome = self._loss(remainder, named=bool(lost))
            survives_each = all(score and is_found(score) for score in lost.values())
            if outcome == "vetoes" and survives_each and remainder and remainder.p <= NOTHING_P:
                outcome = "undecided"  # no one cause takes the effect away, and together they may leave some
            for name, score in lost.items() if outcome != "clear" else ():
                own = outcome if remainder and score else self._loss(score, named=True)
                own = "vetoes" if found[name].outcome == "vetoes" else own
                found[name] = found[name].model_copy(update={"outcome": own, "without": score})
        remark = "This one should score." if remainder else "Too little of each trial is left."
        found["remainder"] = ControlResult(outcome=outcome if remainder else "not-run", score=remainder, remark=remark)
        return found

    def _loss(self, left: Score | None, named: bool) -> Outcome:
        """Real imagery loses a little to each removal. So without one `named` cause, it need only still be there."""
        if left is None:
            return "not-run"
        if is_found(left) and not named:
            return "clear"
        lost = not self._reaches(left, 1 / 4 if is_found(left) else 1 / 2) and left.high < self.full.accuracy
        return "vetoes" if lost and (named or left.p > NOTHING_P) else "undecided"

    def _carry_over(self, order: Score, labellings: Ints | None) -> ControlResult:
        if labellings is None or not is_found(self.full) or self.full.low > order.accuracy:
            remark = "The order has a pattern, which counts only if it could give the full score."
            return ControlResult(outcome="clear", score=order, remark=remark * (labellings is not None))
        given = self.test_of(Part.whole(self.trials)).closed_set(labellings)
        # A trace of the previous trial cannot score more than the order itself does.
        explained = order.accuracy >= self.full.accuracy and given.p > NOTHING_P
        outcome = "clear" if given.p <= SIGNAL_P else "vetoes" if explained else "undecided"
        remark = f"Labels shuffled among trials after one concept score {given.null_mean:.1%} (p = {given.p:.2g})."
        return ControlResult(outcome=outcome, score=order, remark=remark)

    def _before_cue(self, labellings: Ints | None) -> ControlResult:
        windows_s = [(each.earliest_cue_s - BEFORE_CUE_S, each.earliest_cue_s) for each in self.trials.markers]
        if not self.trials.holds(windows_s):
            remark = "The recordings do not hold that second, so the test of the order stands in."
            return ControlResult(outcome="clear", stand_in=True, remark=remark)
        return self._judged(self._quick(windows_s=windows_s).closed_set(labellings))

    def _length(self, lengths_s: Floats) -> ControlResult:
        if not np.ptp(lengths_s):
            return ControlResult(outcome="clear", remark="No trial is known to end before another.")
        score = self._alone(centred(lengths_s[self.design.rows, None, None], self.design.stretches))
        remark = f"The shortest trial ends at {lengths_s.min():.2g} s."
        return ControlResult(outcome="warns" if score.p <= CONTROL_P else "clear", score=score, remark=remark)

    def _cue_response(self) -> ControlResult:
        if not any(map(follows_cue, self.trials.markers)):
            seen = self.trials.task == "see"
            return ControlResult(outcome="clear", remark="In viewing it is the signal." if seen else "It is not read.")
        windows_s = [(start, min(start + AFTER_CUE_S, stop)) for start, stop in self.trials.windows_s]
        remark = "Imagery starts early too, so this counts only if the rest of the trial lacks the effect."
        return ControlResult(outcome="clear", score=self._quick(windows_s=windows_s).closed_set(), remark=remark)

    def _eyes(self, slow: Score) -> ControlResult:
        if (eyes := self.trials.eyes) is None:
            remark = f"No channel is known to lie by the eyes, so all activity under {SLOW_HZ} Hz stands in."
            return self._judged(slow, remark, stand_in=True)
        sources = sources_by_fold(eyes, self.design, dict.fromkeys(BANDS_HZ, np.eye(eyes.shape[-1])))
        score = Classification(features_by_fold(eyes, self.design, sources), self.design).closed_set()
        return self._judged(score, f"Read from {', '.join(self.trials.eye_names)}.")

    def _muscle(self) -> ControlResult:
        if self.trials.whole.shape[1] > EDGES_HZ.index(MUSCLE_HZ):
            return self._judged(self._quick(band="muscle").closed_set(), f"Read above {MUSCLE_HZ} Hz.")
        rim = np.eye(len(self.trials.channels))[on_the_rim(self.trials.channels)]
        remark = f"The rate is too low for {MUSCLE_HZ} Hz, so the rim of the cap above 20 Hz stands in."
        part = replace(Part.whole(self.trials), band_hz=(20, np.inf), fast=rim)
        return self._judged(quick_test(self.trials, self.design, part).closed_set(), remark, stand_in=True)

    def _quick(self, windows_s: list[Window] | None = None, band: str | None = None) -> Classification:
        sources = {
            fold: SourceFilters({band: each.filters[band]}) if band else each for fold, each in self._sources.items()
        }
        covariances = stacked(self.trials.excerpts, windows_s) if windows_s else self.trials.whole
        return Classification(features_by_fold(covariances, self.design, sources), self.design)

    @cached_property
    def _sources(self) -> dict[int, SourceFilters]:
        return sources_by_fold(self.trials.whole, self.design)

    def _alone(self, features: Floats) -> Score:
        return Classification(dict.fromkeys(self.design.folds.tolist(), features), self.design).closed_set()

    def _previous(self) -> Ints:
        return codes(np.array([self.trials.markers[row].previous for row in self.design.rows]))

    def _labellings_after(self, previous: Ints) -> Ints:
        return self.design.labels[shuffles(codes(self.design.stretches, self.design.folds, previous))]

    def _judged(self, alone: Score, remark: str = "", stand_in: bool = False) -> ControlResult:
        if alone.p <= CONTROL_P and not is_found(alone):
            remark += " Its p is small, but its accuracy is no better than chance."
        outcome = "clear" if not is_found(alone) else "vetoes" if self._reaches(alone) else "warns"
        return ControlResult(outcome=outcome, score=alone, stand_in=stand_in, remark=remark)

    def _reaches(self, part: Score, share: float = 1 / 2) -> bool:
        return part.accuracy - part.chance >= share * (self.full.accuracy - self.full.chance)


def clock_waves(trials: LabelledTrials, design: Design) -> Floats:
    """Return slow waves over each recording and over each stretch, as two bands (n_trials, 2, n_waves)."""
    onsets_s = trials.onsets_s[design.rows]
    progress = np.column_stack(
        [_progress(onsets_s, part) for part in (trials.recordings[design.rows], design.stretches)]
    )
    return centred(np.cos(np.pi * progress[..., None] * np.arange(1, TIME_WAVES + 1)), design.stretches)


def _progress(onsets_s: Floats, parts: Ints) -> Floats:
    first, last = onsets_s[np.searchsorted(parts, parts)], onsets_s[np.searchsorted(parts, parts, "right") - 1]
    return (onsets_s - first) / (last - first + 1e-9)
