"""The two models: DINOv2 says what each part of a photo is like, and SAM 2 draws outlines."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import Dinov2Model, Sam2Config, Sam2Model
from transformers.utils import logging

from ...base.errors import InputError
from ...base.networks.hub import cached_first
from ...base.networks.packing import pack_linear_layers
from ...retrieval.encoder import pixels_of
from ..settings import FINDERS

DINO, SAM = FINDERS
PATCH, PATCHES = 14, 280
CUTOUT_SIDE = 140
SAM_SIDE = 448
"""SAM 2 was trained at 1024. This size fills its attention windows exactly, and takes a tenth of the time."""


@dataclass(frozen=True, eq=False)
class Seen:
    """A photo as DINOv2 sees it."""

    whole: np.ndarray
    """The unit CLS vector (width,)."""
    patches: np.ndarray
    """Unit vectors (n_rows, n_columns, width)."""
    attention: np.ndarray
    """What the CLS token pays each patch (n_rows, n_columns)."""


@torch.inference_mode()
def see(photo: Image.Image) -> Seen:
    """Look at an RGB photo whole and in its own proportions: the usual centre crop would cut the object."""
    aspect = np.clip(photo.width / photo.height, 1 / 4, 4)
    rows, columns = round(np.sqrt(PATCHES / aspect)), round(np.sqrt(PATCHES * aspect))
    output = _dino()(_pixels([photo.resize((columns * PATCH, rows * PATCH))]), output_attentions=True)
    attention = np.mean([layer[0, :, 0, 1:].numpy() for layer in output.attentions[-2:]], axis=(0, 1))
    tokens = torch.nn.functional.normalize(output.last_hidden_state[0]).numpy()
    return Seen(tokens[0], tokens[1:].reshape(rows, columns, -1), attention.reshape(rows, columns))


@torch.inference_mode()
def see_alone(cutout: Image.Image) -> Seen:
    """Look at an RGBA cut-out on grey. Its `attention` is how much of each patch it covers."""
    small = ImageOps.pad(cutout, (CUTOUT_SIDE - 8, CUTOUT_SIDE - 8))
    page = Image.new("RGB", (CUTOUT_SIDE, CUTOUT_SIDE), "silver")
    page.paste(small, (4, 4), small)
    side = CUTOUT_SIDE // PATCH
    tokens = torch.nn.functional.normalize(_dino()(_pixels([page])).last_hidden_state[0]).numpy()
    cover = np.asarray(small.getchannel("A").resize((side, side), Image.Resampling.BOX)) / 255
    return Seen(tokens[0], tokens[1:].reshape(side, side, -1), cover)


@torch.inference_mode()
def outlines(photo: Image.Image, boxes: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return three masks a prompt, as logits over the whole photo (n_masks, side, side), and SAM's trust (n_masks,).

    `boxes` (n_boxes, 4) and `points` (n_points, 2) are across and then down, from 0 to 1.
    """
    sam, features = _sam(), _features(photo)
    boxed, pointed = (torch.tensor(each * SAM_SIDE, dtype=torch.float32)[None] for each in (boxes, points[:, None]))
    outputs = [sam(image_embeddings=features, input_boxes=boxed), sam(image_embeddings=features, input_points=pointed)]
    return (
        np.concatenate([output.pred_masks[0].flatten(0, 1).numpy() for output in outputs]),
        np.concatenate([output.iou_scores.flatten().numpy() for output in outputs]),
    )


def load() -> None:
    _dino()
    _sam()


def _features(photo: Image.Image) -> list[torch.Tensor]:
    return _sam().get_image_embeddings(_pixels([photo.resize((SAM_SIDE, SAM_SIDE))]))


def _pixels(pictures: Sequence[Image.Image]) -> torch.Tensor:
    return pixels_of(np.stack([np.asarray(picture) for picture in pictures]), "cpu")


@cache
def _dino() -> Any:
    return _loaded(DINO, partial(Dinov2Model.from_pretrained, DINO, attn_implementation="eager"))


@cache
def _sam() -> Any:
    def read(**options: Any) -> Any:
        config: Any = Sam2Config.from_pretrained(SAM, **options)
        config.prompt_encoder_config.image_size = SAM_SIDE
        config.vision_config.backbone_feature_sizes = [[SAM_SIDE // stride] * 2 for stride in (4, 8, 16)]
        return Sam2Model.from_pretrained(SAM, config=config, **options)

    return _loaded(SAM, read)


def _loaded(name: str, read: Callable[..., Any]) -> Any:
    torch.set_num_threads(int(np.clip((os.cpu_count() or 1) // 2, 1, 4)))  # the other cores record and decode
    logging.disable_progress_bar()
    logging.set_verbosity_error()  # SAM's file also holds its parts for video
    try:
        model = cached_first(read)
    except OSError:
        raise InputError(
            f"Cannot load {name}, which finds the object in a photo. Connect to the internet once to download it, or "
            "use a catalogue of cut-outs."
        ) from None
    pack_linear_layers(model)
    return model
