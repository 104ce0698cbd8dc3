"""What all messages share."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

VERSION = 1
"""Raised when a change would break a client. Clients ignore fields and message types that they do not know."""

MAX_CLIENT_BYTES = 256 * 1024
"""The largest message that a client may send."""

Role = Literal["scene", "operator", "audience"]
Probability = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]


class Message(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )

    def to_text(self) -> str:
        """Return ASCII JSON: Unreal decodes UTF-8 piece by piece, and corrupts a character that a piece splits."""
        return self.model_dump_json(ensure_ascii=True)
