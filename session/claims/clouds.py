"""From a guess and its shapes to the particles that every client draws."""

from collections.abc import Sequence

import numpy as np

from ...generation.particles import blurred, share
from ...generation.subject import Shape
from ...protocol.binary import Cloud, Frame, Group, cloud_frame
from ...protocol.state import Guess


def cloud_of(guess: Guess, shapes: Sequence[Shape], definite: bool) -> Frame[Cloud]:
    """A kind's shapes are only examples, so they are blurred and pale, until a word makes the first `definite`."""
    standings = (guess.claim, *guess.claim.rivals) if guess.claim else guess.hypotheses
    probabilities = [standing.probability for standing in standings[: len(shapes)]]
    counts = share(probabilities, len(shapes[0].particles.positions))
    groups = tuple(
        Group(particles=count, probability=probability, picture=shape.key)
        for shape, probability, count in zip(shapes, probabilities, counts, strict=True)
    )
    header = Cloud(trial=guess.trial, confidence=guess.confidence, coherence=guess.coherence, groups=groups)
    positions, normals, colours = (
        np.concatenate([getattr(shape.particles, part)[:count] for shape, count in zip(shapes, counts, strict=True)])
        for part in ("positions", "normals", "colours")
    )
    if guess.kind and not definite:
        positions, colours = blurred(positions, colours)
    return cloud_frame(header, positions, normals, colours)
