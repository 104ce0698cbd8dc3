"""The lab's end of the link to a cluster worker. It may drop at any time, and comes back by itself."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import httpx
import numpy as np
from pydantic import TypeAdapter

from ..base.errors import InputError
from ..configs.remote_settings import RemoteSettings
from ..decoder.data import ConceptSpace
from ..retrieval.catalogue import Catalogue
from .messages import (
    VERSION,
    About,
    Found,
    Paint,
    Painted,
    Photo,
    SearchRequest,
    WorkerMessage,
    default_token_file,
    read_token,
)

CHECK_EVERY_S = 1.0
CHECK_TIMEOUT_S = 2.0
PAINT_TIMEOUT_S = 20.0
SAME_CLOUD_S = 0.02
REST_S = 10.0
"""After a failed request, the worker is left alone for this long, so that a slow link delays few clouds."""
OTHER_VERSION = "The worker runs another version of DreamWalking. Install the same on both sides."
MEANWHILE = "Recording goes on, with this computer's own pictures."


class WorkerClient:
    """`report` gets a sentence while the worker cannot be used, and None once it can, on any thread."""

    def __init__(self, settings: RemoteSettings, local: Catalogue, report: Callable[[str | None], None]) -> None:
        self._settings, self._local, self._report = settings, local, report
        self._http = httpx.Client(
            base_url=f"http://127.0.0.1:{settings.port}",
            trust_env=False,  # a proxy has no business with the token
            verify=False,  # SSH encrypts the link, and loading certificates is slow
        )
        self._about: About | None = None
        self._resting_until = 0.0
        self._patience = 0.0, 0.0
        self._closed = threading.Event()
        self._searches, self._paintings = ThreadPoolExecutor(2, "search"), ThreadPoolExecutor(1, "paint")
        self._check()
        threading.Thread(target=self._watch, name="link", daemon=True).start()

    @property
    def paints(self) -> bool:
        return (about := self._about) is not None and about.paints

    def search(self, request: SearchRequest) -> list[Photo] | None:
        """Return None if the worker cannot be used. The searches for one cloud share one measure of patience."""
        if self._about is None:
            return None
        now, (deadline, last) = time.monotonic(), self._patience
        if now - last > SAME_CLOUD_S:
            deadline = now + self._settings.patience_s
        try:
            answer = self._searches.submit(self._post, "/search", request, CHECK_TIMEOUT_S).result(deadline - now)
            return Found.model_validate_json(answer).photos
        except TimeoutError:
            self._fail("The worker is too slow to answer. Check the link, or raise `remote.patience_s`.", REST_S)
        except (httpx.HTTPError, ValueError, InputError) as error:
            self._fail(cause_of(error, self._settings), REST_S)
        finally:
            self._patience = deadline, time.monotonic()
        return None

    def paint(self, concept: str, word: str) -> Future[ConceptSpace | None]:
        """Have a picture of the word painted and embedded. The future raises InputError if the worker fails."""

        def ask() -> ConceptSpace | None:
            try:
                answer = self._post("/truth", Paint(word=word), PAINT_TIMEOUT_S)
                painted = TypeAdapter(Painted | None).validate_json(answer)
                return painted and ConceptSpace((concept,), *np.array([[painted.cls], [painted.middle]], np.float32))
            except (httpx.HTTPError, ValueError) as error:
                raise InputError(cause_of(error, self._settings)) from error

        return self._paintings.submit(ask)

    def close(self) -> None:
        self._closed.set()
        self._about = None
        self._searches.shutdown(wait=False, cancel_futures=True)
        self._paintings.shutdown(wait=False, cancel_futures=True)
        self._http.close()

    def _watch(self) -> None:
        with suppress(RuntimeError):  # closed in mid-check
            while not self._closed.wait(CHECK_EVERY_S):
                if time.monotonic() >= self._resting_until:
                    self._check()

    def _check(self) -> None:
        try:
            self._http.headers.update(authorisation(self._settings))
            about = About.model_validate_json(content_of(self._http.get("/about", timeout=CHECK_TIMEOUT_S)))
            if about.version != VERSION:
                raise InputError(OTHER_VERSION)
            if about.catalogue != (self._local.manifest.packed_from or self._local.identity):
                raise InputError("The worker serves another catalogue. Use a `dreamwalking catalogue pack` of its own.")
        except (httpx.HTTPError, ValueError, InputError) as error:
            self._fail(cause_of(error, self._settings))
            return
        if time.monotonic() >= self._resting_until and not self._closed.is_set():
            self._about = about
            self._report(None)

    def _post(self, path: str, request: WorkerMessage, timeout_s: float) -> bytes:
        headers = {"Content-Type": "application/json"}
        return content_of(self._http.post(path, content=request.model_dump_json(), headers=headers, timeout=timeout_s))

    def _fail(self, cause: str, rest_s: float = 0.0) -> None:
        self._about, self._resting_until = None, max(self._resting_until, time.monotonic() + rest_s)
        self._report(f"{cause} {MEANWHILE}")


def open_link(settings: RemoteSettings, local: Catalogue, report: Callable[[str | None], None]) -> WorkerClient | None:
    return None if settings.port is None else WorkerClient(settings, local, report)


def authorisation(settings: RemoteSettings) -> dict[str, str]:
    """Return the header. The file is read each time, so that a new token needs no restart."""
    return {"Authorization": f"Bearer {read_token(settings.token_file or default_token_file())}"}


def content_of(response: httpx.Response) -> bytes:
    if response.status_code == httpx.codes.UNAUTHORIZED:
        raise InputError("The worker refuses the token. Copy its token file here again.")
    if response.status_code == httpx.codes.CONFLICT:
        raise InputError(f"The worker says: {response.text}")
    if response.status_code == httpx.codes.NOT_FOUND:
        raise InputError(OTHER_VERSION)
    return response.raise_for_status().content


def cause_of(error: Exception, settings: RemoteSettings) -> str:
    if isinstance(error, InputError):
        return str(error)
    return f"The worker does not answer on port {settings.port}. Check the SSH tunnel and the cluster job."
