"""The packages that serve one rare path are extras, and are installed only when asked for."""

from importlib.util import find_spec

from .errors import InputError


def how_to_install(extra: str) -> str:
    return f'In the DreamWalking folder, run `pip install ".[{extra}]"`, with `uv` before it if you use uv'


def require(extra: str, module: str, purpose: str) -> None:
    """Raise InputError unless `module` is installed. `purpose` opens the message, and says what needs it."""
    if not find_spec(module):
        raise InputError(f"{purpose} needs the {extra} extra, which is not installed. {how_to_install(extra)}.")
