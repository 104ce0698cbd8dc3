"""Vectors at unit length."""

import numpy as np
from numpy.typing import NDArray


def unit(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return `vectors` (..., width) at unit length. One of no length stays so."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
