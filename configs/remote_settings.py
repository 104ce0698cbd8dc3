"""The link to a `dreamwalking worker` on a cluster."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from ..base.section import Section


class RemoteSettings(Section):
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """This computer's end of the SSH tunnel to the worker. With none, everything is local."""
    token_file: Path | None = None
    """A copy of the worker's token. With none, it is worker-token in DreamWalking's data folder."""
    patience_s: Annotated[float, Field(gt=0, le=5)] = 0.25
    """The longest that a cloud waits for the worker's photos before it takes local ones."""

    @field_validator("token_file")
    @classmethod
    def _beside_the_settings(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        return path and ((info.context or {}).get("folder", Path()) / path.expanduser()).absolute()
