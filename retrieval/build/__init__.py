"""Build and pack catalogues."""
