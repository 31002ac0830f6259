"""The public object: a model folder, and workers that read for it."""

from __future__ import annotations

import hashlib
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Self

from docsort.errors import DocsortError, DocumentError, UsageError
from docsort.methods import DEFAULT_METHOD, method_named
from docsort.names import type_name
from docsort.ocr import engine
from docsort.reading.files import type_folders
from docsort.results import Explanation, Result
from docsort.sorter import jobs as work
from docsort.sorter.pool import Pool
from docsort.sorter.snapshots import Snapshots
from docsort.sorter.sources import Input, Source, as_input, as_inputs
from docsort.store import Change, Example, Store


@dataclass(frozen=True)
class Learned:
    """What became of one example. `change` is None, and `error` says why, if it was not learned."""

    path: str | None
    type: str
    change: Change | None
    error: str | None = None


class Sorter:
    """Learns types into a model folder, and classifies with it. Threads and processes may share the folder.

    `ocr` and `method` default to what the model was taught with, and are kept by the next `learn`.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        jobs: int | None = None,
        ocr: str | None = None,
        method: str | None = None,
    ) -> None:
        self._store, self._pool = Store(folder), Pool(jobs)
        self.folder = self._store.folder
        self._chosen = {
            key: value
            for key, value in {"ocr": ocr and engine.canonical(ocr), "method": method}.items()
            if value
        }
        # Not a bound method: a cycle would keep the workers alive after the sorter's last use.
        self._snapshots = Snapshots(self._store, self._pool, partial(_recipe, self._store, self._chosen))

    @property
    def method(self) -> str:
        return _settings(self._store, self._chosen)["method"]

    def learn(self, type: str, sources: Source | Iterable[Source]) -> list[Learned]:
        """Teach or correct: a document that is known under another type moves to this one."""
        name = type_name(type)
        return list(self.learn_many((name, item) for item in as_inputs(sources, [self.folder])))

    def learn_folder(self, folder: str | os.PathLike[str]) -> list[Learned]:
        """Each subfolder is a type."""
        found = type_folders(Path(folder), [self.folder])
        return list(self.learn_many((name, path) for name, paths in found.items() for path in paths))

    def learn_many(self, examples: Iterable[tuple[str, Source | Input]]) -> Iterator[Learned]:
        """Pairs of type and document: parallel, in order, and each saved as it is yielded."""
        settings, recipe = _settings(self._store, self._chosen), _recipe(self._store, self._chosen)
        extractor = recipe.extractor
        waiting, taught = deque[tuple[str, Input]](), dict[str, str]()

        def inputs() -> Iterator[Input]:
            for type, source in examples:
                waiting.append((type, as_input(source)))
                yield waiting[-1][1]

        for answer in work.extract_all(self._pool, recipe, inputs(), self._store):
            type, item = waiting.popleft()
            try:
                if isinstance(answer, DocumentError):
                    raise answer
                data = _checked(item, answer.id, type, taught)
            except DocumentError as error:
                yield Learned(item.path, type, None, work.failure(error).reason)
                continue
            self._store.configure(**settings)
            name = Path(item.path).name if item.path else answer.id[:12]
            change = self._store.add(type, name, data, extractor, answer.features)
            yield Learned(item.path, type_name(type), change)

    def classify(self, source: Source) -> Result:
        """A file that cannot be read gives a result with the status `error`, not an exception."""
        [result] = work.classify_all(self._pool, self._snapshots.current(1), [as_input(source)])
        return result

    def classify_many(self, sources: Source | Iterable[Source]) -> Iterator[Result]:
        """Parallel, streamed and in order. A folder stands for the files in it.

        What is taught between two results counts for the second, though the workers had read ahead.
        """
        workers = len(sources) if isinstance(sources, Sized) else self._pool.jobs
        inputs, ahead = as_inputs(sources, [self.folder]), deque[Input]()

        def noted(item: Input) -> Input:
            ahead.append(item)
            return item

        snapshot = latest = self._snapshots.current(workers)
        while True:
            for result in work.classify_all(self._pool, snapshot, chain([*ahead], map(noted, inputs))):
                ahead.popleft()
                yield result
                with suppress(DocsortError):  # A rule file that is being edited does not end a batch.
                    latest = self._snapshots.current(workers)
                if latest is not snapshot:
                    break
            else:
                return
            snapshot = latest

    def explain(self, source: Source, *, picture: bool = False) -> Explanation:
        return work.explain(self._pool, self._snapshots.current(1), as_input(source), picture)

    def types(self) -> dict[str, list[Example]]:
        found: dict[str, list[Example]] = {}
        for example in sorted(self._store.examples(), key=lambda example: (example.type, example.name)):
            found.setdefault(example.type, []).append(example)
        return found

    def described_types(self) -> list[str]:
        """The types that `rules.toml` describes, with examples or without."""
        return self._snapshots.described_types()

    def forget(self, type: str) -> int:
        """Remove a type with all its examples, and return their count."""
        return self._store.forget_type(type)

    def forget_example(self, example: Example | Source) -> bool:
        """Remove one example, given as listed by `types` or as the document itself. False if it is none."""
        id = example.id if isinstance(example, Example) else work.content_id(as_input(example))
        return self._store.forget([id]) > 0

    def rename(self, old: str, new: str) -> int:
        """Merges the two if `new` exists. Returns how many examples changed type."""
        # The old name would live on as a type of its own, and its rules would contradict the examples.
        if type_name(old) != type_name(new) and type_name(old) in self.described_types():
            raise UsageError(f"{self._store.rules}: still describes {old!r}. Rename the type there first.")
        return self._store.rename(old, new)

    def close(self) -> None:
        """Stop the workers now, and not when the program ends. They start again if needed."""
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _settings(store: Store, chosen: dict[str, str]) -> dict[str, str]:
    return {"method": DEFAULT_METHOD, "ocr": engine.DEFAULT} | store.settings() | chosen


def _recipe(store: Store, chosen: dict[str, str]) -> work.Recipe:
    settings = _settings(store, chosen)
    return work.Recipe(method_named(settings["method"]), settings["ocr"])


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
