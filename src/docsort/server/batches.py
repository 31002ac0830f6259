"""Routes on scanned batches, and on the cuts that wait for a person."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, UploadFile
from pydantic import BaseModel, Field

from docsort.errors import GoneError
from docsort.reading.sources import Input, as_input
from docsort.results import Batch, Cutting, Part, Status
from docsort.server.documents import off_the_loop
from docsort.server.schemas import Jpeg, Room, Window, gives

THUMBNAIL_PIXELS = 170_000

router = APIRouter(prefix="/api", tags=["batches"])


@dataclass(frozen=True)
class Strip:
    """Pages of the batch `name`. Documents now start at `starts`, and a cut before `doubts` is unsure."""

    id: str
    name: str
    pages: list[int]
    starts: list[int]
    doubts: list[int]


class Cuts(BaseModel):
    starts: Annotated[list[int], Field(description="The pages that start a document. The first always does.")]


async def _cutting(
    drop_blank: Annotated[bool, Form()] = False,
    separator: Annotated[tuple[str, ...], Form()] = (),
    only_separators: Annotated[bool, Form()] = False,
) -> Cutting:
    return Cutting.of(drop_blank, separator, only_separators)


Asked = Annotated[Cutting, Depends(_cutting)]


@router.post("/split")
async def split(file: UploadFile, cutting: Asked, room: Room, request: Request) -> Batch:
    """Say which pages make each document. Nothing is kept."""
    return await off_the_loop(request, file, lambda item: _readable(room.sorter.batches.cut(item, cutting)))


@router.post("/batches")
async def sort_batch(file: UploadFile, cutting: Asked, room: Room, request: Request) -> Batch:
    """Also file each document, and keep the batch in `_originals`."""

    def work(item: Input) -> Batch:
        if (result := room.sorter.classify(item)).status is Status.ERROR:
            raise HTTPException(422, result.reason)
        with item.open() as content, room.cabinet.received(item.path or "", content) as path:
            batch = room.take_batch(path, cutting)
        parts = (replace(_placed(part, room), path=item.path) for part in batch.documents)
        return Batch(item.path, tuple(parts), batch.dropped)

    return await off_the_loop(request, file, work)


@router.get("/cuts")
def list_cuts(window: Window, room: Room) -> list[Strip]:
    """Oldest first."""
    return [
        Strip(
            each.id,
            each.cut.source,
            list(each.pages),
            [piece.pages[0] for piece, _ in each.files],
            sorted({page for piece, _ in each.files for page in piece.doubts} & set(each.pages)),
        )
        for each in list(room.strips.waiting.values())[window]
    ]


@router.get("/cuts/{id}/pages/{number}", **gives(Jpeg.media_type))
def cut_page(id: str, number: int, room: Room) -> Jpeg:
    return Jpeg(room.sorter.studies.page(*_page(id, number, room)))


@router.get("/cuts/{id}/pages/{number}/thumbnail", **gives(Jpeg.media_type))
def cut_thumbnail(id: str, number: int, room: Room) -> Jpeg:
    return Jpeg(room.sorter.studies.page(*_page(id, number, room), THUMBNAIL_PIXELS))


@router.post("/cuts/{id}")
def settle_cuts(id: str, cuts: Cuts, room: Room) -> list[Part]:
    """Cut the pages there, and file each document as the hot folder would."""
    parts = room.strips.settle(id, cuts.starts)
    room.nudge()
    return [_placed(part, room) for part in parts]


def _page(id: str, number: int, room: Room) -> tuple[Input, int]:
    if not (place := room.strips.get(id).pages.get(number)):
        raise GoneError(f"Page {number} is not among these.")
    return as_input(place[0]), place[1]


def _placed(part: Part, room: Room) -> Part:
    return replace(
        part, destination=part.destination and Path(part.destination).relative_to(room.into).as_posix()
    )


def _readable(batch: Batch) -> Batch:
    if [part.status for part in batch.documents] == [Status.ERROR]:
        raise HTTPException(422, batch.documents[0].reason)
    return batch
