"""Participants and sessions on disk."""
