"""SEW-ResNet-18 (Fang et al. 2021) from a checkpoint, run by SpikingJelly. Import this only in a `JobProcess`."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from spikingjelly.activation_based import functional, layer, neuron
from spikingjelly.activation_based.model.sew_resnet import sew_resnet18
from torch import Tensor

from ...base.errors import InputError
from ...base.networks.device import best_device
from .checkpoint import Checkpoint, read_checkpoint
from .spec import MOST_SEW_STEPS, Sew

USUAL_STEPS = 4
USUAL_TAU = 2.0
JOINS = ("ADD", "AND", "IAND")


@dataclass(frozen=True)
class SewResnet:
    network: Any
    offsets: Tensor
    """(steps, 1, 1, 1, 1), added to the picture at each step. Only the PSN authors' network learns them."""
    reading: str

    def features(self, pixels: Tensor) -> Tensor:
        """Return (n_pictures, 512), averaged over the steps."""
        functional.reset_net(self.network)
        # Laid out as a data loader would give it. Another layout rounds differently, which can tip a spike.
        return self.network((pixels + self.offsets).contiguous()).mean(0)


@cache
def load_sew(target: Sew) -> SewResnet:
    checkpoint = read_checkpoint(target.path)
    steps, steps_text = _steps(target, checkpoint)
    neurons, neurons_text = _neurons(target, checkpoint, steps)
    join, join_text = _join(target, checkpoint)
    network: Any = sew_resnet18(cnf=join, **neurons)
    network.fc = torch.nn.Identity()
    offsets = torch.zeros(steps, 1, 1, 1, 1)
    expected = network.state_dict()
    if checkpoint.by_psn_authors:
        network.maxpool = layer.AvgPool2d(3, 2, 1)
        neurons_text += " and average pooling, as in the PSN authors' code"
        if "pe" in checkpoint.weights:
            expected["pe"] = offsets
    _check_fit(target, checkpoint.weights, expected)
    network.load_state_dict(checkpoint.weights, strict=False)
    functional.set_step_mode(network, "m")
    return SewResnet(
        network.to(best_device()).eval(),
        checkpoint.weights.get("pe", offsets).to(best_device(), torch.float32),
        f"{target.path.name}: {neurons_text}; {steps_text}; {join_text}.",
    )


def _steps(target: Sew, checkpoint: Checkpoint) -> tuple[int, str]:
    mixing = checkpoint.weights.get("sn1.weight")
    if mixing is not None and mixing.ndim == 2:
        if target.steps not in (None, len(mixing)):
            raise InputError(f"The PSN neurons in {target.path} run for T = {len(mixing)} only. Leave T out.")
        return len(mixing), f"T = {len(mixing)}, from the weights"
    if target.steps:
        return target.steps, f"T = {target.steps}, as asked"
    saved = checkpoint.settings.get("T")
    if isinstance(saved, int) and 1 <= saved <= MOST_SEW_STEPS:
        return saved, f"T = {saved}, from the saved arguments"
    return USUAL_STEPS, f"T = {USUAL_STEPS}, assumed"


def _neurons(target: Sew, checkpoint: Checkpoint, steps: int) -> tuple[dict[str, Any], str]:
    if "sn1.weight" in checkpoint.weights:
        if not target.leaky:
            raise InputError(f"{target.path} has PSN neurons, not IF ones. Name it with sew, not sew-if.")
        return {"spiking_neuron": neuron.PSN, "T": steps}, "PSN neurons"
    if checkpoint.by_sew_authors:
        return {"spiking_neuron": neuron.IFNode}, "IF neurons, as in the SEW authors' code"
    if not target.leaky:
        return {"spiking_neuron": neuron.IFNode}, "IF neurons, as asked, with threshold 1 and reset to 0 assumed"
    saved = checkpoint.settings.get("tau")
    if isinstance(saved, int | float) and saved > 1:
        text = f"LIF neurons with tau = {saved:g}, from the saved arguments, and threshold 1 and reset to 0 assumed"
        return {"spiking_neuron": neuron.LIFNode, "tau": float(saved)}, text
    text = f"LIF neurons with tau = {USUAL_TAU:g}, threshold 1 and reset to 0, all assumed"
    return {"spiking_neuron": neuron.LIFNode, "tau": USUAL_TAU}, text


def _join(target: Sew, checkpoint: Checkpoint) -> tuple[str, str]:
    saved = checkpoint.settings.get("connect_f") or checkpoint.settings.get("cnf")
    if saved is None:
        return "ADD", "ADD connections, assumed"
    saved = str(saved).upper()
    if saved not in JOINS:
        raise InputError(f"{target.path} was trained with {saved} connections. Choose one with {', '.join(JOINS)}.")
    return saved, f"{saved} connections, from the saved arguments"


def _check_fit(target: Sew, weights: dict[str, Tensor], expected: dict[str, Tensor]) -> None:
    faults = {
        "lacks": [key for key in expected if key not in weights and not key.endswith("num_batches_tracked")],
        "has an unknown": [key for key in weights if key not in expected],
        "has a misshapen": [key for key in expected if key in weights and weights[key].shape != expected[key].shape],
    }
    found = [f"{fault} {keys[0]} ({len(keys)} in all)" for fault, keys in faults.items() if keys]
    if found:
        raise InputError(
            f"{target.path} is not a SEW-ResNet-18 with LIF, IF or PSN neurons: it {', and '.join(found)}. "
            "Give a checkpoint of SpikingJelly's sew_resnet18."
        )
