"""Where the server listens."""

from typing import Annotated

from pydantic import Field

from ..base.section import Section


class ServerSettings(Section):
    host: str = "127.0.0.1"
    """The address to listen on. Anything but loopback is served over HTTPS."""
    port: Annotated[int, Field(ge=0, le=65535)] = 8765
    """0 takes any free port."""
