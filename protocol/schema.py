"""The JSON Schema of every message, from which the TypeScript types derive.

`python -m dreamwalking.protocol.schema` rewrites schema.json.
"""

import json
from pathlib import Path
from typing import Literal

from pydantic.json_schema import GenerateJsonSchema

from .binary import Header
from .client import ClientMessage
from .message import VERSION, Message
from .server import ServerMessage

SCHEMA_FILE = Path(__file__).with_name("schema.json")


class Protocol(Message):
    """Every message of the DreamWalking protocol, by who sends it and how."""

    version: Literal[VERSION]  # pyright: ignore[reportInvalidTypeForm]
    client: ClientMessage
    server: ServerMessage
    binary: Header


class _WithoutFieldTitles(GenerateJsonSchema):
    """A title on a field would become a TypeScript alias of its own."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def schema_text() -> str:
    schema = Protocol.model_json_schema(mode="serialization", schema_generator=_WithoutFieldTitles)
    return json.dumps(schema, indent=1) + "\n"


if __name__ == "__main__":
    SCHEMA_FILE.write_text(schema_text(), encoding="ascii", newline="\n")
