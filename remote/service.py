"""The cluster's end of the link: search, photos, meshes and truth pictures, for whoever shows the token."""

import asyncio
import io
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import numpy as np
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from PIL import Image

from ..base.errors import InputError
from ..base.files import atomic_write
from ..base.pictures import UnusablePictureError, read_picture
from ..base.process import JobProcess
from ..configs.settings import Settings
from ..generation import truth
from ..generation.backends.backend import DroppedError, MeshMaker
from ..generation.cutout import is_cut_out, shrunk
from ..generation.truth_settings import TruthSettings
from ..retrieval.catalogue import Catalogue, Hit
from ..retrieval.encoder import embed_pictures
from ..retrieval.encoder_spec import EncoderSpec
from .messages import About, Found, MeshRequest, Paint, Painted, Photo, SearchRequest, read_token

MAX_BODY_BYTES = 2_000_000
KEEP_ALIVE_S = 600


def token_in(path: Path) -> str:
    """Return the file's token, after making one if there is no file. It outlives the job, so the lab copies it once."""
    if not path.exists():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as file:
                file.write(secrets.token_urlsafe(32).encode())
        except OSError as error:
            raise InputError(
                f"Cannot write a token to {path}: {error.strerror}. Choose another --token-file."
            ) from None
    return read_token(path)


def listen(port: int) -> socket.socket:
    """Only loopback: the link is plain HTTP, and SSH is what keeps it private."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(app: FastAPI, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app, ws="none", lifespan="off", log_level="error", server_header=False, timeout_keep_alive=KEEP_ALIVE_S
    )
    config.timeout_graceful_shutdown = 1  # Ctrl-C must not wait for a painting
    uvicorn.Server(config).run([listener])


def paint(settings: TruthSettings, encoder: EncoderSpec, word: str) -> Painted | None:
    """Run this in a `JobProcess`."""
    if (picture := truth.paint(settings, word)) is None:
        return None
    embedded = embed_pictures(encoder, [picture])
    return Painted(picture=_for_the_link(picture), cls=embedded.cls[0].tolist(), middle=embedded.middle[0].tolist())


def make_app(
    catalogue: Catalogue, settings: Settings, painter: JobProcess, maker: MeshMaker | None, token: str
) -> FastAPI:
    app = FastAPI(openapi_url=None, max_body_size=MAX_BODY_BYTES)

    @app.middleware("http")
    async def check_token(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        if secrets.compare_digest(request.headers.get("Authorization", "").encode(), f"Bearer {token}".encode()):
            return await answer(request)
        return PlainTextResponse("The token is wrong.", 401)

    @app.exception_handler(InputError)
    async def refuse(_: Request, error: InputError) -> Response:
        return PlainTextResponse(str(error), 409)

    @app.get("/about")
    async def about() -> About:
        return About(catalogue=catalogue.identity, paints=settings.truth.model is not None)

    @app.post("/search")
    def search(request: SearchRequest) -> Found:
        blocked = [photo for key in request.blocked if (photo := catalogue.photo_with_key(key)) is not None]
        hits = catalogue.search(np.array(request.vector), request.k, request.concept, blocked, request.prefer_clear)
        return Found(photos=[_photo(catalogue, hit, request.with_pictures) for hit in hits])

    @app.post("/truth")
    def truth_picture(request: Paint) -> Painted | None:
        try:
            return painter.submit(paint, settings.truth, catalogue.encoder, request.word).result()
        except BrokenProcessPool:
            raise InputError("Its painting process died, perhaps for lack of memory. Give the job more.") from None

    @app.post("/mesh")
    async def mesh(request: MeshRequest, connection: Request) -> Response:
        if maker is None:
            raise InputError("It makes no meshes. In its --config, set the mesh `backend`, `python` and `clone`.")
        if request.recipe != settings.mesh.recipe:
            raise InputError(
                f"It makes {settings.mesh.recipe} meshes. Give both sides the same mesh `backend`, `steps`, "
                "`resolution` and `seed`."
            )
        stale, hung_up = threading.Event(), asyncio.ensure_future(connection.receive())
        hung_up.add_done_callback(lambda _: stale.set())
        try:
            return Response(await asyncio.to_thread(_mesh, maker, request.cutout, stale))
        finally:
            hung_up.cancel()

    return app


def _mesh(maker: MeshMaker, file: bytes, stale: threading.Event) -> bytes:
    try:
        if not is_cut_out(cutout := shrunk(read_picture(file))):
            raise UnusablePictureError("no clear background")
        return maker.make(cutout, stale).to_bytes()
    except UnusablePictureError as error:
        raise InputError(f"The cut-out cannot be used: {error}.") from None
    except DroppedError:
        raise InputError("It is shutting down.") from None  # or else nobody is listening
    except BrokenProcessPool:
        raise InputError("Its mesh process died, perhaps for lack of memory. Give the job more.") from None


def _photo(catalogue: Catalogue, hit: Hit, with_picture: bool) -> Photo:
    return Photo(
        key=catalogue.key(hit.photo),
        concept=hit.concept,
        score=hit.score,
        vector=catalogue.vector(hit.photo).tolist() if with_picture else None,
        picture=_for_the_link(catalogue.picture(hit.photo)) if with_picture else None,
    )


def _for_the_link(picture: Image.Image) -> bytes:
    """Return a file no larger than a mesh needs."""
    small, file = shrunk(picture), io.BytesIO()
    small.save(file, "png" if small.mode == "RGBA" else "jpeg", quality=92, compress_level=1)
    return file.getvalue()
