"""Recognise EEG by its content, so that no trial is counted twice or lands on both sides of a test."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from ..base.plurals import counted
from .runs import Run
from .store.examples import Examples

HARM = "which would put the same trials on both sides of a test. Give each recording once."
RATE_HZ, BAND_HZ = 64, (6, 30)
DERIVATIONS = 8
ALIKE = 0.4
"""How well the phases of two trials must agree at their best lag. A copy gives 1."""
STOPPED = 0.1  # of the largest amplitude: a weaker frequency is taken to be filtered out
OVERLAP = 0.25
AGREEMENT = 0.75


def without_copies(runs: Iterable[Run]) -> Iterator[Run]:
    """Pass the runs on, and refuse one that was given before, under any name."""
    paths, holders = set(), dict[bytes, str]()
    for run in runs:
        if run.path.resolve() in paths:
            raise InputError(f"{run.session.id if run.session else run.path} is given twice, {HARM}")
        paths.add(run.path.resolve())
        epochs = (trial.epoch.samples_uv for trial in run.trials if not trial.epoch.fault)
        digests = {hashlib.sha1(each.tobytes()).digest() for each in epochs if np.ptp(each, axis=1).any()}
        if shared := digests & holders.keys():
            raise InputError(f"{holders[shared.pop()]} and {run.name} hold the same trials, {HARM}")
        holders |= dict.fromkeys(digests, run.name)
        yield run


@dataclass(frozen=True, eq=False)
class Piece:
    """A trial's (n_channels, n_times) in µV. With no concept, it repeats any trial that has its samples."""

    concept: str | None
    samples_uv: NDArray[np.float32]
    rate_hz: float
    start: int | None = None
    """Its first sample in its recording."""


def pieces_of(examples: Examples) -> list[Piece]:
    trials = (each for each in examples.items if each.label.concept)
    return [Piece(each.label.concept, each.samples_uv, each.label.rate_hz) for each in trials]


@dataclass(frozen=True, eq=False)
class _Source:
    name: str
    channels: Sequence[str]
    concepts: NDArray[np.str_]
    waves: list[NDArray[np.floating]]

    @classmethod
    def of(cls, name: str, channels: Sequence[str], pieces: Sequence[Piece]) -> "_Source":
        return cls(name, channels, np.array([piece.concept or "" for piece in pieces]), list(map(_wave, pieces)))


@dataclass
class SeenEeg:
    """The trials so far. It knows them again after filtering, resampling, another reference or the loss of channels."""

    _sources: list[_Source] = field(default_factory=list)

    def remember(self, name: str, stored: Sequence[Examples]) -> None:
        """Take stored trials, which are all of one cap."""
        if stored:
            self._sources.append(_Source.of(name, stored[0].channels, [p for each in stored for p in pieces_of(each)]))

    def holds(self, channels: Sequence[str], pieces: Sequence[Piece]) -> bool:
        """Whether any of the pieces was seen, under whatever concept."""
        new = _Source.of("", channels, pieces)
        return any(_shared(new, old, by_concept=False).any() for old in self._sources)

    def repeated_by(self, examples: Examples) -> bool:
        new = _Source.of("", examples.channels, pieces_of(examples))
        return any(_copied(new, old) for old in self._sources)

    def add(self, name: str, channels: Sequence[str], pieces: Sequence[Piece]) -> tuple[list[bool], list[str]]:
        """Remember one recording's trials. Return which of them are new, and a sentence on any that are not."""
        new, holders = _Source.of(name, channels, pieces), dict[int, str]()
        for old in self._sources:
            holders = dict.fromkeys(_copied(new, old), old.name) | holders
        within = np.tril(_shared(new, new, by_concept=True) | _overlapping(pieces, new.concepts), -1).any(axis=1)
        holders = dict.fromkeys(np.flatnonzero(within).tolist(), "its own earlier trials") | holders
        self._sources.append(new)
        notes = [
            f"{name} shares the samples of {counted(count, 'trial')} with {holder}. Copies count once, not twice."
            for holder, count in Counter(holders.values()).items()
        ]
        return [row not in holders for row in range(len(pieces))], notes


