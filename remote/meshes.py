"""Meshes from the model that stays loaded on a cluster worker."""

import asyncio
import time
from threading import Event

import httpx
from PIL import Image

from ..base.errors import InputError
from ..base.files import home
from ..configs.settings import Settings
from ..generation.backends.backend import LOOK_EVERY_S, DroppedError
from ..generation.cache import FOLDER
from ..generation.cutout import as_png
from ..generation.mesh import Mesh
from ..generation.settings import RESIDENT
from ..generation.shapes import Shapes
from .client import authorisation, cause_of, content_of
from .messages import MeshRequest


class WorkerMaker:
    def __init__(self, settings: Settings) -> None:
        self._mesh, self._remote = settings.mesh, settings.remote

    def make(self, cutout: Image.Image, stale: Event) -> Mesh:
        try:
            answer = asyncio.run(self._ask(MeshRequest(recipe=self._mesh.recipe, cutout=as_png(cutout)), stale))
        except httpx.HTTPError as error:
            raise InputError(cause_of(error, self._remote)) from None
        if mesh := Mesh.from_bytes(answer):
            return mesh
        raise InputError(f"What answers on port {self._remote.port} sent no mesh. Check `remote.port`.")

    def close(self) -> None:
        """The job in hand has gone stale by now."""

    async def _ask(self, request: MeshRequest, stale: Event) -> bytes:
        url, deadline = f"http://127.0.0.1:{self._remote.port}/mesh", time.monotonic() + self._mesh.timeout_s
        headers = authorisation(self._remote) | {"Content-Type": "application/json"}
        # As for `WorkerClient`: no proxy, and no certificates to load.
        async with httpx.AsyncClient(headers=headers, timeout=None, trust_env=False, verify=False) as http:
            answer = asyncio.ensure_future(http.post(url, content=request.model_dump_json()))
            try:
                while not (await asyncio.wait([answer], timeout=LOOK_EVERY_S))[0]:
                    if stale.is_set():
                        raise DroppedError
                    if time.monotonic() > deadline:
                        raise InputError(
                            f"The worker gave no mesh in {self._mesh.timeout_s:g} s. Check the SSH tunnel, or raise "
                            "the mesh `timeout_s`."
                        )
                return content_of(answer.result())
            finally:
                answer.cancel()


def open_shapes(settings: Settings) -> Shapes:
    """Return shapes by the back end in the settings. A resident model with no `python` here is the worker's."""
    on_worker = settings.mesh.backend in RESIDENT and not settings.mesh.python and settings.remote.port is not None
    return Shapes(settings.mesh, home() / FOLDER, WorkerMaker(settings) if on_worker else None)
