"""The file formats other than XDF."""
