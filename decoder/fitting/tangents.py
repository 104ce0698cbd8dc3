"""Fit the tangent space, and ridge maps from it: to a person's own trials, or to other people's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..chain import Span
from ..data import ConceptSpace, Trials
from ..settings import DecoderSettings
from ..tangent import OUTLYING, TangentRidge, TangentSpace, flatten, span_covariances, spectral, tempered, unflatten
from ..threads import side_by_side
from .likelihood import blends_of
from .sources import MOST_SOURCES, montage, typical, usable_channels

BANDS_HZ = ((4, 8), (8, 13), (13, 20), (20, 30), (8, 30))  # the sources follow the day by the last
CENTRING_TRIALS = 40  # enough to find a day's centre. What they miss of it is taken off the vectors
OWN_PENALTY, BORROWED_PENALTY = 1.0, 5.0  # in units of a vector's squared length. People differ, which is more noise
NOISE_EDGE = 4.0  # the largest squared eigenvalue of a random symmetric matrix, over the mean one
FEW_TRIALS = 10  # a concept with this many is known half by its own mean, and half by those of similar ones


def fit_space(
    covariances: NDArray[np.floating], days: Sequence[str], basis: NDArray[np.floating], settings: DecoderSettings
) -> tuple[TangentSpace, NDArray[np.float32]]:
    """Return the space at the last day's centre, and the trials' vectors (n_trials, n_features). No label is read.

    `covariances` is µV² (n_trials, n_bands, n_channels, n_channels), and `basis` the allowed filters (n, n_channels).
    """
    spans = tuple(dict.fromkeys(span for band in BANDS_HZ if (span := settings.span(band))))
    spans = spans or ((0, covariances.shape[1]),)
    if len(basis) > MOST_SOURCES:
        power = basis @ typical(covariances[:, slice(*spans[-1])].sum(axis=1)) @ basis.T
        basis = np.linalg.eigh(power)[1][:, -MOST_SOURCES:].T @ basis
    return centre_days(covariances, days, spans, basis)


def centre_days(
    covariances: NDArray[np.floating], days: Sequence[str], spans: tuple[Span, ...], basis: NDArray[np.floating]
) -> tuple[TangentSpace, NDArray[np.float32]]:
    """As `fit_space`, with the spans and the `basis` (size, n_channels) given. Each day has its own centre."""
    vectors, whiteners = np.empty((len(days), len(spans), len(basis) * (len(basis) + 1) // 2), np.float32), {}
    for day in dict.fromkeys(days):
        chosen = np.array(days) == day
        loaded = span_covariances(covariances[chosen], spans, basis)
        white = whiteners[day] = _mean_whiteners(loaded[:: -(-len(loaded) // CENTRING_TRIALS)])
        found = _tangents(white, loaded)
        vectors[chosen] = found - _robust_mean(found)
    radii = np.median(np.linalg.norm(vectors, axis=-1), axis=0).clip(1e-6)
    return TangentSpace(spans, basis, whiteners[days[-1]], radii.astype(np.float64)), tempered(vectors, radii)


def _mean_whiteners(loaded: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return the inverse root of each span's Riemannian mean, by two steps from the arithmetic one."""
    white = spectral(np.stack([typical(span) for span in loaded.swapaxes(0, 1)]), lambda power: power**-0.5)
    for _ in range(2):
        step = unflatten(_robust_mean(_tangents(white, loaded)))
        white = spectral(step, lambda log: np.exp(-log / 2)) @ white
    return spectral(white.mT @ white, np.sqrt)


