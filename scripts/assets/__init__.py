"""Rebuild the data that the package ships."""
