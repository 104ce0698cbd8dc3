"""Shrink a GLB file's textures before trimesh reads it, which decodes any picture and copies it for each node."""

import base64
import io
import json
import struct
from typing import Any

from ...base.errors import InputError
from ...base.pictures import KEPT_PIXELS, TOO_LARGE, UnusablePictureError, read_picture

HEADER = struct.Struct("<4sIII4s")
"""The file's magic, version and length, and then its JSON's length and type."""
ALL_PIXELS = 4 * KEPT_PIXELS


def document_of(glb: bytes) -> dict[str, Any]:
    return json.loads(glb[HEADER.size : HEADER.size + HEADER.unpack_from(glb)[3]])


def with_small_textures(glb: bytes) -> bytes:
    """Return the file with each picture as a small PNG, or without it if it is damaged."""
    magic, version, _, length, kind = HEADER.unpack_from(glb)
    document, rest = document_of(glb), glb[HEADER.size + length :]
    if not (images := document.get("images")):
        return glb
    nodes = document.get("nodes", [])
    parts = sum(len(document["meshes"][node["mesh"]]["primitives"]) for node in nodes if "mesh" in node)
    kept_pixels = min(max(ALL_PIXELS // (len(images) * max(parts, 1)), 1), KEPT_PIXELS)
    document["images"] = [_small(_content(image, document, rest[8:]), kept_pixels) for image in images]
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    return HEADER.pack(magic, version, HEADER.size + len(text) + len(rest), len(text), kind) + text + rest


def _content(entry: dict[str, Any], document: dict[str, Any], binary: bytes) -> bytes:
    """Return the bytes of an image or a buffer. Another file that it names is not opened."""
    if "bufferView" in entry:
        view = document["bufferViews"][entry["bufferView"]]
        start = view.get("byteOffset", 0)
        return _content(document["buffers"][view["buffer"]], document, binary)[start : start + view["byteLength"]]
    return base64.b64decode(entry["uri"].partition("base64,")[2]) if "uri" in entry else binary


def _small(data: bytes, kept_pixels: int) -> dict[str, str]:
    file = io.BytesIO()
    try:
        read_picture(data, kept_pixels).save(file, "PNG", compress_level=1)
    except UnusablePictureError as error:
        if str(error) == TOO_LARGE:
            raise InputError("A texture of the back end's mesh is too large to decode. Lower its resolution.") from None
        return {}
    return {"uri": f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"}
