"""What a sham trial shows: an earlier trial's guess, in a cloud that nobody has seen before."""

import random
from dataclasses import replace

import numpy as np

from ....decoder.model import Decoding


class Shams:
    def __init__(self) -> None:
        self._earlier: list[Decoding] = []
        self._unused: list[tuple[int, Decoding]] = []
        self._random = random.SystemRandom()

    def remember(self, trial: int, decoding: Decoding) -> None:
        self._earlier.append(decoding)
        self._unused.append((trial, decoding))

    def instead_of(self, own: Decoding) -> tuple[int, Decoding] | None:
        """Return the earlier trial whose guess is to be shown, and the decoding to show. None if there is none.

        The concepts and photos come from earlier trials alone: the first from one, and its rivals and their photos
        from that one shaken by the difference of two others. The percentages are this trial's own, in falling order,
        so they are as new and as varied as real ones, and say nothing of what was imagined.
        """
        if not self._unused:
            return None
        # An older cloud is less likely to be remembered.
        trial, donor = self._unused.pop(self._random.randrange((len(self._unused) + 1) // 2))
        others = [each for each in self._earlier if each is not donor]
        one, other = self._random.sample(others, 2) if len(others) > 1 else (donor, donor)
        rivals = donor.order[1:]
        first, second, third = (np.log(each.probabilities[rivals] + 1e-300) for each in (donor, one, other))
        order = np.r_[donor.order[0], rivals[np.argsort((third - second) / 2 - first, kind="stable")]]
        probabilities = np.zeros_like(own.probabilities)  # a painted word since then has made it longer
        probabilities[order] = own.probabilities[own.order]
        vector = donor.vector + (one.vector - other.vector) / 2
        return trial, replace(own, vector=vector, probabilities=probabilities, order=order)
