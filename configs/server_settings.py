"""Where the server listens."""

from typing import Annotated

from pydantic import Field

from ..base.section import Section


class ServerSettings(Section):
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    """The address to listen on: for a headset on Wi-Fi, this computer's address there. Only loopback is plain HTTP."""
    port: Annotated[int, Field(ge=0, le=65535)] = 8765
    """0 takes any free port."""
    force_https: bool = False
    """Use HTTPS on loopback too, as behind a port forward."""
