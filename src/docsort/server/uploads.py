"""Routes that take a file. Its name is only ever a label."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Form, HTTPException, Request, UploadFile

from docsort.model import Change
from docsort.names import type_name
from docsort.reading.sources import Input
from docsort.results import Result, Status
from docsort.server.schemas import CurrentService

router = APIRouter(prefix="/api", tags=["documents"])


@dataclass(frozen=True, kw_only=True)
class Uploaded(Result):
    """A result, with the document's id and its place in the sorted folder."""

    id: str
    destination: str


@dataclass(frozen=True)
class Taught:
    """What teaching did to an example."""

    type: str
    change: Change


@router.post("/classify")
async def classify(file: UploadFile, service: CurrentService, request: Request) -> Result:
    """Say what a document is. Nothing is kept."""
    return _counted(await in_thread(request, file, service.sorter.classify), request)


@router.post("/documents")
async def sort(file: UploadFile, service: CurrentService, request: Request) -> Uploaded:
    """File a document as the hot folder would. `destination` is its place in the sorted folder."""

    def work(item: Input) -> Uploaded:
        with item.open() as content:
            scan, filed = service.upload(item.path or "", content)
        result = replace(_counted(filed[0].result if filed else scan.results[0], request), path=item.path)
        return Uploaded(
            **vars(result), id=filed[0].id or "", destination=service.place_of(filed[0].destination or "")
        )

    return await in_thread(request, file, work)


@router.post("/examples")
async def teach(
    file: UploadFile, type: Annotated[str, Form()], service: CurrentService, request: Request
) -> Taught:
    """Teach a file as a type. One that is known under another type changes to this one."""
    name = type_name(type)
    [learned] = await in_thread(request, file, lambda item: [*service.sorter.learn_many([(name, item)])])
    if not learned.change:
        raise HTTPException(422, learned.error)
    service.wake()
    return Taught(learned.type, learned.change)


def _counted(result: Result, request: Request) -> Result:
    """Count an upload's result for the metrics, and refuse one that cannot be read."""
    request.app.state.metrics.uploads[result.status] += 1
    if result.status is Status.ERROR:
        raise HTTPException(422, result.reason)
    return result


async def in_thread[Answer](request: Request, file: UploadFile, work: Callable[[Input], Answer]) -> Answer:
    """Run work on an upload in a thread. Only so many as the workers can use are in memory at once."""
    name = PureWindowsPath(file.filename or "").name or "upload"  # It knows both kinds of slash.
    return await to_thread.run_sync(
        lambda: work(Input(name, file.file.read())), limiter=request.app.state.readers
    )
