"""Clocks and timestamps, and the samples that they point to."""
