"""Routes that take a file. Its name is only ever a label."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Form, HTTPException, Request, UploadFile

from docsort.model import Change
from docsort.names import type_name
from docsort.reading.sources import Input
from docsort.results import Result, Status
from docsort.server.schemas import Room

router = APIRouter(prefix="/api", tags=["documents"])


@dataclass(frozen=True, kw_only=True)
class Filed(Result):
    destination: str


@dataclass(frozen=True)
class Taught:
    type: str
    change: Change


@router.post("/classify")
async def classify(file: UploadFile, room: Room, request: Request) -> Result:
    """Say what a document is. Nothing is kept."""
    return await off_the_loop(request, file, lambda item: _classified(item, room, request))


@router.post("/documents")
async def sort(file: UploadFile, room: Room, request: Request) -> Filed:
    """File a document as the hot folder would. `destination` is its place in the sorted folder."""

    def work(item: Input) -> Filed:
        asked, result = time.monotonic(), _classified(item, room, request)
        with item.open() as content:
            path = room.receive(item.path or "", content, result, asked)
        return Filed(**vars(result), destination=path.relative_to(room.into).as_posix())

    return await off_the_loop(request, file, work)


@router.post("/examples")
async def teach(file: UploadFile, type: Annotated[str, Form()], room: Room, request: Request) -> Taught:
    """Teach or correct: a document that is known under another type moves to this one."""
    name = type_name(type)
    [learned] = await off_the_loop(request, file, lambda item: [*room.sorter.learn_many([(name, item)])])
    if not learned.change:
        raise HTTPException(422, learned.error)
    room.nudge()
    return Taught(learned.type, learned.change)


def _classified(item: Input, room: Room, request: Request) -> Result:
    result = room.sorter.classify(item)
    request.app.state.metrics.uploads[result.status] += 1
    if result.status is Status.ERROR:
        raise HTTPException(422, result.reason)
    return result


async def off_the_loop[Answer](request: Request, file: UploadFile, work: Callable[[Input], Answer]) -> Answer:
    """Only so many uploads as the workers can use are in memory. The rest wait in their temporary files."""
    name = PureWindowsPath(file.filename or "").name or "upload"  # It knows both kinds of slash.
    return await to_thread.run_sync(
        lambda: work(Input(name, file.file.read())), limiter=request.app.state.readers
    )
