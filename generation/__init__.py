"""From a picture to a mesh and its particles, and from a word to a truth image."""
