"""The routes: the socket, pairing, and the pages, which hold no data and so need no token."""

import mimetypes
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Header, HTTPException, Request
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ValidationError

from .access import CODE_LIFE_S, Pairing, Tokens
from .hub import Hub

PAGES = Path(__file__).with_name("static")
MAX_PAIR_BYTES = 256

HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; img-src 'self' blob: data:; style-src 'self' 'unsafe-inline'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("Cache-Control", "no-store"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    # Together these isolate the page, which also gives it a finer clock.
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("Cross-Origin-Embedder-Policy", "require-corp"),
]


class PairRequest(BaseModel):
    code: str


def make_app(hub: Hub, tokens: Tokens, pairing: Pairing, origin: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_api_websocket_route("/ws", hub.serve)

    @app.post("/pair")
    async def pair(request: Request) -> dict[str, str]:
        if not pairing.redeem(await _code_in(request)):
            raise HTTPException(403, "That code is wrong, used or too old. The operator can make a new one.")
        return {"token": tokens.of("scene")}

    @app.post("/pairing-code")
    async def new_code(authorization: Annotated[str, Header()] = "") -> dict[str, str | int]:
        if tokens.role(authorization.removeprefix("Bearer ")) != "operator":
            raise HTTPException(403, "Only the operator can make a pairing code.")
        return {"code": pairing.renew(), "expires_s": CODE_LIFE_S, "address": origin}

    mimetypes.add_type("text/javascript", ".js")  # Windows' registry can say text/plain, which browsers will not run
    app.mount("/", StaticFiles(directory=PAGES, html=True, check_dir=False))
    return app


async def _code_in(request: Request) -> str:
    """Insist on the JSON type: another site's page cannot send it, and so cannot use up the tries."""
    is_json = request.headers.get("content-type", "").startswith("application/json")
    body = b""
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_PAIR_BYTES:
            raise HTTPException(413, f"Send at most {MAX_PAIR_BYTES} bytes.")
    try:
        return PairRequest.model_validate_json(body if is_json else b"").code
    except ValidationError:
        raise HTTPException(400, 'Send {"code": "123456"} as application/json.') from None
