"""Loading a pretrained model."""

from collections.abc import Callable
from typing import TypeVar

Loaded = TypeVar("Loaded")


def cached_first(load: Callable[..., Loaded]) -> Loaded:
    """Call a `from_pretrained`. Asked first, the hub would learn of every session, and stall a lab with no network."""
    try:
        return load(local_files_only=True)
    except OSError:
        return load()
