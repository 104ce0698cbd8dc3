"""A session: its state machine, its files and the loop that runs it."""
