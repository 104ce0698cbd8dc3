"""ResNet-18 with a place for any neuron where it has a ReLU. Import this only in a `JobProcess`.

timm is not used to run it, because it brings torchvision, which transformers would then load in every live session.
"""

from collections.abc import Callable
from functools import cache, partial

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_weights

from ...base.errors import InputError
from ...base.networks.device import best_device
from ...base.networks.hub import cached_first

MODEL = "timm/resnet18.a1_in1k"
BLOCKS = [f"layer{stage}.{block}" for stage in (1, 2, 3, 4) for block in (0, 1)]
BATCH_NORM_EPSILON = 1e-5

Neurons = Callable[[str, Tensor], Tensor]
"""Takes the name of a convolution and the current that it feeds to its neurons, and returns their output."""


class Resnet18:
    """`weights` has timm's names, with each convolution as (n_out, n_in, side, side)."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        self.weights = weights
        self.device = weights["fc.weight"].device
        names = [key.removesuffix(".weight") for key, value in weights.items() if value.ndim == 4]
        self._folded = {name: self._fold(name) for name in names}

    def features(self, pixels: Tensor) -> Tensor:
        """Return the original network's (n_pictures, 512)."""
        return self.body(self.stem(pixels), lambda _, current: current.relu())

    def stem(self, pixels: Tensor) -> Tensor:
        """From `pixels` (n, 3, 224, 224), return the current into the first neurons, (n, 64, 56, 56).

        Pooling commutes with a ReLU, so it comes first. After spiking neurons it would give the union of their spikes,
        which is more than their highest rate.
        """
        return functional.max_pool2d(self._convolve("conv1", pixels, 2), 3, 2, 1)

    def body(self, current: Tensor, neurons: Neurons) -> Tensor:
        """From the stem's `current`, return the last neurons' output, averaged over the picture: (n, 512)."""
        x = neurons("conv1", current)
        for block in BLOCKS:
            halves = f"{block}.downsample.0" in self._folded
            shortcut = self._convolve(f"{block}.downsample.0", x, 2) if halves else x
            x = neurons(f"{block}.conv1", self._convolve(f"{block}.conv1", x, 2 if halves else 1))
            x = neurons(f"{block}.conv2", self._convolve(f"{block}.conv2", x, 1) + shortcut)
        return x.mean((2, 3))

    def classes(self, features: Tensor) -> Tensor:
        """Return the ImageNet class (n,) of `features` (n, 512)."""
        return functional.linear(features, self.weights["fc.weight"], self.weights["fc.bias"]).argmax(1)

    def _convolve(self, name: str, x: Tensor, stride: int) -> Tensor:
        weight, bias = self._folded[name]
        return functional.conv2d(x, weight, bias, stride, weight.shape[-1] // 2)

    def _fold(self, name: str) -> tuple[Tensor, Tensor]:
        """Return the weight and bias of a convolution joined with its batch norm."""
        norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
        mean, variance, gain, shift = (
            self.weights[f"{norm}.{part}"] for part in ("running_mean", "running_var", "weight", "bias")
        )
        weight, bias = fuse_conv_bn_weights(
            self.weights[f"{name}.weight"], None, mean, variance, BATCH_NORM_EPSILON, gain, shift
        )
        return weight.detach().contiguous(memory_format=torch.channels_last), bias.detach()


@cache
def load_resnet() -> Resnet18:
    try:
        path = cached_first(partial(hf_hub_download, MODEL, "model.safetensors"))
    except OSError as error:
        raise InputError(
            f"Cannot load the encoder {MODEL}: {str(error).splitlines()[0]} Connect to the internet once so that it "
            "can be downloaded."
        ) from error
    return Resnet18(load_file(path, best_device()))
