"""Jobs for a `JobProcess`: paint the spoken word with a text-to-image model."""

import functools
from typing import Any

import numpy as np
from PIL import Image

from ..base.errors import InputError
from ..base.hub import cached_first
from .truth_settings import TruthSettings

LEAST_CONTRAST = 4.0  # the standard deviation, of 255, below which a picture shows nothing

# Where Stable Diffusion and DeepFloyd report that their filter tripped.
FILTER_FLAGS = ("nsfw_content_detected", "nsfw_detected", "watermark_detected")


def paint(settings: TruthSettings, word: str) -> Image.Image | None:
    """Return a picture of `word`, or None if it is blank or the model's filter caught it."""
    pipeline = _pipeline(settings.model)
    import torch

    painted = pipeline(
        prompt=settings.prompt.replace("{word}", word),
        num_inference_steps=settings.steps,
        guidance_scale=settings.guidance,
        height=settings.size,
        width=settings.size,
        generator=torch.Generator().manual_seed(settings.seed),
    )
    if any(any(painted.get(flag) or ()) for flag in FILTER_FLAGS):
        return None
    picture = painted.images[0].convert("RGB")
    return None if is_blank(picture) else picture


def warm_up(settings: TruthSettings) -> None:
    """Load the model, so that a fault in the set-up shows before the first trial."""
    _pipeline(settings.model)


def is_blank(picture: Image.Image) -> bool:
    """Say whether a picture is one colour all over, give or take some grain. An overflow in the model gives black."""
    return bool(np.asarray(picture.resize((32, 32), Image.Resampling.BOX)).std(axis=(0, 1)).max() < LEAST_CONTRAST)


@functools.lru_cache(maxsize=1)
def _pipeline(model: str | None) -> Any:
    if model is None:
        raise InputError('No text-to-image model is set. Set truth.model, for example to "stabilityai/sd-turbo".')
    try:
        from diffusers import AutoPipelineForText2Image  # pyright: ignore[reportPrivateImportUsage]
        from diffusers.utils import logging
    except ImportError as error:
        raise InputError(
            'truth.model is set, but diffusers is not installed. Run `pip install ".[truth]"` in the DreamWalking '
            "folder, or remove truth.model."
        ) from error
    import torch

    logging.disable_progress_bar()
    # bfloat16 has float32's range; float16 overflows in several models.
    device, dtype = ("cuda", torch.bfloat16) if torch.cuda.is_available() else ("cpu", torch.float32)
    load = functools.partial(AutoPipelineForText2Image.from_pretrained, model, dtype=dtype, use_safetensors=True)
    try:
        pipeline: Any = cached_first(load)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The text-to-image model {model!r} could not be loaded. Connect to the internet once to download it, set "
            f"truth.model to a folder that holds it in diffusers' format, or remove truth.model. ({error})"
        ) from error
    pipeline.set_progress_bar_config(disable=True)
    return pipeline.to(device)
