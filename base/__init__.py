"""What every folder shares: the error for bad input, settings sections, safe writes and spawned job processes."""
