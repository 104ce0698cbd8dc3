"""Trees of plain values and arrays on disk: one .npz with a JSON header, and no pickle."""

import hashlib
import json
import zipfile
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from .errors import InputError
from .files import atomic_write
from .formats import FORMAT, refuse_newer


def save(path: Path, kind: str, tree: Any) -> None:
    header, arrays = _flatten({"format": FORMAT, "kind": kind, "content": tree})
    with atomic_write(path) as file:
        np.savez(file, *arrays, header=np.frombuffer(header, np.uint8))


def load(path: Path, kind: str, upgrade: Callable[[Any], Any] = lambda header: header) -> dict[str, Any]:
    """Return what `save` was given, with dataclasses as dicts and sequences as tuples."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            refuse_newer(header["format"], path)
            header = upgrade(header)
            if header["kind"] != kind:
                raise ValueError(f"it holds {header['kind']}")
            return _restore(header["content"], arrays)
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} cannot be read as {kind} ({error}). Restore it from a backup, or calibrate again."
        ) from error


def digest(tree: Any) -> str:
    header, arrays = _flatten(tree)
    content = hashlib.sha256(header)
    for array in arrays:
        content.update(array.tobytes())
    return content.hexdigest()[:16]


def _flatten(tree: Any) -> tuple[bytes, list[np.ndarray]]:
    arrays = []

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {"array": f"arr_{len(arrays) - 1}"}
        return {field.name: getattr(value, field.name) for field in fields(value)}

    return json.dumps(tree, default=encode).encode(), arrays


def _restore(node: Any, arrays: Any) -> Any:
    if isinstance(node, list):
        return tuple(_restore(item, arrays) for item in node)
    if isinstance(node, dict):
        return arrays[node["array"]] if "array" in node else {k: _restore(v, arrays) for k, v in node.items()}
    return node
