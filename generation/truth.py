"""Jobs for a `JobProcess`: paint the spoken word with a text-to-image model."""

import functools
from typing import Any

import numpy as np
from PIL import Image

from ..base.errors import InputError
from ..base.extras import require
from ..base.networks.hub import cached_first
from .truth_settings import TruthSettings

LEAST_CONTRAST = 4.0  # the standard deviation, of 255, below which a picture shows nothing
WORKING_BYTES = 3 * 2**30
"""Left free on the card beside the weights, for a picture's activations and for Whisper and DINOv2."""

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
    require("truth", "diffusers", "The setting truth.model")
    import torch
    from diffusers import AutoPipelineForText2Image  # pyright: ignore[reportPrivateImportUsage]
    from diffusers.utils import logging

    from ..base.networks.device import best_device

    logging.disable_progress_bar()
    # bfloat16 has float32's range; float16 overflows in several models.
    device = best_device()
    dtype = torch.bfloat16 if device == "cuda" else torch.float32
    load = functools.partial(AutoPipelineForText2Image.from_pretrained, model, dtype=dtype, use_safetensors=True)
    try:
        pipeline: Any = cached_first(load)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The text-to-image model {model!r} could not be loaded. Connect to the internet once to download it, set "
            f"truth.model to a folder that holds it in diffusers' format, or remove truth.model. ({error})"
        ) from error
    pipeline.set_progress_bar_config(disable=True)
    if device == "cuda":
        place(pipeline, device, torch.cuda.mem_get_info()[0])
    return pipeline


def place(pipeline: Any, device: str, free_bytes: int) -> None:
    """Keep on the card as much as fits there: the whole model, or one part at a time, or one layer at a time."""
    import torch

    parts = [part for part in pipeline.components.values() if isinstance(part, torch.nn.Module)]
    sizes = [sum(weights.nbytes for weights in part.parameters()) for part in parts]
    if sum(sizes) + WORKING_BYTES <= free_bytes:
        pipeline.to(device)
    elif max(sizes) + WORKING_BYTES <= free_bytes:
        pipeline.enable_model_cpu_offload(device=device)
    else:
        pipeline.enable_sequential_cpu_offload(device=device)
