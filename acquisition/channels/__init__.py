"""What each channel is, where it lies, and whether it works."""
