"""Which back end makes the meshes, and how to reach it."""

import hashlib
import json
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, HttpUrl, ValidationInfo, field_validator, model_validator

from ..base.section import Section

BUILT_IN = "built-in"
RESIDENT = {
    "hunyuan3d-2.1-shape": ("tencent/Hunyuan3D-2.1", 50, 256),
    "trellis2": ("microsoft/TRELLIS.2-4B", 12, 512),
}
"""The models that stay loaded, with their usual weights, steps and resolution."""
SEED = 1234
FINDERS = ("facebook/dinov2-small", "facebook/sam2.1-hiera-tiny")
"""The models that cut an object out of a photo."""
EXAMPLE = '["python", "make.py", "{picture}", "{mesh}"]'
Axis = Literal["x", "y", "z", "-x", "-y", "-z"]


class MeshSettings(Section):
    backend: Literal["built-in", "hunyuan3d-2.1-shape", "trellis2", "hunyuan3d-2.1", "hunyuan3d-2.0", "command"] = (
        BUILT_IN
    )
    """What makes the final mesh. Hunyuan3D is not licensed in the EU, the UK or South Korea, nor are its meshes."""
    particles: int = Field(default=30_000, ge=100, le=200_000)
    """Particles in a cloud."""
    timeout_s: float = Field(default=300, gt=0, le=86_400)
    """How long a back end other than the built-in one may take over one mesh."""
    python: Path | None = None
    """For "hunyuan3d-2.1-shape" and "trellis2": the Python of the model's own environment. Unset: ask the worker."""
    clone: Path | None = None
    """That model's repository, as cloned."""
    weights: str | None = Field(default=None, min_length=1)
    """Its weights, as a hub id or a folder. Unset: the published ones."""
    steps: int | None = Field(default=None, ge=2, le=200)
    """Its sampling steps. Unset: 50 for Hunyuan3D, 12 for TRELLIS.2."""
    resolution: int | None = Field(default=None, ge=64, le=1536)
    """The side of its grid. Unset: 256 for Hunyuan3D, 512 for TRELLIS.2, which also takes 1024 and 1536."""
    seed: int = Field(default=SEED, ge=0, lt=2**32)
    """Its seed."""
    url: str = "http://127.0.0.1:8081"
    """Hunyuan3D's api_server.py, or this end of an SSH tunnel to it."""
    command: tuple[str, ...] = ()
    """The program and its arguments, run without a shell. {picture} is a cut-out PNG; the program writes {mesh}, or
    one GLB file anywhere under {folder}."""
    up_axis: Axis = "y"
    """The axis that points up in the command's meshes: "y" as in glTF, or "z"."""
    front_axis: Axis | None = None
    """The axis that the pictured side faces in the command's meshes. Unset: "z", or "x" where z is up."""

    @property
    def front(self) -> Axis:
        return self.front_axis or ("x" if self.up_axis.endswith("z") else "z")

    @property
    def sampling(self) -> tuple[int, int, int]:
        """A resident model's steps, resolution and seed."""
        _, steps, resolution = RESIDENT[self.backend]
        return self.steps or steps, self.resolution or resolution, self.seed

    @property
    def recipe(self) -> str:
        """A name for the back end together with the settings that change its meshes."""
        if self.backend in RESIDENT:
            return "{}-steps{}-resolution{}-seed{}".format(self.backend, *self.sampling)
        if self.backend == "command":
            parts = json.dumps([self.command, self.up_axis, self.front])
            return f"command-{hashlib.sha256(parts.encode()).hexdigest()[:12]}"
        return self.backend

    @field_validator("python", "clone")
    @classmethod
    def _beside_the_settings(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        return path and ((info.context or {}).get("folder", Path()) / path.expanduser()).absolute()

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
        if self.backend not in RESIDENT and (self.steps or self.resolution or self.seed != SEED):
            raise ValueError(f"steps, resolution and seed apply only to {' and '.join(RESIDENT)}")
        if self.backend == "trellis2" and self.resolution not in (None, 512, 1024, 1536):
            raise ValueError("trellis2 takes a resolution of 512, 1024 or 1536")
        if bool(self.python) != bool(self.clone):
            raise ValueError("give both python and clone to run the model here, or neither to ask the worker")
        return self
