"""The low-rank adapter (LoRA) over the frozen ridge map."""

import numpy as np
from numpy.typing import NDArray

from ..chain import Ridge


def fit_adapter(frozen: Ridge, inputs: NDArray[np.floating], targets: NDArray[np.floating], rank: int) -> Ridge:
    """Return `frozen` with the adapter of this rank that minimises |inputs @ (weights + down @ up) - targets|².

    `inputs` is (n_rows, n_features + 1) and `targets` (n_rows, width). Once the inputs are whitened, the best adapter
    is the leading singular vectors of what the frozen map gets wrong (Eckart and Young), so it takes no training.
    """
    basis, scales = np.linalg.qr(inputs)
    wrong = basis.T @ targets - scales @ frozen.weights
    directions = np.linalg.eigh(wrong @ wrong.T)[1][:, -rank:]
    return Ridge(frozen.weights, np.linalg.solve(scales, directions), directions.T @ wrong)
