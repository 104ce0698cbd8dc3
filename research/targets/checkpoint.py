"""A user's SEW-ResNet-18 checkpoint, under SpikingJelly's names. Import this only in a `JobProcess`."""

import re
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from ...base.errors import InputError

WRAPPERS = ("model", "state_dict", "model_state_dict", "net")
PREFIXES = re.compile(r"^(module\.|_orig_mod\.)+")
"""What DataParallel and torch.compile add."""
SEW_AUTHORS_NAMES = {
    r"\.conv(\d)\.(module\.)?0\.": r".conv\1.",
    r"\.conv(\d)\.(module\.)?1\.": r".bn\1.",
    r"\.downsample\.0\.(module\.)?(\d)\.": r".downsample.\2.",
}
"""Spike-Element-Wise-ResNet wraps each convolution with its batch norm; older SpikingJelly put `module` between."""


@dataclass(frozen=True)
class Checkpoint:
    weights: dict[str, Tensor]
    """Without the classifier, and with `pe` where the PSN authors' code wrote it."""
    settings: dict[str, Any]
    """The training script's arguments, where they were saved."""
    by_sew_authors: bool
    by_psn_authors: bool


def read_checkpoint(path: Path) -> Checkpoint:
    saved = _load(path)
    saved = saved if isinstance(saved, dict) else {}
    state = next((saved[key] for key in WRAPPERS if isinstance(saved.get(key), dict)), saved)
    if not (state and all(isinstance(value, Tensor) for value in state.values())):
        raise InputError(
            f"{path} holds no state dict, either alone or under {', '.join(WRAPPERS)}. "
            "Save one with torch.save(model.state_dict(), FILE)."
        )
    if not all(value.isfinite().all() for value in state.values()):
        raise InputError(f"{path} has weights that are not finite. Choose a checkpoint from before training diverged.")
    weights = {PREFIXES.sub("", str(key)): value for key, value in state.items()}
    arguments = saved.get("args")
    return Checkpoint(
        dict(_renamed(key, value) for key, value in weights.items() if not key.startswith("fc.")),
        vars(arguments) if isinstance(arguments, Namespace) else arguments if isinstance(arguments, dict) else {},
        by_sew_authors=any(re.search(pattern, key) for pattern in SEW_AUTHORS_NAMES for key in weights),
        by_psn_authors="sn1.fc.weight" in weights,
    )


def _load(path: Path) -> Any:
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        with torch.serialization.safe_globals([Namespace]):
            return torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # damaged files raise many types
        if isinstance(error, UnpicklingError) and (named := re.search(r"GLOBAL (\S+)", str(error))):
            raise InputError(
                f"{path} holds {named[1]}, and loading that could run code. "
                "Save the weights alone, with torch.save(model.state_dict(), FILE)."
            ) from None
        raise InputError(
            f"{path} is damaged, or is neither a PyTorch checkpoint nor a .safetensors file. Copy or download it again."
        ) from None


def _renamed(key: str, value: Tensor) -> tuple[str, Tensor]:
    for theirs, ours in SEW_AUTHORS_NAMES.items():
        key = re.sub(theirs, ours, key)
    if key.endswith(".fc.bias"):  # Parallel-Spiking-Neuron keeps each neuron's weights in a linear layer
        value = value.reshape(-1, 1)
    return key.replace(".fc.", "."), value
