"""Image encoders, words and concepts, and the catalogue."""
