"""The review page's files, and signing in."""

import secrets
from pathlib import Path
from typing import Annotated

import jinja2
from fastapi import APIRouter, FastAPI, Form, Request
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from fastapi.staticfiles import StaticFiles

from docsort.server.access import POLICY, SESSION_SECONDS, SIGN_IN, cookie_name

PAGE = Path(__file__).with_name("page")

_router = APIRouter(include_in_schema=False)
_templates = jinja2.Environment(loader=jinja2.FileSystemLoader(PAGE), autoescape=True)


def serve(app: FastAPI) -> None:
    """Add the page's routes to the application."""
    app.include_router(_router)
    app.mount("/page", StaticFiles(directory=PAGE), name="page")


@_router.get("/")
async def index() -> Response:
    """Give the review page."""
    return FileResponse(PAGE / "index.html")


@_router.get(SIGN_IN)
async def sign_in_page(request: Request) -> Response:
    """Give the form for the token, unless the client is signed in."""
    return RedirectResponse("/", 303) if request.app.state.access.admits(request) else _form(wrong=False)


@_router.post(SIGN_IN)
async def sign_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
    """Start a session if the token is right."""
    access = request.app.state.access
    if not access.is_token(token.strip().encode(errors="replace")):
        return _form(wrong=True)
    response = RedirectResponse("/", 303)
    secure = request.headers.get("origin", "").startswith("https:")  # Also behind a proxy.
    response.set_cookie(
        cookie_name(request), access.sign_in(), SESSION_SECONDS, secure=secure, httponly=True, samesite="lax"
    )
    return response


@_router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    """End the session."""
    request.app.state.access.sign_out(request)
    response = Response(status_code=204)
    response.delete_cookie(cookie_name(request))
    return response


def _form(wrong: bool) -> Response:
    page = _templates.get_template("sign-in.html").render(
        wrong=wrong, nonce=(nonce := secrets.token_urlsafe())
    )
    return HTMLResponse(
        page, 401 if wrong else 200, {"Content-Security-Policy": f"{POLICY}; style-src 'nonce-{nonce}'"}
    )
