"""The loop of a running session, and the services round it."""
