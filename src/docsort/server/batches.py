"""Routes on scanned batches, and on the cuts that wait for a person."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, UploadFile
from pydantic import BaseModel, Field

from docsort.errors import GoneError
from docsort.pipeline.ingest import as_batch
from docsort.reading.sources import Input, as_input
from docsort.results import Batch, Cutting, Part, Status
from docsort.server.schemas import CurrentService, Jpeg, Window, gives
from docsort.server.uploads import in_thread

THUMBNAIL_PIXELS = 170_000

router = APIRouter(prefix="/api", tags=["batches"])


@dataclass(frozen=True)
class DoubtfulPages:
    """Pages of the batch `name`. Documents now start at `starts`, and a cut before `doubts` is unsure."""

    id: str
    name: str
    pages: list[int]
    starts: list[int]
    doubts: list[int]


class ChosenCuts(BaseModel):
    """Where a person cuts some pages."""

    starts: Annotated[list[int], Field(description="The pages that start a document. The first always does.")]


async def _cutting(
    drop_blank: Annotated[bool, Form()] = False,
    separator: Annotated[tuple[str, ...], Form()] = (),
    only_separators: Annotated[bool, Form()] = False,
) -> Cutting:
    return Cutting.of(drop_blank, separator, only_separators)


Asked = Annotated[Cutting, Depends(_cutting)]


@router.post("/split")
async def split(file: UploadFile, cutting: Asked, service: CurrentService, request: Request) -> Batch:
    """Say which pages make each document. Nothing is kept."""
    return await in_thread(request, file, lambda item: _readable(service.sorter.cutter.cut(item, cutting)))


@router.post("/batches")
async def sort_batch(file: UploadFile, cutting: Asked, service: CurrentService, request: Request) -> Batch:
    """Cut a batch, file each document, and keep the batch in `_originals`."""

    def work(item: Input) -> Batch:
        with item.open() as content:
            scan, filed = service.upload(item.path or "", content, cutting)
        if scan.failure:
            raise HTTPException(422, scan.failure)
        batch = as_batch(scan, filed)
        return replace(batch, documents=tuple(_placed(part, service) for part in batch.documents))

    return await in_thread(request, file, work)


@router.get("/cuts")
def list_cuts(window: Window, service: CurrentService) -> list[DoubtfulPages]:
    """List the pages whose cuts are in doubt, oldest first."""
    return [
        DoubtfulPages(
            run.id,
            run.cuts.name,
            list(run.pages),
            [part.pages[0] for part, _ in run.parts],
            sorted({page for part, _ in run.parts for page in part.doubts} & set(run.pages)),
        )
        for run in service.cuts.waiting()[window]
    ]


@router.get("/cuts/{id}/pages/{number}", **gives(Jpeg.media_type))
def cut_page(id: str, number: int, service: CurrentService) -> Jpeg:
    """Give one of the pages as a picture."""
    return Jpeg(service.sorter.reader.page(*_page(id, number, service)))


@router.get("/cuts/{id}/pages/{number}/thumbnail", **gives(Jpeg.media_type))
def cut_thumbnail(id: str, number: int, service: CurrentService) -> Jpeg:
    """Give one of the pages as a small picture."""
    return Jpeg(service.sorter.reader.page(*_page(id, number, service), THUMBNAIL_PIXELS))


@router.post("/cuts/{id}")
def settle_cuts(id: str, cuts: ChosenCuts, service: CurrentService) -> list[Part]:
    """Cut the pages there, and file each document as the hot folder would."""
    parts = service.cuts.settle(id, cuts.starts)
    service.wake()
    return [_placed(part, service) for part in parts]


def _page(id: str, number: int, service: CurrentService) -> tuple[Input, int]:
    if not (place := service.cuts.get(id).pages.get(number)):
        raise GoneError(f"Page {number} is not among these.")
    return as_input(place[0]), place[1]


def _placed(part: Part, service: CurrentService) -> Part:
    return replace(part, destination=part.destination and service.place_of(part.destination))


def _readable(batch: Batch) -> Batch:
    if [part.status for part in batch.documents] == [Status.ERROR]:
        raise HTTPException(422, batch.documents[0].reason)
    return batch
