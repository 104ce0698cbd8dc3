import json

import numpy as np
import pytest

from dreamwalking.protocol.binary import HEADER, cloud_frame, read_frame, solid_frame
from dreamwalking.protocol.client import CLIENT_MESSAGE
from dreamwalking.protocol.server import SERVER_MESSAGE
from dreamwalking.tests.protocol.fixtures.messages import BINARY, CLIENT, DAMAGED, SERVER


def rows(name):
    return {key: np.reshape(values, (-1, 3)) for key, values in BINARY[name]["arrays"].items()}


def test_the_server_writes_the_shared_cloud_and_solid():
    cloud, solid = rows("cloud"), rows("solid")
    header = HEADER.validate_python(BINARY["cloud"]["header"])
    frame = cloud_frame(header, cloud["positions"] / 32767, cloud["normals"] / 127, cloud["colours"])
    assert frame.to_bytes().hex() == BINARY["cloud"]["hex"]
    assert solid_frame(3, "dog-1", *solid.values()).to_bytes().hex() == BINARY["solid"]["hex"]


@pytest.mark.parametrize("name", BINARY)
def test_the_shared_binary_messages_are_read(name):
    frame = read_frame(bytes.fromhex(BINARY[name]["hex"]))
    assert json.loads(frame.header.to_text()) == BINARY[name]["header"]
    assert frame.to_bytes().hex() == BINARY[name]["hex"]


@pytest.mark.parametrize("name", DAMAGED)
def test_the_shared_damaged_messages_are_refused(name):
    with pytest.raises(ValueError):
        read_frame(bytes.fromhex(DAMAGED[name]))


@pytest.mark.parametrize(("adapter", "messages"), [(SERVER_MESSAGE, SERVER), (CLIENT_MESSAGE, CLIENT)])
def test_no_field_of_the_shared_text_messages_has_changed(adapter, messages):
    for message in messages.values():
        written = json.loads(adapter.validate_json(json.dumps(message)).to_text())
        assert as_far_as(message, written) == message


def as_far_as(frozen, written):
    """Leave out the fields that were added since, which a client ignores."""
    return {key: as_far_as(frozen[key], written[key]) for key in frozen} if isinstance(frozen, dict) else written
