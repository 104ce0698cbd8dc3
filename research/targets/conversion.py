"""ResNet-18 as a rate-coded spiking network, with its weights unchanged. Import this only in a `JobProcess`.

Each ReLU becomes an integrate-and-fire neuron, whose spikes are worth its channel's threshold. The picture is a
constant current into the first neurons, and all layers step together.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import torch
from spikingjelly.activation_based.neuron import IFNode
from torch import Tensor

from .resnet import BLOCKS, Resnet18

DEVIATIONS = 5.0
"""How far above its mean a channel's current makes it fire at every step. Less clips; more makes the rates coarser."""
LOWEST_SHARE = 0.2
"""Of the layer's mean threshold. Channels that are nearly always silent would otherwise get one at or below zero."""
STEPS_AT_ONCE = 4
"""The same for every T, so that rounding, which can tip a spike, is too."""


class SignedIFNode(IFNode):
    """Resets by subtraction, and takes a spike back with a negative one when its potential falls below zero.

    Its input is itself spikes, so excitation can come before the inhibition that cancels it. A plain neuron keeps those
    early spikes, and the surplus grows with each layer.
    """

    def __init__(self) -> None:
        super().__init__(v_threshold=1.0, v_reset=None)
        self.register_memory("sent", 0.0)
        self.v = 0.5  # so that the count of spikes is rounded, not floored
        self.eval()

    def single_step_forward(self, x: Tensor, *_: object, **__: object) -> Tensor:
        """Turn a current, in thresholds, into spikes of -1, 0 or 1 of the same shape."""
        spikes = super().single_step_forward(x)
        taken_back = ((self.v < 0) & (self.sent > 0)).float()
        self.v = self.v + taken_back
        spikes = spikes - taken_back
        self.sent = self.sent + spikes
        return spikes


class SpikingResnet18:
    def __init__(self, original: Resnet18) -> None:
        self._original = original
        self.thresholds = {name: _threshold(*moments) for name, moments in _currents(original.weights).items()}

    def features(self, pixels: Tensor, steps: Sequence[int]) -> list[Tensor]:
        """Return (1, 512) for each of `steps`: one picture's features averaged over that many, from a single run."""
        nodes: dict[str, SignedIFNode] = defaultdict(SignedIFNode)

        def fire(name: str, currents: Tensor) -> Tensor:
            threshold = self.thresholds[name]
            return torch.cat([nodes[name](current) for current in (currents / threshold).split(1)]) * threshold

        current = self._original.stem(pixels).expand(STEPS_AT_ONCE, -1, -1, -1)
        rounds = math.ceil(max(steps) / STEPS_AT_ONCE)
        totals = torch.cat([self._original.body(current, fire) for _ in range(rounds)]).cumsum(0)
        return [totals[count - 1 : count] / count for count in steps]


def _currents(weights: dict[str, Tensor]) -> dict[str, tuple[Tensor, Tensor]]:
    """Return the mean and variance of each channel's current on ImageNet, as its batch norms fix them.

    A block's two paths are taken to be normal and independent.
    """

    def after(norm: str) -> tuple[Tensor, Tensor]:
        return weights[f"{norm}.bias"], weights[f"{norm}.weight"] ** 2

    mean, variance = after("bn1")
    found = {"conv1": (mean + variance.sqrt(), variance)}  # the highest of nine neighbours is about one deviation up
    last = found["conv1"]
    for block in BLOCKS:
        halves = f"{block}.downsample.1.bias" in weights
        shortcut = after(f"{block}.downsample.1") if halves else _rectified(*last)
        mean, variance = after(f"{block}.bn2")
        found[f"{block}.conv1"] = after(f"{block}.bn1")
        found[f"{block}.conv2"] = last = (mean + shortcut[0], variance + shortcut[1])
    return found


def _rectified(mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
    """Return the mean and variance of a normal variable after a ReLU."""
    deviation = variance.sqrt().clamp_min(1e-6)
    z = mean / deviation
    share, density = torch.special.ndtr(z), torch.exp(-(z**2) / 2) / math.sqrt(math.tau)
    first = mean * share + deviation * density
    return first, ((mean**2 + variance) * share + mean * deviation * density - first**2).clamp_min(0)


def _threshold(mean: Tensor, variance: Tensor) -> Tensor:
    highest = (mean + DEVIATIONS * variance.sqrt()).clamp_min(0)
    return highest.clamp_min(LOWEST_SHARE * highest.mean())[:, None, None]
