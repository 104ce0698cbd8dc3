"""The whole loop: its latency, and what kills cost it."""
