"""Nouns, their senses and their kinds, in English and Italian."""
