"""Routes on the documents that wait for a person, and on answers."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from docsort.archive.documents import Document
from docsort.errors import GoneError
from docsort.model import Change
from docsort.reading.sources import as_input
from docsort.results import Result
from docsort.server.schemas import CurrentService, Jpeg, Window, gives
from docsort.service.reviews import Grounds, Question

router = APIRouter(prefix="/api", tags=["reviews"])


@dataclass(frozen=True)
class Member:
    """A document of a group."""

    id: str
    name: str


@dataclass(frozen=True)
class Review(Member):
    """A document that waits. A `check` was drawn for the audit. `result` is null until it is read."""

    kind: Question
    filed_as: str | None
    result: Result | None


@dataclass(frozen=True)
class Case(Grounds, Review):
    """A document with its grounds. A mark's points are shares of its page's width and height."""


@dataclass(frozen=True)
class Group:
    """Unknown documents that seem to be of one type, with a suggested name."""

    name: str
    reviews: list[Member]


@dataclass(frozen=True)
class Receipt:
    """What came of an answer. `passed` are the ids that were gone, answered already, or not movable."""

    id: str
    type: str | None
    filed: int
    taught: int
    passed: list[str]


class Turn(BaseModel):
    """A reviewer's request for documents."""

    reviewer: Annotated[str, Field(max_length=100, description="Any text that no other reviewer uses.")]
    keep: Annotated[list[str], Field(description="The ids in hand. The first is on screen.")] = []
    skip: list[str] = []
    count: Annotated[int, Field(ge=0, le=10)] = 3


class GivenAnswer(BaseModel):
    """A person's word on some documents."""

    reviews: Annotated[list[str], Field(description="The ids of the documents that are of the type.")] = []
    type: Annotated[str | None, Field(description="Null sets them aside, and teaches nothing.")]
    others: Annotated[list[str], Field(alias="not", description="The ids of those that are not.")] = []
    overrule: Annotated[bool, Field(description="Also change what somebody has just answered.")] = False


@router.get("/reviews")
def list_reviews(window: Window, service: CurrentService) -> list[Review]:
    """List what waits, oldest first."""
    return [_review(each, service) for each in list(service.reviews.queue.waiting().values())[window]]


@router.post("/reviews/next")
def next_reviews(turn: Turn, service: CurrentService) -> list[Review]:
    """Give documents that no other reviewer is given for 30 seconds. Asking again renews them."""
    return [
        _review(each, service)
        for each in service.reviews.next(turn.reviewer, turn.keep, turn.skip, turn.count)
    ]


@router.get("/reviews/{id}")
def get_review(id: str, service: CurrentService) -> Case:
    """Give a document with its grounds, as the model sees it now."""
    result, grounds = service.reviews.grounds(document := service.reviews.get(id))
    return Case(**vars(replace(_review(document, service), result=result)), **vars(grounds))


@router.get("/reviews/{id}/pages/{number}", **gives(Jpeg.media_type))
def review_page(id: str, number: int, service: CurrentService) -> Jpeg:
    """Give a document's page as a picture."""
    return Jpeg(
        service.sorter.reader.page(as_input(service.archive.path_of(service.reviews.get(id))), number)
    )


@router.get("/reviews/{id}/thumbnail", **gives(Jpeg.media_type))
def review_thumbnail(id: str, service: CurrentService) -> Jpeg:
    """Give a small picture of a document."""
    return Jpeg(service.reviews.thumbnail(service.reviews.get(id)))


@router.get("/groups")
def list_groups(service: CurrentService) -> list[Group]:
    """List the documents of no known type, in groups that each seem to be one. The largest comes first."""
    return [
        Group(name, [Member(each.id, each.name) for each in own]) for name, own in service.reviews.groups()
    ]


@router.post("/answers")
def answer(answer: GivenAnswer, service: CurrentService) -> Receipt:
    """File any documents under this type, and teach it. What still waits is then decided again."""
    given = service.reviews.answer(answer.reviews, answer.type, answer.others, answer.overrule)
    service.wake()
    filed = sum(each.id not in answer.others for each in given.documents)
    taught = sum(each.change in (Change.ADDED, Change.MOVED) for each in given.learned)
    return Receipt(str(given.id), given.type, filed, taught, [*given.passed])


@router.delete("/answers/{id}")
def undo(id: str, service: CurrentService) -> list[Review]:
    """Take back an answer, and what docsort has filed because of it."""
    if not (id.isdecimal() and len(id) < 19 and int(id)):
        raise GoneError("There is no such answer.")
    documents = service.reviews.corrections.undo(int(id))
    service.wake()
    return [_review(each, service) for each in documents]


def _review(document: Document, service: CurrentService) -> Review:
    reviews = service.reviews
    return Review(
        document.id,
        document.name,
        reviews.question(document),
        document.type,
        reviews.results.result(document),
    )
