"""Routes on the model's types and examples. A type's name may be anything, so it is never in a path."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body

from docsort.errors import GoneError, UsageError
from docsort.model import Example as Kept
from docsort.names import type_name
from docsort.reading.sources import as_input
from docsort.results import Advice
from docsort.server.schemas import CurrentService, Jpeg, Window, gives

Text = Annotated[str, Body(embed=True)]

router = APIRouter(prefix="/api", tags=["types"])


@dataclass(frozen=True)
class Type:
    """A type, with its count of examples and whether rules describe it."""

    type: str
    examples: int
    rules: bool


@dataclass(frozen=True)
class Example:
    """An example of a type."""

    id: str
    name: str
    type: str


@dataclass(frozen=True)
class Changed:
    """How many examples a request has changed."""

    examples: int


@router.get("/types")
def list_types(service: CurrentService) -> list[Type]:
    """List the types."""
    described = service.sorter.described_types()
    return [Type(name, len(own), name in described) for name, own in sorted(service.reviews.types().items())]


@router.post("/types/rename")
def rename_type(
    old: Text, new: Text, service: CurrentService, move: Annotated[bool, Body()] = False
) -> Changed:
    """Rename a type, or merge it into `new`. With `move`, its folder follows."""
    _examples_of(old, service)
    count = service.sorter.rename(old, new, move=move and service.archive.exists, into=service.into)
    service.folder.follow_renames()
    return _changed(count, service)


@router.delete("/types")
def forget_type(type: str, service: CurrentService) -> Changed:
    """Remove a type's examples from the model. Documents that are filed stay."""
    _examples_of(type, service)
    return _changed(service.sorter.forget(type), service)


@router.get("/advice")
def list_advice(service: CurrentService) -> list[Advice]:
    """List the examples that look mislabelled, and the types that look like one or need more examples."""
    return service.advice(service.sorter.model.revision())


@router.get("/examples")
def list_examples(type: str, window: Window, service: CurrentService) -> list[Example]:
    """List a type's examples."""
    return [*map(_shown, _examples_of(type, service)[window])]


@router.get("/examples/{id}")
def get_example(id: str, service: CurrentService) -> Example:
    """Give one example."""
    return _shown(_example(id, service))


@router.put("/examples/{id}")
def move_example(id: str, type: Text, service: CurrentService) -> Example:
    """Give an example another type. If it is a document of the sorted folder, its file moves too."""
    example = _example(id, service)
    answer = service.reviews.corrections.correct(service.archive.with_content(id), type)
    for error in answer.passed.values():
        if not isinstance(error, GoneError):
            raise error
    for learned in answer.learned or service.sorter.learn(type, example.path):
        if learned.error:
            raise UsageError(learned.error)
    service.wake()
    return get_example(id, service)


@router.delete("/examples/{id}", status_code=204)
def forget_example(id: str, service: CurrentService) -> None:
    """Remove an example from the model. Its document stays."""
    _changed(service.sorter.forget_example(_example(id, service)), service)


@router.get("/examples/{id}/thumbnail", **gives(Jpeg.media_type))
def example_thumbnail(id: str, service: CurrentService) -> Jpeg:
    """Give a small picture of an example."""
    return Jpeg(service.example_thumbnail(_example(id, service)))


@router.get("/examples/{id}/pages/{number}", **gives(Jpeg.media_type))
def example_page(id: str, number: int, service: CurrentService) -> Jpeg:
    """Give an example's page as a picture."""
    return Jpeg(service.sorter.reader.page(as_input(_example(id, service).path), number))


def _example(id: str, service: CurrentService) -> Kept:
    if example := service.sorter.model.find(id):
        return example
    raise GoneError("There is no such example. It may have been forgotten.")


def _examples_of(type: str, service: CurrentService) -> list[Kept]:
    if (own := service.reviews.types().get(type_name(type))) is None:
        raise GoneError(f"There is no type {type!r}.")
    return own


def _shown(example: Kept) -> Example:
    return Example(example.id, example.name, example.type)


def _changed(count: int, service: CurrentService) -> Changed:
    service.wake()
    return Changed(count)
