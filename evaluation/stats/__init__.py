"""The tests, and their controls."""
