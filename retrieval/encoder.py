"""DINOv2 embeddings. These are jobs for a `JobProcess`: torch is imported only once one of them runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from PIL import Image

from ..base.errors import InputError
from ..base.networks.hub import cached_first
from .encoder_spec import EncoderSpec
from .pictures import crop

MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
CPU_BATCH = 4
"""Small enough for the activations to stay in the cache."""


@dataclass(frozen=True)
class Embeddings:
    """Unit vectors, float32 (n_pictures, width).

    `cls` is the class token. `middle` is the mean patch token of the block two thirds of the way up.
    `clarity` (n_pictures,) says how nearly each shows one clear, whole object, from 0 to 1.
    """

    cls: np.ndarray
    middle: np.ndarray
    clarity: np.ndarray


def embed_pictures(spec: EncoderSpec, images: Sequence[Image.Image]) -> Embeddings:
    """Embed one batch of pictures, of any size and mode."""
    return embed_crops(spec, np.stack([crop(image) for image in images]))


def embed_crops(spec: EncoderSpec, crops: np.ndarray) -> Embeddings:
    """Embed one batch of `pictures.crop` results, uint8 (n_pictures, 224, 224, 3)."""
    model = load_dinov2(spec.model)
    step = len(crops) if model.device.type == "cuda" else CPU_BATCH
    parts = [_forward(model, crops[start : start + step]) for start in range(0, len(crops), step)]
    return Embeddings(*map(np.concatenate, zip(*parts, strict=True)))


def pixels_of(crops: np.ndarray, device: Any) -> Any:
    """Return a float32 tensor (n_pictures, 3, 224, 224), standardised as networks trained on ImageNet expect."""
    import torch

    mean, deviation = (torch.tensor(values, device=device) for values in (MEAN, DEVIATION))
    return ((torch.tensor(crops, device=device) / 255 - mean) / deviation).permute(0, 3, 1, 2)


def mean_patch(output: Any, block: int) -> Any:
    """Return the mean patch token after a block, counted from 1."""
    return output.hidden_states[block][:, 1:].float().mean(1)


def _forward(model: Any, crops: np.ndarray) -> list[np.ndarray]:
    import torch

    from .build.clarity import clarity_of

    with torch.inference_mode():
        output = model(pixels_of(crops, model.device).to(model.dtype), output_hidden_states=True)
        middle = mean_patch(output, model.config.num_hidden_layers * 2 // 3)
        vectors = map(torch.nn.functional.normalize, (output.pooler_output.float(), middle))
        return [result.cpu().numpy() for result in (*vectors, clarity_of(output.last_hidden_state.float()))]


@cache
def load_dinov2(name: str) -> Any:
    import torch
    from transformers import AutoConfig, Dinov2Model
    from transformers.utils import logging

    from ..base.networks.device import best_device
    from ..base.networks.packing import pack_linear_layers

    logging.disable_progress_bar()
    device = best_device()
    dtype = torch.float16 if device == "cuda" else torch.float32
    try:
        config = cached_first(partial(AutoConfig.from_pretrained, name, trust_remote_code=False))
        if config.model_type != "dinov2":
            raise InputError(f"{name} is a {config.model_type} model. Choose DINOv2, such as {EncoderSpec().model}.")
        # AutoModel would ask the hub about adapters, even when told to use local files only.
        model: Any = cached_first(partial(Dinov2Model.from_pretrained, name, dtype=dtype, use_safetensors=True))
        pack_linear_layers(model.to(device).eval())
        return model
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the encoder {name}: {str(error).splitlines()[0]} Check its name, and connect to the internet "
            "once so that it can be downloaded."
        ) from error
