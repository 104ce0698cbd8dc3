"""From an epoch to a probability for every concept."""
