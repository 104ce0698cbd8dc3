"""Linear layers with packed weights, for inference on the CPU in a `JobProcess`.

They are most of the time that Whisper and DINOv2 take. PyTorch gives them to MKL, which on some of AMD's processors is
less than half as fast. These operators are the private ones behind `torch.compile` and quantised models: no public
route that needs no C++ compiler is as quick.
"""

import platform
from typing import Any

import torch

from .versions import is_tested

USUAL_ROWS = 8


class PackedLinear(torch.nn.Module):
    """On oneDNN."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_ROWS), bias

    def forward(self, values: torch.Tensor) -> Any:
        """Map (..., n_inputs) to (..., n_outputs)."""
        return torch.ops.mkldnn._linear_pointwise(values, self._weight, self._bias, "none", [], "")


class HalfLinear(torch.nn.Module):
    """On FBGEMM, which keeps the weights in 16 bits and still reckons in 32. Whisper's were trained in 16."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self._packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)

    def forward(self, values: torch.Tensor) -> Any:
        return torch.ops.quantized.linear_dynamic_fp16(values, self._packed)


def pack_linear_layers(model: torch.nn.Module) -> None:
    """Results change by float32 rounding alone. On a GPU, another processor or a newer torch, nothing does."""
    suited = platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()
    if not (suited and is_tested("torch")):
        return
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is torch.nn.Linear and child.weight.is_cpu and child.weight.dtype == torch.float32:
                weight, bias = child.weight.detach(), None if child.bias is None else child.bias.detach().clone()
                halved = torch.backends.quantized.engine in ("x86", "fbgemm") and fits_16_bits(weight)
                setattr(parent, name, (HalfLinear if halved else PackedLinear)(weight, bias))


def fits_16_bits(weights: torch.Tensor) -> bool:
    return all(torch.equal(part, part.half().float()) for part in weights.split(1024))
