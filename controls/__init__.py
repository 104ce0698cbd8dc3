"""Whether a score can be believed: the design, the permutation test, the controls and the verdict."""
