"""What a lab and a cluster worker say to each other, as JSON over HTTP, and the token that the lab shows."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from ..base.errors import InputError
from ..base.files import home

VERSION = 1
MOST_HITS = 100
TOKEN = re.compile(r"[\w-]{16,}", re.ASCII)
KEY = re.compile(r"[0-9a-f]{16}")
Key = Annotated[str, Field(pattern=f"^{KEY.pattern}$")]


class WorkerMessage(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, ser_json_bytes="base64", val_json_bytes="base64")


class About(WorkerMessage):
    """The answer to GET /about."""

    version: int = VERSION
    catalogue: str
    paints: bool


class SearchRequest(WorkerMessage):
    """POST /search."""

    vector: list[float]
    k: Annotated[int, Field(ge=1, le=MOST_HITS)]
    concept: str | None = None
    blocked: list[Key] = []
    prefer_clear: bool = False
    with_pictures: bool = False


class Photo(WorkerMessage):
    key: Key
    concept: str
    score: float
    vector: list[float] | None = None
    picture: bytes | None = None


class Found(WorkerMessage):
    photos: list[Photo]


class Paint(WorkerMessage):
    """POST /truth. The answer is a `Painted`, or null where the picture was blank or filtered."""

    word: Annotated[str, Field(min_length=1, max_length=200)]


class Painted(WorkerMessage):
    picture: bytes
    cls: list[float]
    middle: list[float]


class MeshRequest(WorkerMessage):
    """POST /mesh. The answer is what `Mesh.to_bytes` writes. Hanging up drops the job."""

    recipe: str
    """The lab's `MeshSettings.recipe`, which must be the worker's too."""
    cutout: bytes


def default_token_file() -> Path:
    return home() / "worker-token"


def read_token(path: Path) -> str:
    try:
        token = path.read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise InputError(
            f"Cannot read the worker's token in {path}: {error.strerror}. Copy the file that the worker names to there."
        ) from None
    except UnicodeDecodeError:
        token = ""
    if not TOKEN.fullmatch(token):
        raise InputError(f"{path} holds no token of 16 or more letters and digits. Use the file that the worker wrote.")
    return token
