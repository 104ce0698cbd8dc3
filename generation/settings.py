"""Which back end makes the meshes, and how to reach it."""

from typing import Literal, Self

from pydantic import Field, HttpUrl, field_validator, model_validator

from ..base.section import Section

BUILT_IN = "built-in"
EXAMPLE = '["python", "make.py", "{picture}", "{mesh}"]'
Axis = Literal["x", "y", "z", "-x", "-y", "-z"]


class MeshSettings(Section):
    backend: Literal["built-in", "hunyuan3d-2.1", "hunyuan3d-2.0", "command"] = BUILT_IN
    """What makes the final mesh. Hunyuan3D is not licensed in the EU, the UK or South Korea, nor are its meshes."""
    particles: int = Field(default=30_000, ge=100, le=200_000)
    """Particles in a cloud."""
    timeout_s: float = Field(default=300, gt=0, le=86_400)
    """How long Hunyuan3D or the command may take over one mesh."""
    url: str = "http://127.0.0.1:8081"
    """Hunyuan3D's api_server.py, or this end of an SSH tunnel to it."""
    command: tuple[str, ...] = ()
    """The program and its arguments, run without a shell. {picture} is a cut-out PNG; the program writes {mesh}, or
    one GLB file anywhere under {folder}."""
    up_axis: Axis = "y"
    """The axis that points up in the command's meshes: "y" as in glTF, or "z" for TripoSR."""
    front_axis: Axis | None = None
    """The axis that the pictured side faces in the command's meshes. Unset: "z", or "x" where z is up (TripoSR)."""

    @property
    def front(self) -> Axis:
        return self.front_axis or ("x" if self.up_axis.endswith("z") else "z")

    @field_validator("url")
    @classmethod
    def _is_http(cls, url: str) -> str:
        try:
            HttpUrl(url)
        except ValueError:
            raise ValueError("give the server's address in full, such as http://127.0.0.1:8081") from None
        return url

    @field_validator("command", mode="before")
    @classmethod
    def _is_split(cls, command: object) -> object:
        if isinstance(command, str) or (isinstance(command, list) and len(command) == 1):
            raise ValueError(f"give a list with one item an argument, as in {EXAMPLE}")
        return command

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if self.front[-1] == self.up_axis[-1]:
            raise ValueError("front_axis and up_axis must be different axes")
        text = " ".join(self.command)
        if self.backend == "command" and not ("{picture}" in text and ("{mesh}" in text or "{folder}" in text)):
            raise ValueError(f"command needs {{picture}}, and {{mesh}} or {{folder}}, as in {EXAMPLE}")
        return self
