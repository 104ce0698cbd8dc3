"""Spare Whisper most of the silence that pads a one-second word to thirty."""

import math
from typing import Any

import numpy as np
import torch

from .audio import RATE_HZ

FRAMES_PER_S, FRAMES = 50, 1500
KEPT_WHOLE_S = 0.5
STRIDE = 8


class ThinPadding:
    """Hooks on a transformers WhisperModel that keep one frame of padding in every STRIDE.

    Simply cutting the padding short makes Whisper mishear and repeat itself. Neighbouring frames of it are nearly
    alike, so one can stand for its neighbours if attention counts it that many times: log(STRIDE) on its logit.
    """

    def __init__(self, model: Any) -> None:
        self._whole = 0
        self._log_counts = torch.empty(0)
        model.encoder.conv1.register_forward_pre_hook(self._shorten)
        model.encoder.conv2.register_forward_hook(self._lengthen)
        model.encoder.layers[0].register_forward_pre_hook(self._thin)
        for layer in model.encoder.layers:
            layer.self_attn.register_forward_pre_hook(self._count, with_kwargs=True)
        for layer in model.decoder.layers:
            layer.encoder_attn.register_forward_pre_hook(self._count, with_kwargs=True)

    def follow(self, audio: np.ndarray) -> None:
        """Take the padding to begin after `audio` (n_times,) at 16 kHz, which the model hears next."""
        self._whole = math.ceil((len(audio) / RATE_HZ + KEPT_WHOLE_S) * FRAMES_PER_S)

    def _shorten(self, _: Any, arguments: tuple[Any, ...]) -> Any:
        """Until their positions are added, all frames of padding are the same, so they need no convolution."""
        return arguments[0][..., : 2 * self._whole + 4]

    def _lengthen(self, _: Any, __: Any, frames: torch.Tensor) -> torch.Tensor:
        frames = frames[..., : self._whole]
        return torch.nn.functional.pad(frames, (0, FRAMES - frames.shape[-1]), "replicate")

    def _thin(self, _: Any, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        frames, *others = arguments
        frames = torch.cat([frames[:, : self._whole], frames[:, self._whole + STRIDE // 2 :: STRIDE]], dim=1)
        self._log_counts = frames.new_zeros(1, 1, 1, frames.shape[1])
        self._log_counts[..., self._whole :] = math.log(STRIDE)
        return frames, *others

    def _count(self, _: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        return arguments, options | {"attention_mask": self._log_counts}
