"""Virtual participants in memory, for the decoder's benchmarks. They come from the test data's own generator."""

import argparse
import runpy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import mne
import numpy as np
from numpy.typing import NDArray

from ....decoder.covariance import band_covariances
from ....decoder.data import ConceptSpace, Trials
from ....decoder.model import Model
from ....decoder.settings import DecoderSettings
from ....decoder.tangent import Centre
from ....retrieval.catalogue import Catalogue

SETTINGS = DecoderSettings()


def person_of(seed: int) -> str:
    """Seeds 0 and 1 are S001, 2 and 3 are S002, 4 and 5 are S003, and so on round."""
    return f"S00{seed // 2 % 3 + 1}"


def parser_for(description: str | None) -> argparse.ArgumentParser:
    mne.set_log_level("ERROR")
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=Path, help="the folder that holds data/ and tools/")
    parser.add_argument("catalogue", type=Path, help="the catalogue built from data/photos")
    return parser


def space_at(path: Path) -> ConceptSpace:
    catalogue = Catalogue.open(path)
    return ConceptSpace(catalogue.ids, catalogue.cls, catalogue.middle)


@cache
def _generator(shared: Path) -> dict[str, Any]:
    return runpy.run_path(str(shared / "tools/virtual_participant.py"))


@cache
def _backgrounds(shared: Path, person: str) -> list[Any]:
    read = _generator(shared)["read_background"]
    return [read(shared / f"data/eegmmidb/{person}R{run:02}.edf") for run in (3, 4, 7, 8, 11, 12)]


class VirtualParticipant:
    """Draws its random numbers in the generator's order, so that `design` gives what the generator's files hold."""

    def __init__(
        self,
        shared: Path,
        seed: int,
        microvolts: float = 5,
        band_hz: tuple[float, float] = (8, 13),
        sources: int = 8,
        frontal: bool = False,
    ) -> None:
        self._tool, self._band_hz = _generator(shared), band_hz
        self.rng, self.runs = np.random.default_rng(seed), _backgrounds(shared, person_of(seed))
        self.ids, self._places = self._tool["read_concepts"]()
        self._patterns = (
            microvolts * 1e-6 * self._tool["dipole_patterns"](self.runs[0].info, sources, frontal, self.rng)
        )

    def design(self, name: str = "interleaved", anchors: int = 10) -> dict[str, Trials]:
        plans = self._tool["plan_runs"](name, anchors, self._places, self.rng)
        return {kind: self.record(plan, kind in ("calibration", "adapt")) for kind, plan in plans.items()}

    def calibrate(self, anchors: Sequence[str]) -> Trials:
        """Return 120 trials of these anchors, in shuffled rounds."""
        rows = [self.ids.index(anchor) for anchor in anchors]
        rounds = np.concatenate([self.rng.permutation(rows) for _ in range(120 // len(rows) + 1)])
        return self.record(np.split(rounds[:120], 5), learnt_from=True)

    def imagine(self, concepts: Sequence[str], repeats: int = 1) -> Trials:
        """Return 144 test trials, of concepts drawn at random and each imagined `repeats` times running."""
        drawn = self.rng.choice([self.ids.index(concept) for concept in concepts], (6, 24 // repeats))
        return self.record(list(drawn.repeat(repeats, axis=1)), learnt_from=False)

    def rest(self, run: int) -> NDArray[np.float32]:
        """Return a minute in which the rhythms run unchanged, as µV² (n_epochs, n_bands, n_channels, n_channels)."""
        return self._epochs(self.runs[run], 4.0 * np.arange(15), np.zeros((15, self._patterns.shape[1])))

    def record(self, plan: Sequence[NDArray], learnt_from: bool) -> Trials:
        """`plan` holds each run's rows of the concepts, (n_trials,)."""
        covariances = []
        for number, rows in enumerate(plan):
            onsets_s = self.rng.uniform(1, 3) + 5.0 * np.arange(len(rows))
            log_gains = 0.6 * self._places[rows, : self._patterns.shape[1]]
            log_gains += 0.3 * self.rng.standard_normal(log_gains.shape)
            covariances.append(self._epochs(self.runs[number if learnt_from else -1], onsets_s, log_gains))
        concepts = tuple(self.ids[row] for rows in plan for row in rows)
        blocks = tuple(number for number, rows in enumerate(plan) for _ in rows)
        channels, count = tuple(self.runs[0].ch_names), len(concepts)
        return Trials(channels, np.concatenate(covariances), concepts, blocks, ("first",) * count, ((),) * count)

    def _epochs(self, background: Any, onsets_s: NDArray, log_gains: NDArray) -> NDArray[np.float32]:
        raw = self._tool["add_imagery"](background, onsets_s, log_gains, self._patterns, self._band_hz, self.rng)
        samples_uv, rate_hz = raw.get_data() * 1e6, raw.info["sfreq"]
        starts, length = np.round(onsets_s * rate_hz).astype(int), round(4 * rate_hz)
        return np.array([band_covariances(samples_uv[:, at : at + length], rate_hz, SETTINGS) for at in starts])


@dataclass(frozen=True)
class Outcome:
    """For each trial, the truth's place in the ranking (0 is first) and the confidence."""

    places: NDArray[np.intp]
    confidences: NDArray[np.float64]

    def top(self, count: int = 1) -> float:
        return float(np.mean(self.places < count))

    @property
    def confidence(self) -> float:
        return float(self.confidences.mean())


def outcome(
    model: Model, trials: Trials, candidates: Sequence[str] | None = None, repeats: int = 1, group: int = 1
) -> Outcome:
    """Decode the first `repeats` of every `group` trials together, following the day."""
    starts = range(0, len(trials), group)
    decodings, centre = [], Centre(model.day)
    for start in starts:
        decodings.append(model.decode(trials.covariances[start : start + repeats], candidates, centre))
        centre = decodings[-1].centre
    truths = [model.ids.index(trials.concepts[start]) for start in starts]
    places = [np.argmax(decoding.order == truth) for decoding, truth in zip(decodings, truths, strict=True)]
    return Outcome(np.array(places), np.array([decoding.confidence for decoding in decodings]))


class MeansTable:
    """Collects one row of figures a participant under each label, and prints their means in Markdown."""

    def __init__(self, *columns: str) -> None:
        self._columns = columns
        self._rows: dict[str, list[tuple[float, ...]]] = {}

    def add(self, label: object, *figures: float) -> None:
        self._rows.setdefault(str(label), []).append(figures)

    def print(self) -> None:
        print("| " + " | ".join(self._columns) + " |\n|" + "---|" * len(self._columns))
        for label, rows in self._rows.items():
            print(f"| {label} | " + " | ".join(f"{mean:.3f}" for mean in np.mean(rows, axis=0)) + " |")
        print(flush=True)
