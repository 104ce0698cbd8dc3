"""Jobs for a `JobProcess`: torch is imported only once one of them runs.

Each takes `pictures.crop` results and returns arrays with a row for each. Spiking networks see one picture at a time,
because rounding differs with the size of a batch and can tip a spike.
"""

from collections.abc import Sequence

import numpy as np

from ...retrieval.encoder import load_dinov2, mean_patch, pixels_of
from .spec import Sew


def dino_features(name: str, blocks: Sequence[int | None], crops: np.ndarray) -> list[np.ndarray]:
    """Return (n_pictures, width) for each of `blocks`, in which None is the class token."""
    import torch

    model = load_dinov2(name)
    with torch.inference_mode():
        output = model(pixels_of(crops, model.device).to(model.dtype), output_hidden_states=True)
        found = [output.pooler_output.float() if block is None else mean_patch(output, block) for block in blocks]
        return [features.cpu().numpy() for features in found]


def resnet_features(steps: Sequence[int], crops: np.ndarray) -> list[np.ndarray]:
    """Return features (n_pictures, 512) and ImageNet classes (n_pictures,): the original's, then those of each T."""
    import torch

    from .resnet import load_resnet

    original = load_resnet()
    with torch.inference_mode():
        pixels = pixels_of(crops, original.device)
        found = [original.features(pixels)]
        if steps:
            from .conversion import SpikingResnet18

            spiking = SpikingResnet18(original)
            found += map(torch.cat, zip(*(spiking.features(one, steps) for one in pixels.split(1)), strict=True))
        return [result.cpu().numpy() for features in found for result in (features, original.classes(features))]


def sew_reading(target: Sew) -> str:
    from .sew import load_sew

    return load_sew(target).reading


def sew_features(target: Sew, crops: np.ndarray) -> list[np.ndarray]:
    """Return features (n_pictures, 512), alone in a list."""
    import torch

    from .sew import load_sew

    network = load_sew(target)
    with torch.inference_mode():
        return [torch.cat([*map(network.features, pixels_of(crops, network.offsets.device).split(1))]).cpu().numpy()]
