"""Loading a pretrained model."""

from collections.abc import Callable
from typing import TypeVar

Loaded = TypeVar("Loaded")


def cached_first(load: Callable[..., Loaded]) -> Loaded:
    """Call a `from_pretrained`. Asked first, the hub would learn of every session, and stall a lab with no network."""
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # its telemetry calls the hub even when every file is cached
    try:
        return load(local_files_only=True)
    except OSError:
        return load()
