"""Turning documents into examples."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from docsort.errors import DocumentError, UsageError
from docsort.methods import Method
from docsort.model import Change, ModelFolder
from docsort.names import type_name
from docsort.reading.sources import Input, Source, as_input
from docsort.sorter import jobs as work
from docsort.workers.pool import Pool


@dataclass(frozen=True)
class Learned:
    """What became of one example. `change` is None, and `error` says why, if it was not learned."""

    path: str | None
    type: str
    change: Change | None
    error: str | None = None


def learn_all(
    store: ModelFolder,
    pool: Pool,
    recipe: work.ReadSettings[Method],
    settings: dict[str, str],
    examples: Iterable[tuple[str, Source | Input]],
) -> Iterator[Learned]:
    """Read each document, and save it as an example of its type."""
    extractor = recipe.extractor
    waiting, taught = deque[tuple[str, Input]](), dict[str, str]()

    def inputs() -> Iterator[Input]:
        for type, source in examples:
            waiting.append((type, as_input(source)))
            yield waiting[-1][1]

    for answer in work.extract_all(pool, recipe, inputs(), store):
        type, item = waiting.popleft()
        try:
            if isinstance(answer, DocumentError):
                raise answer
            name = _checked(answer.id, type, taught)
            change = keep(store, settings, extractor, name, item, answer)
        except DocumentError as error:
            yield Learned(item.path, type, None, work.failure(error).reason)
        else:
            yield Learned(item.path, name, change)


def keep(
    store: ModelFolder,
    settings: dict[str, str],
    extractor: str,
    type: str,
    item: Input,
    read: work.Extracted,
    decision: str = "",
) -> Change:
    """Save a document as an example, if it is still what was read."""
    with item.open() as file:
        data = file.read()
    if hashlib.sha256(data).hexdigest() != read.id:
        raise DocumentError("changed while it was being read. Learn it again once it is complete.")
    store.configure(**settings)
    name = Path(item.path).name if item.path else read.id[:12]
    return store.add(type, name, data, extractor, read.features, decision)


def _checked(id: str, type: str, taught: dict[str, str]) -> str:
    """Return the type's name, if the example may be learned under it."""
    try:
        name = type_name(type)
    except UsageError as error:
        raise DocumentError(f"has no usable type. {error}") from error
    if taught.setdefault(id, name) != name:
        raise DocumentError(f"is also given as an example of {taught[id]!r}. Keep it under one type only.")
    return name
