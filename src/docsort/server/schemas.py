"""What the routes share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.responses import JSONResponse, Response

from docsort.workflows.mailroom import Mailroom


@dataclass(frozen=True)
class Problem:
    detail: str


class Jpeg(Response):
    media_type = "image/jpeg"


async def _room(request: Request) -> Any:
    return request.app.state.room


async def _window(
    offset: Annotated[int, Query(ge=0)] = 0, limit: Annotated[int, Query(ge=1, le=10_000)] = 100
) -> slice:
    return slice(offset, offset + limit)


Room = Annotated[Mailroom, Depends(_room)]
Window = Annotated[slice, Depends(_window)]


def gives(media_type: str) -> dict[str, Any]:
    """For a route that answers with a file. Its errors stay JSON."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
