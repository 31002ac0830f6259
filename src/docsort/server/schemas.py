"""The parameters and answers that several routes share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.responses import JSONResponse, Response

from docsort.service.service import Service


@dataclass(frozen=True)
class Problem:
    """An error: its cause, and the way out."""

    detail: str


class Jpeg(Response):
    """An answer that is a picture."""

    media_type = "image/jpeg"


async def _service(request: Request) -> Any:
    return request.app.state.service


async def _window(
    offset: Annotated[int, Query(ge=0)] = 0, limit: Annotated[int, Query(ge=1, le=10_000)] = 100
) -> slice:
    return slice(offset, offset + limit)


CurrentService = Annotated[Service, Depends(_service)]
Window = Annotated[slice, Depends(_window)]


def gives(media_type: str) -> dict[str, Any]:
    """Return the options of a route that answers with a file. Its errors stay JSON."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    """Return an error as an answer."""
    return JSONResponse({"detail": detail}, status, headers)
