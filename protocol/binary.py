"""Binary messages. Each describes itself, because Unreal does not keep the order between text and binary.

The layout is `DWLK`, a uint32 header length, the header as ASCII JSON padded with spaces to a multiple of four
bytes, and the payload. Numbers are little-endian. Shapes lie within [-1, 1], right-handed, Y up, front towards +Z.
"""

import struct
from dataclasses import dataclass
from typing import Annotated, Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, TypeAdapter

from .message import Count, Message, Probability

MAGIC = b"DWLK"
_PREFIX = struct.Struct("<4sI")


class Group(Message):
    """The particles of one hypothesis, in random order, so that any prefix is an even sample."""

    particles: Count
    probability: Probability
    picture: str


class Cloud(Message):
    """Payload, for all groups in turn: positions int16 x 3 (32767 is 1), then normals int8 x 3, then sRGB uint8 x 3.

    A later cloud for the same trial has a better shape: morph to it.
    """

    type: Literal["cloud"] = "cloud"
    trial: Count
    confidence: Probability
    coherence: Probability
    groups: tuple[Group, ...]

    def payload_bytes(self) -> int:
        return 12 * sum(group.particles for group in self.groups)


class Solid(Message):
    """Payload: positions float32 x 3, normals float32 x 3, triangles uint32 x 3 (anticlockwise), sRGB uint8 x 3."""

    type: Literal["solid"] = "solid"
    trial: Count
    picture: str
    vertices: Count
    triangles: Count

    def payload_bytes(self) -> int:
        return 27 * self.vertices + 12 * self.triangles


class Texture(Message):
    """Finer colours for the solid with the same trial, picture and number of vertices. A client may ignore it.

    Payload: each vertex's place in the image as uint16 x 2 (across, then down; 65535 is the far edge), then a JPEG.
    """

    type: Literal["texture"] = "texture"
    trial: Count
    picture: str
    vertices: Count
    size: Count

    def payload_bytes(self) -> int:
        return 4 * self.vertices + self.size


class Picture(Message):
    """Payload: an image file. Keep the latest picture of each slot; the state names them by key."""

    type: Literal["picture"] = "picture"
    trial: Count | None
    slot: Count
    key: str
    format: Literal["png", "jpeg"]
    size: Count

    def payload_bytes(self) -> int:
        return self.size


class Audio(Message):
    """From the scene, while B is held. Payload: mono int16 samples."""

    type: Literal["audio"] = "audio"
    trial: Count
    rate_hz: Annotated[int, Field(ge=8000, le=192000)]
    samples: Count
    first: bool
    """True for the first piece of an utterance."""
    last: bool
    """True for the piece, which may be empty, that is sent when the button is released."""

    def payload_bytes(self) -> int:
        return 2 * self.samples


Header = Cloud | Solid | Texture | Picture | Audio
HEADER: TypeAdapter[Header] = TypeAdapter(Annotated[Header, Field(discriminator="type")])
H_co = TypeVar("H_co", bound=Header, covariant=True)


@dataclass(frozen=True)
class Frame(Generic[H_co]):
    """One binary message."""

    header: H_co
    payload: bytes

    def __post_init__(self) -> None:
        if len(self.payload) != self.header.payload_bytes():
            raise ValueError(f"The header promises {self.header.payload_bytes()} bytes, and {len(self.payload)} came.")

    def to_bytes(self) -> bytes:
        header = self.header.to_text().encode("ascii")
        header += b" " * (-len(header) % 4)
        return _PREFIX.pack(MAGIC, len(header)) + header + self.payload


def read_frame(message: bytes) -> Frame[Header]:
    """Return the frame in `message`, or raise ValueError."""
    if len(message) < _PREFIX.size or not message.startswith(MAGIC):
        raise ValueError("A binary message starts with DWLK and the length of its header.")
    end = _PREFIX.size + _PREFIX.unpack_from(message)[1]
    return Frame(HEADER.validate_json(message[_PREFIX.size : end]), message[end:])


def cloud_frame(header: Cloud, positions: NDArray, normals: NDArray, colours: NDArray) -> Frame[Cloud]:
    """Pack particles; each array has shape (n_particles, 3)."""
    arrays = (_fixed_point(positions, "<i2"), _fixed_point(normals, "i1"), colours.astype("u1"))
    return Frame(header, b"".join(array.tobytes() for array in arrays))


def solid_frame(
    trial: int, picture: str, positions: NDArray, normals: NDArray, triangles: NDArray, colours: NDArray
) -> Frame[Solid]:
    """Pack a mesh; `triangles` has shape (n_triangles, 3) and the others (n_vertices, 3)."""
    header = Solid(trial=trial, picture=picture, vertices=len(positions), triangles=len(triangles))
    arrays = (positions.astype("<f4"), normals.astype("<f4"), triangles.astype("<u4"), colours.astype("u1"))
    return Frame(header, b"".join(array.tobytes() for array in arrays))


def texture_frame(trial: int, picture: str, uvs: NDArray, jpeg: bytes) -> Frame[Texture]:
    """Pack a texture; `uvs` has shape (n_vertices, 2), from 0 to 1."""
    header = Texture(trial=trial, picture=picture, vertices=len(uvs), size=len(jpeg))
    return Frame(header, _fixed_point(uvs, "<u2").tobytes() + jpeg)


def _fixed_point(values: NDArray, dtype: str) -> NDArray:
    return np.rint(np.clip(values, -1, 1) * np.iinfo(dtype).max).astype(dtype)