def _copied(new: _Source, old: _Source) -> list[int]:
    """Simulations add other concepts to one background. Those are no copies, though some concepts agree by chance."""
    if not (agreeing := _shared(new, old, by_concept=True).any(axis=1).sum()):
        return []
    shared = np.flatnonzero(_shared(new, old, by_concept=False).any(axis=1)).tolist()
    return shared if agreeing >= AGREEMENT * len(shared) else []


def _overlapping(pieces: Sequence[Piece], concepts: NDArray[np.str_]) -> NDArray[np.bool_]:
    starts = np.array([np.nan if piece.start is None else piece.start for piece in pieces])
    lengths = np.array([piece.samples_uv.shape[1] for piece in pieces])
    return (np.abs(starts[:, None] - starts) < (1 - OVERLAP) * lengths) & (concepts[:, None] == concepts)


def _wave(piece: Piece) -> NDArray[np.floating]:
    """Differences flatten the spectrum, and the taper keeps the edges, which all trials share, out of it."""
    steps = np.nan_to_num(np.diff(piece.samples_uv), posinf=0, neginf=0)
    places = np.linspace(0, 1, steps.shape[1], dtype=np.float32)
    taper = np.sin(np.pi / 2 * np.minimum(10 * np.minimum(places, 1 - places), 1)) ** 2
    return np.fft.irfft(np.fft.rfft(steps * taper), max(round(piece.samples_uv.shape[1] * RATE_HZ / piece.rate_hz), 2))


def _shared(one: _Source, other: _Source, by_concept: bool) -> NDArray[np.bool_]:
    """Return which pairs share samples, (n_one, n_other), by the phase transform of their cross-correlation."""
    shared = np.zeros((len(one.waves), len(other.waves)), bool)
    if not (shared.size and (names := sorted({*one.channels} & {*other.channels}))):
        return shared
    length = max(wave.shape[1] for wave in (*one.waves, *other.waves))
    ours, theirs = _phases(one, names, length), _phases(other, names, length).conj()
    # Short trials on few channels agree more by chance. Neighbouring channels are worth about three in all.
    bins = max(np.count_nonzero(ours.any(axis=(0, 1)) & theirs.any(axis=(0, 1))), 1)
    least = np.clip(6 / np.sqrt(2 * bins * min(ours.shape[1], 3)), ALIKE, 0.99) * bins * ours.shape[1]
    for row, concept in enumerate(one.concepts):
        rivals = np.isin(other.concepts, (concept, "")) if by_concept and concept else slice(None)
        by_lag = np.fft.irfft(np.einsum("df,tdf->tf", ours[row], theirs[rivals]), 4 * length, norm="forward") / 2
        shared[row, rivals] = np.abs(by_lag).max(axis=1, initial=0) >= least
    return shared


def _phases(source: _Source, names: Sequence[str], length: int) -> NDArray[np.complexfloating]:
    """Return unit spectra (n_trials, n_derivations, n_bins) of differences between channels, zero outside the band."""
    rows, half = np.array([source.channels.index(name) for name in names]), len(names) // 2
    picks = np.unique(np.linspace(0, max(half - 1, 0), DERIVATIONS).astype(int))
    waves = np.zeros((len(source.waves), len(picks), length), np.float32)
    for wave, padded in zip(source.waves, waves, strict=True):
        padded[:, : wave.shape[1]] = wave[rows[picks]] - wave[rows[picks + half]] * (half > 0)
    reach = 3 * np.abs(waves).mean(axis=2, keepdims=True)  # one spike would agree with any other at some lag
    spectra, frequencies_hz = np.fft.rfft(waves.clip(-reach, reach)), np.fft.rfftfreq(length, 1 / RATE_HZ)
    spectra[..., (frequencies_hz < BAND_HZ[0]) | (frequencies_hz > BAND_HZ[1])] = 0
    usual = np.abs(spectra).mean(axis=(0, 1))
    spectra[..., usual < STOPPED * usual.max()] = 0
    return spectra / (np.abs(spectra) + np.float32(1e-20))
