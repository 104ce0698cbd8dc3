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

    `inputs` is (n_rows, n_features + 1) and `targets` (n_rows, width). The inputs are whitened first. That leaves the
    minimum and the rank as they are, and lets a few steps of gradient descent get there. The adapter starts in the
    directions that most need correcting, so there may be any number of features beyond its rank.
    """
    basis, scales = np.linalg.qr(inputs)
    size, width = frozen.weights.shape
    layer = _layer(size, width, settings.rank)
    down, up = (layer.get_parameter(f"lora_{name}.default.weight") for name in "AB")
    whitened, wanted = torch.eye(size, dtype=torch.float64), torch.from_numpy(basis.T @ targets)
    directions, sizes, _ = np.linalg.svd(basis.T @ targets - scales @ frozen.weights, full_matrices=False)
    with torch.no_grad():
        layer.weight.copy_(torch.from_numpy(scales @ frozen.weights).T)
        turn = torch.empty(settings.rank, min(settings.rank, len(sizes)), dtype=torch.float64)
        torch.nn.init.orthogonal_(turn, generator=torch.Generator().manual_seed(settings.seed))
        down.copy_(turn @ torch.from_numpy(directions[:, : settings.rank].T))
        up.zero_()
    with torch.enable_grad(), _one_thread():
        # The curvature along `down` grows with the square of the correction.
        rates = (LEARNING_RATE / (1 + 4 * float(sizes[0]) ** 2), LEARNING_RATE)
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
