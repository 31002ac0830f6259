"""Refusing what is too large or too much before it is read, so that memory stays bounded."""

from collections import Counter

from anyio import move_on_after
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docsort.server.schemas import refusal

UPLOADS = {"/api/classify", "/api/documents", "/api/examples", "/api/split", "/api/batches"}
UPLOADS_A_WORKER = 16  # The last in line then waits a second or two.
OTHERS = 200
STALL_SECONDS = 30  # A client that sends nothing for so long gives up its place.

_MESSAGE_BYTES = 1_000_000
_FORM_BYTES = 10_000  # Around an upload.


class Limits:
    """Refuses a request that is too large, that stalls, or that comes while too many are under way."""

    def __init__(self, app: ASGIApp, max_upload: int, jobs: int) -> None:
        self._app, self._max_upload, self._uploads = app, max_upload, UPLOADS_A_WORKER * jobs
        self._busy = Counter[bool]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on, or refuse it."""
        if scope["type"] != "http" or scope["path"] == "/health":
            return await self._app(scope, receive, send)
        upload = scope["method"] == "POST" and scope["path"] in UPLOADS
        most = self._max_upload + _FORM_BYTES if upload else _MESSAGE_BYTES
        advice = "Split or compress it, or raise --max-upload." if upload else "Send less at once."
        too_large = f"The request is larger than the limit of {most // 10**6:,} MB. {advice}"
        if int(Headers(scope=scope).get("content-length", 0)) > most:
            return await refusal(413, too_large)(scope, receive, send)
        if self._busy[upload] >= (self._uploads if upload else OTHERS):
            busy = refusal(429, "docsort is busy. Try again in a moment.", {"Retry-After": "1"})
            return await busy(scope, receive, send)
        self._busy[upload] += 1
        try:
            return await self._app(scope, _bounded(receive, most, too_large), send)
        finally:
            self._busy[upload] -= 1


def _bounded(receive: Receive, most: int, too_large: str) -> Receive:
    size, more = 0, True

    async def bounded() -> Message:
        nonlocal size, more
        with move_on_after(STALL_SECONDS if more else None):
            message = await receive()
            size, more = size + len(message.get("body", b"")), message.get("more_body", False)
            if size > most:
                raise HTTPException(413, too_large)
            return message
        raise HTTPException(408, "The upload stalled. Send it again.", {"Connection": "close"})

    return bounded
