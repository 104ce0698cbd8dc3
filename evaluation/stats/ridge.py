"""What a ridge regression would predict for any held-out trials, without fitting it again.

The regression minimises |Y - XW - b|² + penalty |W|². Its predictions are a blend of the training targets, and the
weights of the blend do not depend on those targets. So a shuffle of the targets needs no refit either.
"""

import numpy as np

from ...controls.scores import Floats, Ints


class HeldOutRidge:
    def __init__(self, features: Floats, penalty: float | None = None) -> None:
        """`features` is (n_trials, n_features). The penalty defaults to a third of a trial's mean squared length."""
        centred = features - features.mean(axis=0, dtype=np.float64)
        kernel = centred @ centred.T
        self.penalty = penalty or float(kernel.diagonal().mean()) / 3 + 1e-12
        # One minus the hat matrix. The last term is the unpenalised offset's.
        self.residual = np.linalg.inv(kernel / self.penalty + np.eye(len(kernel))) - 1 / len(kernel)

    def blend(self, held: Ints) -> Floats:
        """Return (n_held, n_trials) weights, which times the targets predict `held` from the other trials."""
        rows = self.residual[held]
        weights = -np.linalg.solve(rows[:, held], rows)
        weights[:, held] = 0
        return weights

    def blend_by_fold(self, folds: Ints) -> Floats:
        """Return (n_trials, n_trials) weights that predict each trial from the folds that it is not in."""
        weights = np.empty_like(self.residual)
        for fold in np.unique(folds):
            weights[folds == fold] = self.blend(np.flatnonzero(folds == fold))
        return weights
