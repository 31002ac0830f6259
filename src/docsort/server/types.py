"""Routes on the model's types and examples. A type's name may be anything, so it is never in a path."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body

from docsort.errors import GoneError
from docsort.model import Example as Kept
from docsort.names import type_name
from docsort.reading.sources import as_input
from docsort.results import Advice
from docsort.server.schemas import Jpeg, Room, Window, gives

Text = Annotated[str, Body(embed=True)]

router = APIRouter(prefix="/api", tags=["types"])


@dataclass(frozen=True)
class Type:
    type: str
    examples: int
    rules: bool


@dataclass(frozen=True)
class Example:
    id: str
    name: str
    type: str


@dataclass(frozen=True)
class Changed:
    examples: int


@router.get("/types")
def list_types(room: Room) -> list[Type]:
    described = room.sorter.described_types()
    return [Type(name, len(own), name in described) for name, own in sorted(room.catalogue.types().items())]


@router.post("/types/rename")
def rename_type(old: Text, new: Text, room: Room) -> Changed:
    """Merges the two if `new` exists. Documents that are filed stay in their folder."""
    _examples_of(old, room)
    return _changed(room.sorter.rename(old, new), room)


@router.delete("/types")
def forget_type(type: str, room: Room) -> Changed:
    """Remove a type's examples from the model. Documents that are filed stay."""
    _examples_of(type, room)
    return _changed(room.sorter.forget(type), room)


@router.get("/advice")
def list_advice(room: Room) -> list[Advice]:
    """Examples that look mislabelled, types that look like one, and types that need more examples."""
    return room.catalogue.advice()


@router.get("/examples")
def list_examples(type: str, window: Window, room: Room) -> list[Example]:
    return [*map(_shown, _examples_of(type, room)[window])]


@router.get("/examples/{id}")
def get_example(id: str, room: Room) -> Example:
    return _shown(room.catalogue.example(id))


@router.put("/examples/{id}")
def move_example(id: str, type: Text, room: Room) -> Example:
    room.catalogue.move(id, type)
    room.nudge()
    return get_example(id, room)


@router.delete("/examples/{id}", status_code=204)
def forget_example(id: str, room: Room) -> None:
    _changed(room.sorter.forget_example(room.catalogue.example(id)), room)


@router.get("/examples/{id}/thumbnail", **gives(Jpeg.media_type))
def example_thumbnail(id: str, room: Room) -> Jpeg:
    return Jpeg(room.catalogue.thumbnail(room.catalogue.example(id)))


@router.get("/examples/{id}/pages/{number}", **gives(Jpeg.media_type))
def example_page(id: str, number: int, room: Room) -> Jpeg:
    return Jpeg(room.sorter.studies.page(as_input(room.catalogue.example(id).path), number))


def _examples_of(type: str, room: Room) -> list[Kept]:
    if (own := room.catalogue.types().get(type_name(type))) is None:
        raise GoneError(f"There is no type {type!r}.")
    return own


def _shown(example: Kept) -> Example:
    return Example(example.id, example.name, example.type)


def _changed(count: int, room: Room) -> Changed:
    room.nudge()
    return Changed(count)
