import json
import re
from contextlib import suppress
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamwalking.protocol.binary import Header
from dreamwalking.protocol.client import CLIENT_MESSAGE, ClientMessage, Press
from dreamwalking.protocol.schema import ROOT, generated_files
from dreamwalking.protocol.server import SERVER_MESSAGE, ServerMessage

SCHEMA = json.loads(generated_files()[ROOT / "protocol/schema.json"])
MANUAL = Path(__file__).parents[2] / "docs/protocol.md"


def allowed_by(node):
    """Return a strategy for the JSON that a part of the schema allows, as a client's author would read it."""
    if "$ref" in node:
        return allowed_by(SCHEMA["$defs"][node["$ref"].rpartition("/")[2]])
    if "anyOf" in node:
        return st.one_of(*map(allowed_by, node["anyOf"]))
    if "const" in node or "enum" in node:
        return st.sampled_from(node.get("enum") or [node["const"]])
    if isinstance(values := node.get("additionalProperties"), dict):  # an empty one is left out
        return st.dictionaries(st.text(max_size=5), allowed_by(values), min_size=1, max_size=2)
    bounds = node.get("minimum"), node.get("maximum")
    return {
        "object": lambda: st.fixed_dictionaries({key: allowed_by(value) for key, value in node["properties"].items()}),
        "array": lambda: st.lists(allowed_by(node["items"]), max_size=2),
        "string": lambda: st.text(min_size=node.get("minLength", 0), max_size=20),
        "integer": lambda: st.integers(*bounds),
        "number": lambda: st.floats(*bounds, allow_nan=False, allow_infinity=False),
        "boolean": st.booleans,
        "null": st.none,
    }[node["type"]]()


FROM_CLIENT, FROM_SERVER = (allowed_by(SCHEMA["properties"][side]) for side in ("client", "server"))
ANY_JSON = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=3)


@pytest.mark.parametrize(("adapter", "messages"), [(CLIENT_MESSAGE, FROM_CLIENT), (SERVER_MESSAGE, FROM_SERVER)])
@given(data=st.data())
def test_whatever_the_schema_allows_is_read_and_written_back_unchanged_as_ascii(adapter, messages, data):
    message = data.draw(messages)
    text = adapter.validate_json(json.dumps({**message, "from_a_later_version": 1}, ensure_ascii=False)).to_text()
    assert text.isascii()
    assert json.loads(text) == message


@given(FROM_CLIENT, ANY_JSON, st.data())
def test_a_message_with_a_spoilt_field_is_refused_or_still_valid(message, junk, data):
    message[data.draw(st.sampled_from(sorted(message)))] = junk
    read = None
    with suppress(ValueError):
        read = CLIENT_MESSAGE.validate_json(json.dumps(message))
    assert read is None or CLIENT_MESSAGE.validate_json(read.to_text()) == read


@given(st.floats(1_399_999, 1_400_001))
def test_a_large_clock_value_loses_no_precision(time_s):
    assert json.loads(Press(step=0, time_s=time_s).to_text())["time_s"] == time_s


def test_the_manual_names_every_message_and_its_examples_are_valid():
    manual = MANUAL.read_text(encoding="utf-8")
    for message in get_args(ClientMessage | ServerMessage | Header):
        assert f"`{message.model_fields['type'].default}`" in manual
    examples = re.findall(r"^(client|server)> (\{.*)$", manual, re.MULTILINE)
    assert examples
    for side, text in examples:
        (CLIENT_MESSAGE if side == "client" else SERVER_MESSAGE).validate_json(text)
