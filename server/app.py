"""The routes: the socket, pairing, and the pages, which hold no data and so need no token."""

import mimetypes
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from .access import CODE_LIFE_S, Pairing, Tokens
from .hub import Hub

PAGES = Path(__file__).with_name("static")
MAX_BODY_BYTES = 256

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


def make_app(hub: Hub, tokens: Tokens, pairing: Pairing, origin: str, operator_routes: APIRouter | None) -> FastAPI:
    async def only_the_operator(authorization: Annotated[str, Header()] = "") -> None:
        if tokens.role(authorization.removeprefix("Bearer ")) != "operator":
            raise HTTPException(403, "Only the operator may ask for this. Use the console.")

    app, guarded = FastAPI(openapi_url=None, max_body_size=MAX_BODY_BYTES), APIRouter()
    app.add_api_websocket_route("/ws", hub.serve)

    @app.post("/pair")
    async def pair(request: PairRequest) -> dict[str, str]:
        """The body must be typed as JSON, which another site's page cannot do, so that cannot use up the tries."""
        if not pairing.redeem(request.code):
            raise HTTPException(403, "That code is wrong, used or too old. The operator can make a new one.")
        return {"token": tokens.headsets.add()}

    @guarded.post("/pairing-code")
    async def new_code() -> dict[str, str | int]:
        return {"code": pairing.renew(), "expires_s": CODE_LIFE_S, "address": origin, "paired": len(tokens.headsets)}

    @guarded.delete("/headsets", status_code=204)
    async def unpair() -> None:
        tokens.headsets.clear()
        hub.dismiss_unpaired()

    for routes in filter(None, (guarded, operator_routes)):
        app.include_router(routes, dependencies=[Depends(only_the_operator)])
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry can say text/plain, which browsers will not run
    app.mount("/", StaticFiles(directory=PAGES, html=True, check_dir=False))
    return app
