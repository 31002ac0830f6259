"""Turning documents into examples."""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from docsort.errors import DocumentError, UsageError
from docsort.names import type_name
from docsort.sorter import jobs as work
from docsort.sorter.pool import Pool
from docsort.sorter.sources import Input, Source, as_input
from docsort.store import Change, Store


@dataclass(frozen=True)
class Learned:
    """What became of one example. `change` is None, and `error` says why, if it was not learned."""

    path: str | None
    type: str
    change: Change | None
    error: str | None = None


Learner: TypeAlias = "Callable[[Iterable[tuple[str, Source | Input]]], Iterator[Learned]]"


def learn_all(
    store: Store,
    pool: Pool,
    recipe: work.Recipe,
    settings: dict[str, str],
    examples: Iterable[tuple[str, Source | Input]],
) -> Iterator[Learned]:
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
            data = _checked(item, answer.id, type, taught)
        except DocumentError as error:
            yield Learned(item.path, type, None, work.failure(error).reason)
            continue
        store.configure(**settings)
        name = Path(item.path).name if item.path else answer.id[:12]
        change = store.add(type, name, data, extractor, answer.features)
        yield Learned(item.path, type_name(type), change)


def _checked(item: Input, id: str, type: str, taught: dict[str, str]) -> bytes:
    """The example's content, if it is still what was read, and may be learned under this type."""
    try:
        name = type_name(type)
    except UsageError as error:
        raise DocumentError(f"has no usable type. {error}") from error
    if taught.setdefault(id, name) != name:
        raise DocumentError(f"is also given as an example of {taught[id]!r}. Keep it under one type only.")
    with item.open() as file:
        data = file.read()
    if hashlib.sha256(data).hexdigest() != id:
        raise DocumentError("changed while it was being read. Learn it again once it is complete.")
    return data
