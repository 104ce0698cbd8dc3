"""Fit a decoder to a person's trials."""