def _tangents(white: NDArray[np.floating], loaded: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return (n_trials, n_spans, n_entries) for (n_trials, n_spans, size, size), whitened by (n_spans, size, size)."""
    batches = np.array_split(loaded, len(loaded) // 8 + 1)
    return np.concatenate(side_by_side(lambda batch: flatten(spectral(white @ batch @ white.mT, _log)), batches))


def _robust_mean(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return the mean of (n_trials, n_spans, n_entries), in which an artefact hardly counts."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9
    weights = np.minimum(1, OUTLYING * np.median(lengths, axis=0) / lengths) ** 4
    return (weights * vectors).sum(axis=0) / weights.sum(axis=0)


def _log(powers: NDArray) -> NDArray:
    return np.log(powers.clip(1e-12))


class TangentFit:
    """Holds vectors (n_trials, n_features) of `n_spans` spans, to fit a ridge map to any subset of them."""

    def __init__(self, vectors: NDArray[np.floating], n_spans: int, borrowed: bool = False) -> None:
        self.vectors, self._borrowed = vectors.astype(np.float32, copy=False), borrowed
        self._penalty = BORROWED_PENALTY if borrowed else OWN_PENALTY
        self._products = (self.vectors @ self.vectors.T).astype(np.float64)
        by_span = self.vectors.reshape(len(vectors), n_spans, -1)
        self._energies = np.vecdot(by_span, by_span)

    def train(self, rows: NDArray[np.intp], chosen: NDArray[np.bool_], concepts: ConceptSpace) -> TangentRidge:
        """Fit to the `chosen` (n_trials,) of the trials, whose `rows` (n_trials,) of `concepts` say what they are.

        A ridge weight is a symmetric matrix a span. A few sources make its true value, so that has low rank, while
        chance spreads eigenvalues up to a known edge. Each direction is kept as far as it stands out beyond that.
        """
        seen, labels, counts = np.unique(rows[chosen], return_inverse=True, return_counts=True)
        middle = 1 / (counts + FEW_TRIALS)[labels]
        middle /= middle.sum()
        centring = np.eye(len(middle)) - middle
        products = centring @ self._products[np.ix_(chosen, chosen)] @ centring.T
        targets = (blends_of(np.arange(len(seen)), concepts.coordinates[seen], FEW_TRIALS / counts) / counts).T[labels]
        duals = np.zeros((len(seen) + 1, len(rows)), np.float32)
        duals[:-1, chosen] = np.linalg.solve(products + self._penalty * np.eye(len(middle)), targets).T @ centring
        duals[-1, chosen] = middle
        *weights, origin = duals @ self.vectors
        matrices = unflatten(np.reshape(weights, (len(seen), self._energies.shape[1], -1)))
        by_chance = (duals[:-1] ** 2).sum(axis=0) @ self._energies / matrices.shape[-1] + 1e-30
        power = (matrices @ matrices).sum(axis=0) / by_chance[:, None, None]
        # With more trials than channels, weak directions are likelier to be real. People differ, so not so for donors.
        edge = NOISE_EDGE * (1 if self._borrowed else min(1, np.sqrt(matrices.shape[-1] / len(middle))))
        keep = spectral(power, lambda value: value / (value + edge))
        kept = flatten(keep @ matrices @ keep).reshape(len(seen), -1)
        kept *= np.sqrt(len(seen)) / (np.linalg.norm(kept) + 1e-30)
        directions = concepts.directions[seen].astype(np.float32)
        return TangentRidge(kept, -kept @ origin, directions, blends_of(seen, concepts.coordinates))


def borrow(
    donors: Sequence[Trials], channels: Sequence[str], space: TangentSpace, anchors: NDArray, concepts: ConceptSpace
) -> TangentRidge | None:
    """Return a ridge map for the rows `anchors` (n_anchors,) of `concepts`, fitted to other people's trials alone.

    Each donor is read on the `channels` that they share with this person, about their own centre. An anchor that they
    never imagined is expected to look like the similar ones that they did.
    """
    vectors, rows, known = [], [], set(concepts.ids)
    mine = {name.lower(): place for place, name in enumerate(channels) if space.basis[:, place].any()}
    for donor in donors:
        usable = usable_channels(donor) & np.array([name.lower() in mine for name in donor.channels])
        unread = {name for name, kept in zip(donor.channels, usable, strict=True) if not kept}
        donor = donor.select(donor.intact(unread) & [concept in known for concept in donor.concepts])
        if usable.sum() < 2 or len(set(donor.concepts)) < 2:
            continue
        shared = np.zeros((len(donor.channels), len(channels)))
        shared[usable, [mine[name.lower()] for name in np.array(donor.channels)[usable]]] = 1
        # The donor's allowed filters, as far as this person's reach, and the turn from the one set to the other.
        turn, _, filters = np.linalg.svd(space.basis @ shared.T @ (basis := montage(usable)).T, full_matrices=False)
        _, found = centre_days(donor.covariances, donor.days, space.spans, filters @ basis)
        turn, matrices = turn.astype(np.float32), unflatten(found.reshape(len(donor), len(space.spans), -1))
        vectors.append(flatten(turn @ matrices @ turn.T).reshape(len(donor), -1))
        rows.append(concepts.rows(donor.concepts))
    if not vectors:
        return None
    rows = np.concatenate(rows)
    pooled = TangentFit(np.vstack(vectors), len(space.spans), borrowed=True)
    ridge = pooled.train(rows, np.ones(len(rows), dtype=bool), concepts)
    mixing = ridge.blends[anchors] - ridge.blends[anchors].mean(axis=0)
    directions, blends = concepts.directions[anchors].astype(np.float32), blends_of(anchors, concepts.coordinates)
    return replace(
        ridge, weights=mixing @ ridge.weights, offsets=mixing @ ridge.offsets, directions=directions, blends=blends
    )
