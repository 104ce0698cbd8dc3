"""Choose the concepts that a person is calibrated on."""

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from .data import ConceptSpace


def choose_anchors(space: ConceptSpace, count: int, eligible: NDArray[np.bool_], seed: int) -> tuple[str, ...]:
    """Return `count` eligible concepts, each in turn the one that says most about the rest of the catalogue."""
    pool = np.random.default_rng(seed).permutation(np.flatnonzero(eligible))
    if not 2 <= count <= len(pool):
        raise InputError(
            f"{count} anchors were asked for, and the catalogue offers {len(pool)}. Ask for 2 or more of those."
        )
    coordinates = space.coordinates.astype(np.float64)
    spread = coordinates.T @ coordinates
    unknown = np.eye(len(spread))
    chosen = []
    for _ in range(count):
        reach = coordinates[pool] @ unknown
        variances = (reach * coordinates[pool]).sum(axis=1) + 0.5
        best = int(((reach @ spread * reach).sum(axis=1) / variances).argmax())
        unknown -= np.outer(reach[best], reach[best]) / variances[best]
        chosen.append(space.ids[pool[best]])
        pool = np.delete(pool, best)
    return tuple(chosen)
