"""Where models run. Import this only in a `JobProcess`, since it loads torch."""

import functools
import os

import torch

from ..errors import InputError

VARIABLE = "DREAMWALKING_DEVICE"


def best_device() -> str:
    """Return "cuda" if there is a card that works, and otherwise "cpu"."""
    return "cpu" if why_not_cuda() else "cuda"


@functools.cache
def why_not_cuda() -> str | None:
    """Try the card. torch calls one available even if this build has no kernels for it, or its memory is full."""
    wanted = os.environ.get(VARIABLE, "").strip().lower()
    if wanted not in ("", "auto", "cpu"):
        raise InputError(f"{VARIABLE} is {wanted!r}. Set it to cpu, or remove it to use a GPU where one works.")
    if wanted == "cpu":
        return f"{VARIABLE} is cpu."
    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} was built without CUDA."
    if not torch.cuda.is_available():
        return f"torch {torch.__version__} finds no CUDA GPU."
    try:
        # One of torch's own kernels, one of cuBLAS's and one of cuDNN's. Errors surface when a result is read.
        square = torch.ones(1, 1, 8, 8, device="cuda")
        torch.nn.functional.conv2d(square @ square, square).item()
    except RuntimeError as error:
        return f"torch {torch.__version__} cannot use this GPU: {str(error).splitlines()[0].rstrip('.')}."
    return None
