"""How nearly a photo shows one clear, whole object, since it may become a mesh. Only a job process imports this."""

import math

import torch

ROUNDS = 3
SMALL_SHARE = 0.15
"""An object that covers less of the picture than this has too little detail."""


def clarity_of(tokens: torch.Tensor) -> torch.Tensor:
    """Take DINOv2's last tokens (n_pictures, 1 + n_patches, width), and return (n_pictures,), from 0 to 1.

    The patches are split in two by k-means, starting from the middle against the frame. The score is high if the two
    sides differ much, and the object is one compact piece, large enough, and clear of the frame.
    """
    steps = torch.linspace(-1, 1, math.isqrt(tokens.shape[1] - 1), device=tokens.device)
    places = torch.cartesian_prod(steps, steps)
    frame = (places.abs().amax(1) == 1).float()
    patches = torch.nn.functional.normalize(tokens[:, 1:], dim=2)
    inside = torch.exp(-2 * places.square().sum(1)).expand(len(tokens), -1)
    outside = frame.expand_as(inside)
    apart = inside.new_zeros(len(tokens))
    for _ in range(ROUNDS):
        thing, ground = (_mean(patches, weights)[:, None] for weights in (inside, outside))
        inside = (((patches - (thing + ground) / 2) * (thing - ground)).sum(2) > 0).float()
        outside, apart = 1 - inside, (thing - ground).norm(dim=2)[:, 0]
    share = inside.mean(1)
    whole = (1 - 3 * (inside @ frame) / frame.sum()).clamp(min=0)
    offsets = places - _mean(places.expand(len(tokens), -1, -1), inside)[:, None]
    down, across = offsets.unbind(2)
    a, b, c = _mean(torch.stack([down * down, down * across, across * across], 2), inside).unbind(1)
    # The share of the picture that a filled ellipse of the same spread would cover. Scattered pieces fall short of it.
    ellipse = math.pi * (a * c - b * b).clamp(min=1e-6).sqrt() * (1 - 1 / len(steps)) ** 2
    compact = (share / ellipse).clamp(max=1)
    return apart.clamp(max=1) * whole * compact * (share / SMALL_SHARE).clamp(max=1)


def _mean(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return torch.einsum("bp,bpw->bw", weights, values) / weights.sum(1, keepdim=True).clamp(min=1e-6)
