"""The catalogue's build, search and threshold."""
