"""Replay sessions and decode recordings."""
