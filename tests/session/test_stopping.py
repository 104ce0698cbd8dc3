"""The rule that says when a calibration has enough blocks."""

from itertools import permutations

import numpy as np
import pytest

from dreamwalking.session.training.stopping import ENOUGH_ODDS, log_winnings


def test_whatever_the_scores_a_block_in_random_order_wins_nothing_on_average():
    """This is all that Ville's inequality asks for."""
    scores = np.random.default_rng(0).normal(size=(4, 5)) + np.array([9, 0, 0, 3, 0])
    won = [np.exp(log_winnings(scores, np.array(order))) for order in permutations((0, 1, 3, 4))]
    assert np.mean(won, axis=0) == pytest.approx(1)


def test_one_block_of_ten_right_guesses_can_be_enough_and_a_decoder_that_knows_nothing_stakes_nothing():
    order = np.random.default_rng(0).permutation(10)
    assert np.exp(log_winnings(np.eye(10)[order], order)).mean() > ENOUGH_ODDS
    assert log_winnings(np.zeros((10, 10)), order) == pytest.approx(0)
