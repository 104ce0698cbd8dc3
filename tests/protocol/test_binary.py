import json
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamwalking.protocol.binary import Audio, Cloud, Frame, Group, Picture, cloud_frame, read_frame, solid_frame

SEEDS = st.integers(0, 2**32 - 1)
KEYS = st.text(max_size=9)


@st.composite
def frames(draw):
    payload = draw(st.binary(max_size=40)) * 2
    picture = Picture(trial=None, slot=0, key=draw(KEYS), format="png", size=len(payload))
    audio = Audio(trial=0, rate_hz=16000, samples=len(payload) // 2, first=True, last=draw(st.booleans()))
    return Frame(draw(st.sampled_from([picture, audio])), payload)


def take_apart(message):
    """Read a message by the manual's words, without the package."""
    magic, length = struct.unpack("<4sI", message[:8])
    assert magic == b"DWLK"
    assert length % 4 == 0
    return json.loads(message[8 : 8 + length].decode("ascii")), message[8 + length :]


@given(frames())
def test_a_frame_is_read_back_unchanged(frame):
    assert read_frame(frame.to_bytes()) == frame


@given(frames(), st.data())
def test_a_frame_that_is_cut_anywhere_or_too_long_is_refused(frame, data):
    message = frame.to_bytes()
    for spoilt in (message[: data.draw(st.integers(0, len(message) - 1))], message + b"\0"):
        with pytest.raises(ValueError):
            read_frame(spoilt)


@given(frames(), st.integers(0, 255), st.data())
def test_a_frame_with_a_changed_byte_is_refused_or_has_its_whole_payload(frame, byte, data):
    message = bytearray(frame.to_bytes())
    message[data.draw(st.integers(0, len(message) - 1))] = byte
    try:
        read = read_frame(bytes(message))
    except ValueError:
        return
    assert len(read.payload) == len(frame.payload)


@given(SEEDS, st.lists(st.integers(0, 20), max_size=4), KEYS)
def test_a_cloud_has_the_documented_layout_and_clips_in_place_of_wrapping(seed, counts, key):
    rng, n = np.random.default_rng(seed), sum(counts)
    positions, normals = rng.uniform(-1.2, 1.2, (2, n, 3))
    colours = rng.integers(0, 256, (n, 3))
    groups = [Group(particles=count, probability=0.1, picture=key) for count in counts]
    frame = cloud_frame(Cloud(trial=3, confidence=0.5, coherence=0.4, groups=groups), positions, normals, colours)

    header, payload = take_apart(frame.to_bytes())
    assert [group["particles"] for group in header["groups"]] == counts
    values = np.reshape(struct.unpack(f"<{3 * n}h{3 * n}b{3 * n}B", payload), (3, n, 3))
    np.testing.assert_allclose(values[0] / 32767, positions.clip(-1, 1), atol=0.5 / 32767)
    np.testing.assert_allclose(values[1] / 127, normals.clip(-1, 1), atol=0.5 / 127)
    np.testing.assert_array_equal(values[2], colours)


@given(SEEDS, st.integers(3, 20), st.integers(1, 20), KEYS)
def test_a_solid_has_the_documented_layout(seed, n_vertices, n_triangles, key):
    rng = np.random.default_rng(seed)
    positions, normals = rng.uniform(-1, 1, (2, n_vertices, 3)).astype(np.float32)
    arrays = positions, normals, rng.integers(0, n_vertices, (n_triangles, 3)), rng.integers(0, 256, (n_vertices, 3))

    header, payload = take_apart(solid_frame(3, key, *arrays).to_bytes())
    assert header == {"type": "solid", "trial": 3, "picture": key, "vertices": n_vertices, "triangles": n_triangles}
    values = struct.unpack(f"<{6 * n_vertices}f{3 * n_triangles}I{3 * n_vertices}B", payload)
    np.testing.assert_array_equal(values, np.concatenate(arrays).ravel())
