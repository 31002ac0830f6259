"""The application: its routes, and what each of the library's errors means in HTTP."""

import json
from asyncio import CancelledError
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any

from anyio import CapacityLimiter
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.security import HTTPBearer

from docsort.errors import ConflictError, DocsortError, DocumentError, GoneError, UsageError
from docsort.inputs.hot_folder import RETRY_SECONDS
from docsort.server import batches, documents, monitoring, reviews, site, types, uploads
from docsort.server.access import Access, Guard
from docsort.server.limits import Limits
from docsort.server.schemas import Problem
from docsort.service.service import Service
from docsort.sorter.jobs import failure

_STATUSES = {GoneError: 404, ConflictError: 409, UsageError: 422, DocumentError: 422, DocsortError: 503}
_PROBLEMS = {
    400: "The request cannot be parsed, or names a host that is not allowed.",
    401: "It needs the token.",
    403: "It came from another web site.",
    404: "What it names is not there, or no longer.",
    408: "The upload stalled.",
    409: "Somebody else was first.",
    413: "It is too large.",
    422: "The file cannot be read, or a value cannot be used.",
    429: "The server is busy. Try again after `Retry-After` seconds.",
    503: "The model or the sorted folder cannot be used.",
}


class _Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()  # As ASCII, since a file's name may be no valid Unicode.


def create_app(service: Service, access: Access, max_upload: int) -> FastAPI:
    """Return the application, which runs the service's background jobs while it is served."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        service.start()
        with suppress(CancelledError):  # By a second Ctrl-C.
            yield
        service.stop()

    app = FastAPI(
        title="docsort",
        version=version("docsort"),
        lifespan=lifespan,
        default_response_class=_Json,
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        docs_url=None,  # These two pages load scripts from other hosts.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service, app.state.access, app.state.max_upload = service, access, max_upload
    app.state.metrics = monitoring.Metrics(service)
    app.state.readers = CapacityLimiter(2 * service.sorter.jobs)
    documented = [Depends(HTTPBearer(auto_error=False))] if access.token else []
    problems: dict[int | str, dict[str, Any]] = {
        status: {"model": Problem, "description": text} for status, text in _PROBLEMS.items()
    }
    for part in (uploads, documents, batches, types, reviews, monitoring):
        app.include_router(part.router, dependencies=documented, responses=problems)
    app.include_router(monitoring.public)
    site.serve(app)
    app.exception_handler(DocsortError)(_explained)
    app.exception_handler(RequestValidationError)(_malformed)
    app.add_middleware(Limits, max_upload=max_upload, jobs=service.sorter.jobs)
    app.add_middleware(Guard, access=access)
    app.add_middleware(monitoring.Observer, metrics=app.state.metrics)
    return app


async def _explained(_: Request, error: DocsortError) -> Response:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    detail = failure(error).reason if isinstance(error, DocumentError) else str(error)
    return _Json({"detail": detail}, status, {"Retry-After": str(RETRY_SECONDS)} if status == 503 else None)


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    faults = (f"{' '.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:3])
    return _Json({"detail": " ".join(faults)}, 422)
