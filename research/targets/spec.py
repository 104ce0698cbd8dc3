"""The names of target spaces. This file imports no torch, so a wrong name is refused at once."""

import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ...base.errors import InputError
from ...base.extras import require

SYNTAX = (
    "dinov2:cls or dinov2:BLOCK (also dinov2-base and dinov2-large), resnet18, spiking:T, "
    "sew:FILE or sew:T:FILE (sew-if for IF neurons)"
)
BLOCKS = {"small": 12, "base": 12, "large": 24}
DEFAULT_STEPS = 16
MOST_STEPS = 1024
MOST_SEW_STEPS = 64
"""A SEW network holds every step of a picture in memory at once."""


@dataclass(frozen=True)
class Target:
    name: str
    """What `parse_target` reads."""
    title: str


@dataclass(frozen=True)
class Dino(Target):
    model: str
    block: int | None
    """The mean patch token after this block, counted from 1. None is the class token."""


@dataclass(frozen=True)
class Resnet(Target):
    steps: int | None
    """How long its spiking conversion runs. None is the original network."""


@dataclass(frozen=True)
class Sew(Target):
    path: Path
    steps: int | None
    """None leaves it to the checkpoint."""
    leaky: bool
    """LIF or IF, where the checkpoint does not show its neurons."""


def parse_target(text: str) -> Target:
    family, _, rest = text.strip().partition(":")
    family = family.lower()
    if match := re.fullmatch(r"dinov2(?:-(small|base|large))?", family):
        return _dino(match[1] or "small", rest.lower() or "cls")
    if family == "resnet18" and not rest:
        return Resnet("resnet18", "ResNet-18", None)
    if family == "spiking":
        steps = _steps(rest or str(DEFAULT_STEPS), MOST_STEPS)
        _need_extra(text)
        return Resnet(f"spiking:{steps}", f"Spiking ResNet-18, T = {steps}", steps)
    if family in ("sew", "sew-if"):
        _need_extra(text)
        return _sew(family, rest)
    raise InputError(f"There is no target named {text!r}. Choose from {SYNTAX}.")


def default_targets() -> list[Target]:
    spiking = ["spiking"] if find_spec("spikingjelly") else []
    return [*map(parse_target, ["dinov2:cls", "dinov2:8", "resnet18", *spiking])]


def _dino(size: str, layer: str) -> Dino:
    family, model = "dinov2" if size == "small" else f"dinov2-{size}", f"facebook/dinov2-{size}"
    if layer == "cls":
        return Dino(f"{family}:cls", f"DINOv2-{size}, CLS", model, None)
    if not (layer.isdecimal() and 1 <= int(layer) <= BLOCKS[size]):
        raise InputError(f"DINOv2-{size} has no block {layer!r}. Give cls, or a block from 1 to {BLOCKS[size]}.")
    return Dino(f"{family}:{int(layer)}", f"DINOv2-{size}, block {int(layer)}", model, int(layer))


def _sew(family: str, rest: str) -> Sew:
    first, colon, file = rest.partition(":")
    steps = _steps(first, MOST_SEW_STEPS) if colon and first.isdecimal() else None  # a drive's letter is no number
    file = file if steps else rest
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {file!r}. Give a SEW-ResNet-18 checkpoint as sew:FILE or sew:T:FILE.")
    name = f"{family}:{steps}:{path}" if steps else f"{family}:{path}"
    title = f"SEW-ResNet-18, {path.name}" + (", IF" if family == "sew-if" else "") + (f", T = {steps}" if steps else "")
    return Sew(name, title, path, steps, leaky=family == "sew")


def _steps(text: str, most: int) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= most):
        raise InputError(f"{text!r} is no number of time steps. Give a whole number from 1 to {most}.")
    return int(text)


def _need_extra(text: str) -> None:
    require("spiking", "spikingjelly", f"The target {text}")
