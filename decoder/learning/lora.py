"""Train a peft LoRA adapter over the frozen ridge map. It imports torch, so it belongs in a job process."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import Linear

from ..chain import Ridge
from ..settings import AdaptationSettings

STEPS = 12
LEARNING_RATE = 0.7


def train_adapter(
    frozen: Ridge, inputs: NDArray[np.floating], targets: NDArray[np.floating], settings: AdaptationSettings
) -> Ridge:
    """Return `frozen` with the adapter that minimises |inputs @ (weights + down @ up) - targets|².

    The inputs are whitened first. That leaves the minimum and the rank as they are, and lets a few steps of gradient
    descent get there, on as many rows as there are features.
    """
    basis, scales = np.linalg.qr(inputs)
    size, width = frozen.weights.shape
    layer = _layer(size, width, settings.rank)
    down, up = (layer.get_parameter(f"lora_{name}.default.weight") for name in "AB")
    with torch.no_grad():
        layer.weight.copy_(torch.from_numpy(scales @ frozen.weights).T)
        torch.nn.init.orthogonal_(down, generator=torch.Generator().manual_seed(settings.seed))
        up.zero_()
    whitened, wanted = torch.eye(size, dtype=torch.float64), torch.from_numpy(basis.T @ targets)
    with torch.enable_grad(), _one_thread():
        # The curvature along `down` grows with the square of the correction.
        correction = torch.linalg.matrix_norm(wanted - layer(whitened), 2).item()
        rates = (LEARNING_RATE / (1 + 4 * correction**2), LEARNING_RATE)
        for _ in range(STEPS):
            slopes = torch.autograd.grad(0.5 * (layer(whitened) - wanted).square().sum(), (down, up))
            for weight, slope, rate in zip((down, up), slopes, rates, strict=True):
                weight.data -= rate * slope
    return Ridge(frozen.weights, np.linalg.solve(scales, down.detach().numpy().T), up.detach().numpy().T.copy())


@contextmanager
def _one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@cache
def _layer(size: int, width: int, rank: int) -> Linear:
    network = torch.nn.ModuleDict({"ridge": torch.nn.Linear(size, width, bias=False, dtype=torch.float64)})
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=["ridge"]), network)
    layer = network["ridge"]
    assert isinstance(layer, Linear)
    return layer
