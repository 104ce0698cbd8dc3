"""Which encoder made a catalogue's vectors. Photos, truth pictures and decoder targets must all share it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class EncoderSpec(BaseModel):
    """A DINOv2 model and its preprocessing."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    model: str = "facebook/dinov2-small"
    """A hub id, or a folder saved by transformers."""
    preprocessing: Literal["bicubic-256-crop-224"] = "bicubic-256-crop-224"
    """DINOv2's own recipe, which `pictures.crop` follows."""
