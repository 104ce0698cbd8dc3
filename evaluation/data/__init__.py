"""Trials as the evaluation reads them, and the splits that their order allows."""
