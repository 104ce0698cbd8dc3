"""Choose the concepts that a person is calibrated on."""

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError
from .data import ConceptSpace
from .threads import one_thread

OWN_VARIANCE = 0.4  # of an anchor's measured response, what says nothing about other concepts
LATITUDE = 0.05  # the seed chooses among concepts that are this near the best


@one_thread()
def choose_anchors(space: ConceptSpace, count: int, eligible: NDArray[np.bool_], seed: int) -> tuple[str, ...]:
    """Return `count` of the `eligible` (n_concepts,), each in turn the one that says most about all the others."""
    pool = np.flatnonzero(eligible)
    if not 2 <= count <= len(pool):
        raise InputError(
            f"Cannot choose {count} anchors: it takes at least 2, and the catalogue has {len(pool)} suitable concepts. "
            "Change the number, or list the anchors yourself."
        )
    rng = np.random.default_rng(seed)
    coordinates = space.coordinates
    spread = coordinates.T @ coordinates
    unknown = np.eye(len(spread))
    chosen = []
    for _ in range(count):
        reach = coordinates[pool] @ unknown
        variances = np.vecdot(reach, coordinates[pool]) + OWN_VARIANCE
        gains = np.vecdot(reach @ spread, reach) / variances
        best = np.argmax(gains * rng.uniform(1 - LATITUDE, 1, len(pool)))
        unknown -= np.outer(reach[best], reach[best]) / variances[best]
        chosen.append(space.ids[pool[best]])
        pool = np.delete(pool, best)
    return tuple(chosen)
