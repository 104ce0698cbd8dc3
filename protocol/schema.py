"""What the clients are built from: the JSON Schema of every message, and the captions in every language.

`python -m dreamwalking.protocol.schema` rewrites the files.
"""

import json
from pathlib import Path
from typing import Literal

from pydantic.json_schema import GenerateJsonSchema

from .binary import Header
from .client import ClientMessage
from .message import VERSION, Message
from .server import ServerMessage
from .wording import TABLES

ROOT = Path(__file__).parents[1]
CPP_CAPTIONS = """// Written from protocol/languages by `python -m dreamwalking.protocol.schema`. Do not edit.
#pragma once

namespace dw {{

enum class Word {{
{words}}};

inline constexpr const char* kWordKeys[] = {{
{keys}}};

struct Wording {{
    const char* language;
    const char* captions[{count}];  // by Word
}};

// English comes first.
inline constexpr Wording kWordings[] = {{
{tables}}};

}}  // namespace dw
"""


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


def generated_files() -> dict[Path, str]:
    """Return what each generated file should hold."""
    schema = Protocol.model_json_schema(mode="serialization", schema_generator=_WithoutFieldTitles)
    captions = {language: TABLES["en"]["captions"] | TABLES[language]["captions"] for language in ("en", *TABLES)}
    return {
        ROOT / "protocol/schema.json": json.dumps(schema, indent=1) + "\n",
        ROOT / "web/src/captions.generated.json": json.dumps(captions, indent=2, ensure_ascii=False) + "\n",
        ROOT / "unreal_bridge/Source/DreamWalking/Private/Core/dw_wording.h": _cpp(captions),
    }


def _cpp(captions: dict[str, dict[str, str]]) -> str:
    tables = ""
    for language, table in captions.items():
        rows = "".join(f"        {json.dumps(table[key], ensure_ascii=False)},\n" for key in captions["en"])
        tables += f'    {{"{language}", {{\n{rows}    }}}},\n'
    words = "".join(f"    {key[0].upper()}{key[1:]},\n" for key in captions["en"])
    keys = "".join(f'    "{key}",\n' for key in captions["en"])
    return CPP_CAPTIONS.format(words=words, keys=keys, count=len(captions["en"]), tables=tables)


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
