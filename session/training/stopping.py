"""Whether a calibration has enough blocks, by a test that may be read after every one of them.

Each block is decoded by the model of the blocks before it, and every trial is a bet on which of the block's remaining
anchors was cued. The order within a block is random, so where the EEG knows nothing of the cue each bet is fair, and
the winnings ever reach x with a probability of at most 1/x (Ville's inequality).
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from ...base.errors import InputError
from ...decoder.data import Trials
from ...decoder.model import HeldOut, Model
from ...decoder.tangent import MEMORY, Centre

ENOUGH_ODDS = 200
"""Half of one in a hundred. The other half is for the advice of the last fit, where all the blocks are recorded."""
STAKES = np.array([0.25, 0.5, 1.0, 2.0, 4.0])
"""The capital is split among these, since the signal's size is not known."""


def log_winnings(scores: NDArray[np.floating], cued: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return what one block wins at each stake, (n_stakes,), in nats.

    `scores` is (n_trials, n_anchors), in the order recorded, and `cued` (n_trials,) has each column at most once.
    """
    scores = (scores - scores.mean(axis=1, keepdims=True)) / (scores.std(axis=1, keepdims=True) + 1e-300)
    won = np.zeros(len(STAKES))
    for place, row in enumerate(scores):
        bets = STAKES[:, None] * row[cued[place:]]
        won += bets[:, 0] - logsumexp(bets, axis=1) + np.log(bets.shape[1])
    return won


class StoppingRule:
    def __init__(self) -> None:
        self.scores: list[HeldOut] = []
        """After each block from the first that can be fitted."""
        self.model: Model | None = None
        """That of all the blocks so far."""
        self._seen: set[tuple[str, int]] = set()
        self._won = np.zeros(len(STAKES))

    @property
    def met(self) -> bool:
        """Whether a signal is established, and the decoder's own advice on all the blocks is `ready`."""
        established = logsumexp(self._won) - np.log(len(STAKES)) >= np.log(ENOUGH_ODDS)
        return bool(established) and self.scores[-1].advice == "ready"

    def follow(self, trials: Trials, fit: Callable[[Trials], Model]) -> None:
        """Take in the blocks that it has not seen, in order. Each must be whole."""
        keys = list(zip(trials.days, trials.blocks, strict=True))
        for key in dict.fromkeys(keys):
            if key in self._seen:
                continue
            self._bet(trials.select([each == key for each in keys]))
            self._seen.add(key)
            try:
                self.model = fit(trials.select([each in self._seen for each in keys]))
            except InputError:  # too few trials yet
                continue
            self.scores.append(self.model.score)

    def _bet(self, block: Trials) -> None:
        """A file can be a block too, in an order that nobody drew. It is known by a concept that recurs."""
        model, concepts = self.model, block.concepts
        if model is None or len(set(concepts)) < len(block) or not set(concepts) <= set(model.anchors):
            return
        centre, rows = Centre(block.days[0], MEMORY), [model.ids.index(anchor) for anchor in model.anchors]
        decoded = [model.decode(epoch[None], model.anchors, centre).probabilities[rows] for epoch in block.covariances]
        cued = np.array([model.anchors.index(concept) for concept in concepts])
        self._won += log_winnings(np.log(np.maximum(decoded, 1e-300)), cued)
