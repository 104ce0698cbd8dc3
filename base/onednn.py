"""Linear layers on oneDNN, for inference in a `JobProcess`.

They are most of the time that Whisper and DINOv2 take. PyTorch gives them to MKL, which on AMD's processors is less
than half as fast as oneDNN with packed weights. These are the operators that `torch.compile` would use, without its
need for a C++ compiler.
"""

import platform
from typing import Any

import torch

from .versions import is_tested

USUAL_ROWS = 8


class PackedLinear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), USUAL_ROWS)
        self._bias = None if layer.bias is None else layer.bias.detach().clone()

    def forward(self, values: torch.Tensor) -> Any:
        """Map (..., n_inputs) to (..., n_outputs)."""
        return torch.ops.mkldnn._linear_pointwise(values, self._weight, self._bias, "none", [], "")


def pack_linear_layers(model: torch.nn.Module) -> None:
    """Results change by float32 rounding alone. On a GPU, another processor or a newer torch, nothing does."""
    suited = platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()
    if not (suited and is_tested("torch")):
        return
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is torch.nn.Linear and child.weight.is_cpu and child.weight.dtype == torch.float32:
                setattr(parent, name, PackedLinear(child))
