"""Routes on the archive: its documents, their files, and what has happened to them."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from docsort.archive.search import Event, Found, Search, events, shown
from docsort.errors import GoneError
from docsort.server.schemas import CurrentService, Window, gives

DOWNLOAD = "application/octet-stream"

router = APIRouter(prefix="/api", tags=["documents"])


@dataclass(frozen=True)
class Documents:
    """Some of the documents that match, and how many match in all."""

    documents: list[Found]
    total: int


@dataclass(frozen=True, kw_only=True)
class WithHistory(Found):
    """A document with its events, oldest first."""

    history: list[Event]


@dataclass(frozen=True)
class Events:
    """Events in order. `last` is what to send as `after` the next time."""

    events: list[Event]
    last: int


@router.get("/documents")
def list_documents(
    window: Window,
    service: CurrentService,
    q: Annotated[str, Query(max_length=1000)] = "",
    type: str = "",
    status: str = "",
    since: date | None = None,
    until: date | None = None,
) -> Documents:
    """List the documents that have all the words of `q` in their name, type or text, newest first."""
    service.folder.follow_renames()
    search = Search(service.archive, [q], type, status, since, until)
    return Documents(search.page(window.start, window.stop - window.start), search.count())


@router.get("/documents/{id}")
def get_document(id: str, service: CurrentService) -> WithHistory:
    """Give one document with its history, also if its file has left the sorted folder."""
    if not (document := service.archive.get(id)):
        raise GoneError("There is no such document.")
    found = shown(service.archive, document)
    return WithHistory(
        **vars(found), history=events(service.archive, "document = ? ORDER BY number", document.number)
    )


@router.get("/documents/{id}/file", **gives(DOWNLOAD))
@router.get("/reviews/{id}/file", name="review_file", **gives(DOWNLOAD))
def document_file(id: str, service: CurrentService) -> FileResponse:
    """Give a document's file, always as a download, since a PDF can hold scripts."""
    path = service.archive.path_of(service.reviews.get(id))
    return FileResponse(path, media_type=DOWNLOAD, filename=path.name.encode(errors="replace").decode())


@router.get("/events")
def list_events(
    service: CurrentService,
    after: Annotated[int, Query(ge=0, lt=2**53)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
) -> Events:
    """List what has happened since the event `after`."""
    found = events(service.archive, "number > ? ORDER BY number LIMIT ?", after, limit)
    return Events(found, found[-1].id if found else after)
