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


class _OneDnnLinear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), USUAL_ROWS)
        self._bias = _bias_of(layer)

    def forward(self, values: torch.Tensor) -> Any:
        """Map (..., n_inputs) to (..., n_outputs)."""
        return torch.ops.mkldnn._linear_pointwise(values, self._weight, self._bias, "none", [], "")


class _HalfLinear(torch.nn.Module):
    """On FBGEMM, which keeps the weights in 16 bits and still reckons in 32. Whisper's lose nothing by it."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._packed = torch.ops.quantized.linear_prepack_fp16(layer.weight.detach(), _bias_of(layer))

    def forward(self, values: torch.Tensor) -> Any:
        """Map (..., n_inputs) to (..., n_outputs)."""
        return torch.ops.quantized.linear_dynamic_fp16(values, self._packed)


def pack_linear_layers(model: torch.nn.Module) -> None:
    """Results change by float32 rounding alone. On a GPU, another processor or a newer torch, nothing does."""
    suited = platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()
    if not (suited and is_tested("torch")):
        return
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is torch.nn.Linear and child.weight.is_cpu and child.weight.dtype == torch.float32:
                halved = torch.backends.quantized.engine in ("x86", "fbgemm") and fits_16_bits(child.weight)
                setattr(parent, name, _HalfLinear(child) if halved else _OneDnnLinear(child))


def fits_16_bits(weights: torch.Tensor) -> bool:
    """Say whether float32 (n_rows, n_columns) would lose nothing as float16."""
    return all(torch.equal(part, part.half().float()) for part in weights.detach().split(1024))


def _bias_of(layer: torch.nn.Linear) -> torch.Tensor | None:
    """A copy, since the layer's own may hold a whole mapped file in memory."""
    return None if layer.bias is None else layer.bias.detach().clone()
