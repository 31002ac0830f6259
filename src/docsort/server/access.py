"""Who may ask: a client with the token, if there is one, and never another web site."""

import hmac
import secrets
import socket
import time
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docsort.server.schemas import refusal

SIGN_IN = "/sign-in"
SESSION_SECONDS = 12 * 3600
POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'; "
    "form-action 'self'"
)

_PUBLIC = {"/health", SIGN_IN}
_MOST_SESSIONS = 1000
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # Or documents would stay in the browser's cache.
}


class Access:
    """Decides which host names are served, and who is signed in.

    Without a token, only loopback names are served. With one, so are addresses and the given `names`.
    """

    def __init__(self, token: str | None, names: Iterable[str] = ()) -> None:
        self.token = token
        own = [*names, socket.gethostname()] if token else []
        self._names = {name.lower() for name in ("localhost", *own)}
        self._sessions: dict[str, float] = {}

    def knows(self, host: str) -> bool:
        """Return whether a host name is served. A web site could point a name of its own at this machine."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ip_address(name).is_loopback or bool(self.token)
        return False

    def admits(self, request: Request) -> bool:
        """Return whether a request has the token or a session, or needs neither."""
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if not self.token or (
            scheme.lower() == "bearer" and self.is_token(offered.strip().encode("latin-1"))
        ):
            return True
        return self._sessions.get(request.cookies.get(cookie_name(request), ""), 0) > time.time()

    def is_token(self, offered: bytes) -> bool:
        """Return whether these bytes are the token."""
        return hmac.compare_digest(offered, (self.token or "").encode(errors="surrogateescape"))

    def sign_in(self) -> str:
        """Start a session, and return its secret."""
        if len(self._sessions) >= _MOST_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        self._sessions[session := secrets.token_urlsafe()] = time.time() + SESSION_SECONDS
        return session

    def sign_out(self, request: Request) -> None:
        """End a request's session."""
        self._sessions.pop(request.cookies.get(cookie_name(request), ""), None)


def cookie_name(request: Request) -> str:
    """Return the session cookie's name. It has the port in it, since a host's ports share cookies."""
    return f"docsort-{request.scope['server'][1]}"


class Guard:
    """Refuses the requests that `Access` does not allow, and adds the security headers to every answer."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on, or refuse it."""

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        stop = self._objection(Request(scope)) if scope["type"] == "http" else None
        await (stop or self._app)(scope, receive, hardened)

    def _objection(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        if not self._access.knows(host := headers.get("host", "")):
            return refusal(
                400, "docsort is not served under this name. Set DOCSORT_TOKEN and use --allow-host."
            )
        foreign = headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}")
        linked = request.method == "GET" and path in ("/", SIGN_IN)
        if foreign or (headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not linked):
            return refusal(403, "The request came from another web site.")
        if path in _PUBLIC or self._access.admits(request):
            return None
        if linked and "text/html" in headers.get("accept", ""):
            return RedirectResponse(SIGN_IN, 303)
        advice = "Sign in, or send the header `Authorization: Bearer TOKEN`."
        return refusal(401, advice, {"WWW-Authenticate": "Bearer"})
