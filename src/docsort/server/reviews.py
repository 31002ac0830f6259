"""Routes on the documents that wait for a person. Each is named by an id that the server made up."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from docsort.reading.sources import as_input
from docsort.results import Result
from docsort.server.schemas import Jpeg, Room, Window, gives
from docsort.workflows.mailroom.desk import Grounds
from docsort.workflows.mailroom.queue import Item, Kind, State

DOWNLOAD = "application/octet-stream"

router = APIRouter(prefix="/api", tags=["reviews"])


@dataclass(frozen=True)
class Member:
    id: str
    name: str


@dataclass(frozen=True)
class Review(Member):
    """A `check` was filed with no person, and drawn for the audit. `result` is null until it is read."""

    kind: Kind
    filed_as: str | None
    result: Result | None


@dataclass(frozen=True)
class Case(Grounds, Review):
    """The points of a mark are shares of the width and height of its page's picture."""


@dataclass(frozen=True)
class Group:
    name: str
    reviews: list[Member]


@dataclass(frozen=True)
class Receipt:
    """`passed` are the ids that were gone, or that somebody else had answered."""

    id: str
    type: str | None
    filed: int
    taught: int
    passed: list[str]


class Turn(BaseModel):
    reviewer: Annotated[str, Field(max_length=100, description="Any text that no other reviewer uses.")]
    keep: Annotated[list[str], Field(description="The ids in hand. The first is on screen.")] = []
    skip: list[str] = []
    count: Annotated[int, Field(ge=0, le=10)] = 3


class Answer(BaseModel):
    reviews: Annotated[list[str], Field(min_length=1)]
    type: Annotated[str | None, Field(description="Null sets them aside, and teaches nothing.")]


@router.get("/reviews")
def list_reviews(window: Window, room: Room) -> list[Review]:
    """Oldest first."""
    return [*map(_review, room.queue.items(State.WAITING)[window])]


@router.post("/reviews/next")
def next_reviews(turn: Turn, room: Room) -> list[Review]:
    """Documents that no other reviewer is given for 30 seconds. Asking again renews them."""
    return [*map(_review, room.desk.next(turn.reviewer, turn.keep, turn.skip, turn.count))]


@router.get("/reviews/{id}")
def get_review(id: str, room: Room) -> Case:
    """As the model sees it now."""
    grounds = room.desk.grounds(item := room.queue.get(id))
    return Case(**vars(_review(item)), **vars(grounds))


@router.get("/reviews/{id}/pages/{number}", **gives(Jpeg.media_type))
def review_page(id: str, number: int, room: Room) -> Jpeg:
    return Jpeg(room.sorter.studies.page(as_input(room.queue.get(id).path), number))


@router.get("/reviews/{id}/thumbnail", **gives(Jpeg.media_type))
def review_thumbnail(id: str, room: Room) -> Jpeg:
    return Jpeg(room.desk.thumbnail(room.queue.get(id)))


@router.get("/reviews/{id}/file", **gives(DOWNLOAD))
def review_file(id: str, room: Room) -> FileResponse:
    """The original, always as a download: a PDF can hold scripts."""
    path = room.queue.get(id).path
    name = path.name.encode(errors="replace").decode()
    return FileResponse(path, media_type=DOWNLOAD, filename=name)


@router.get("/groups")
def list_groups(room: Room) -> list[Group]:
    """The documents of no known type, in groups that each seem to be one. The largest comes first."""
    return [
        Group(name, [Member(item.id, item.path.name) for item in own]) for name, own in room.desk.groups()
    ]


@router.post("/answers")
def answer(answer: Answer, room: Room) -> Receipt:
    """File the documents under this type, and teach it. What still waits is then decided again."""
    given = room.answers.give(answer.reviews, answer.type)
    room.nudge()
    return Receipt(
        given.id, given.type, len(given.steps), sum(step.taught for step in given.steps), given.passed
    )


@router.delete("/answers/{id}")
def undo(id: str, room: Room) -> list[Review]:
    """For an hour, or until a restart. It also takes back what docsort has filed because of the answer."""
    items = room.answers.undo(id)
    room.nudge()
    return [*map(_review, items)]


def _review(item: Item) -> Review:
    return Review(item.id, item.path.name, item.kind, item.filed_as, item.result)
