"""Hunyuan3D 2.1 and 2.0, over the HTTP API of their own api_server.py.

Only /generate is used. With /send and /status, a crashed job reads "processing" for ever, and on 2.1 a job without a
texture reads "texturing" for ever.
"""

import asyncio
import base64
from threading import Event

import httpx

from ...base.errors import InputError
from ..settings import MeshSettings
from .backend import MAX_GLB_BYTES

FIELDS = {
    # 2.0 serves a turbo model, made for five steps.
    "hunyuan3d-2.0": {"num_inference_steps": 5, "type": "glb"},
    # 2.1 refuses more than 20 steps, then runs 50 regardless. Forks that honour the field would default to five.
    "hunyuan3d-2.1": {"num_inference_steps": 20, "remove_background": False},
}


class Hunyuan:
    def __init__(self, settings: MeshSettings) -> None:
        self._version = settings.backend
        self._fields = {"texture": False, "seed": 1234, "octree_resolution": 256, **FIELDS[settings.backend]}
        self._timeout_s = settings.timeout_s
        self._url = httpx.URL(settings.url)
        self._name = f"Hunyuan3D at {self._url.copy_with(userinfo=b'')}"

    def generate(self, png: bytes, stale: Event) -> bytes:
        try:
            # httpx limits each read alone, so a trickle of bytes would never time out.
            status, body = asyncio.run(asyncio.wait_for(self._post(png), self._timeout_s))
        except TimeoutError:
            raise InputError(
                f"{self._name} gave no mesh in {self._timeout_s:g} s. Look at its log, or raise the mesh `timeout_s`."
            ) from None
        except httpx.HTTPError as error:
            raise InputError(
                f"Cannot reach {self._name} ({str(error).rstrip('.') or type(error).__name__}). "
                "Check that api_server.py and any SSH tunnel are running."
            ) from None
        if status == httpx.codes.OK:
            return body
        # A failed generation and a wrong address are both 404.
        if b'"error_code"' in body:
            raise InputError(f"{self._name} failed to make a mesh of this picture. Its log says why.")
        if status == httpx.codes.NOT_FOUND:
            raise InputError(f"There is no {self._name}: something else answers there. Correct the mesh `url`.")
        raise InputError(
            f"{self._name} answered {status}: {body[:200].decode(errors='replace')}. "
            f"Look at its log, and check that it is {self._version}."
        )

    def close(self) -> None:
        """The server has no way to cancel a job."""

    async def _post(self, png: bytes) -> tuple[int, bytes]:
        # A proxy named in the environment would not reach this end of a tunnel.
        client = httpx.AsyncClient(base_url=self._url, timeout=httpx.Timeout(None, connect=10), trust_env=False)
        async with client:
            # The server answers nothing while it works, and goes on with a job that we gave up on. Any answer here,
            # even 2.0's 404, means that it is free, so jobs never pile up there.
            await client.get("health")
            request = {"image": base64.b64encode(png).decode(), **self._fields}
            async with client.stream("POST", "generate", json=request) as response:
                body = bytearray()
                async for piece in response.aiter_bytes():
                    body += piece
                    if len(body) > MAX_GLB_BYTES:
                        raise InputError(f"{self._name} sent over {MAX_GLB_BYTES >> 20} MB. Check the mesh `url`.")
                return response.status_code, bytes(body)
