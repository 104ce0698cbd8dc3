"""A lab's own classifier as the decoder."""
