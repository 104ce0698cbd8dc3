"""Find the object in a photo with DINOv2. It imports torch, so it is for a job process alone."""

import os
from functools import cache, partial

import numpy as np
import torch
from PIL import Image
from transformers import Dinov2Model
from transformers.utils import logging

from ...base.errors import InputError
from ...base.hub import cached_first
from ...base.onednn import pack_linear_layers
from .outline import objectness, outline

MODEL = "facebook/dinov2-small"
PATCH = 14
PATCHES = 192
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def object_alpha(photo: Image.Image) -> Image.Image | None:
    """Return an alpha channel for the main object of an RGB photo, or None if nothing stands out."""
    # The whole photo is kept, in its own proportions: the usual centre crop would cut the object.
    aspect = np.clip(photo.width / photo.height, 1 / 4, 4)
    rows, columns = round(np.sqrt(PATCHES / aspect)), round(np.sqrt(PATCHES * aspect))
    pixels = np.asarray(photo.resize((columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC), np.float32)
    batch = torch.from_numpy((pixels / 255 - MEAN) / DEVIATION).permute(2, 0, 1)[None]
    with torch.inference_mode():
        seen = _model()(batch, output_attentions=True)
    attention = np.mean([layer[0, :, 0, 1:].numpy() for layer in seen.attentions[-2:]], axis=(0, 1))
    tokens = seen.last_hidden_state[0, 1:].numpy()
    return outline(photo, objectness(tokens.reshape(rows, columns, -1), attention.reshape(rows, columns)))


@cache
def _model() -> Dinov2Model:
    torch.set_num_threads(int(np.clip((os.cpu_count() or 1) // 2, 1, 4)))  # the other cores record and decode
    logging.disable_progress_bar()
    try:
        model = cached_first(partial(Dinov2Model.from_pretrained, MODEL, attn_implementation="eager"))
    except OSError:
        raise InputError(
            f"Cannot load {MODEL}, which finds the object in a photo. Connect to the internet once to download it "
            "(90 MB), or use a catalogue of cut-outs."
        ) from None
    pack_linear_layers(model)
    return model
