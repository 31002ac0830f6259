"""Teaches a model, and classifies documents with it. It knows nothing of sorted folders."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sized
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Self

from docsort.errors import RuleError, UsageError
from docsort.methods import DEFAULT_METHOD, Method, method_named
from docsort.methods.protocol import Advising
from docsort.model import Example, ModelFolder
from docsort.names import type_name
from docsort.ocr import engine
from docsort.reading.sources import Input, Source, as_input, as_inputs
from docsort.results import Advice, Classified, Concern, Explanation, Result
from docsort.sorter import jobs as work
from docsort.sorter.learning import Learned, learn_all
from docsort.sorter.reader import Reader
from docsort.sorter.snapshots import Snapshots
from docsort.workers.pool import Pool

ENOUGH = 5  # Examples of a type.


class Classifier:
    """Learns types into a model folder, and classifies with it. Threads and processes may share the folder.

    `ocr` and `method` default to what the model was taught with, and are kept by the next `learn`.
    `cluster` is the address of a Dask scheduler, whose workers then read for all but `split`.
    `jobs=0` reads in this process, with no time limit and no protection from a decoder's crash.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        jobs: int | None = None,
        ocr: str | None = None,
        method: str | None = None,
        cluster: str | None = None,
    ) -> None:
        self.model, self._pool = ModelFolder(folder), Pool(jobs, cluster)
        self.local_pool = self._pool if cluster is None else Pool(jobs)  # For jobs that need this disk.
        self.folder, self.jobs = self.model.folder, self._pool.jobs
        chosen = {
            key: value
            for key, value in {"ocr": ocr and engine.canonical(ocr), "method": method}.items()
            if value
        }
        # Not bound methods: a cycle would keep the workers alive after the classifier's last use.
        self.settings = partial(_settings, self.model, chosen)
        self.read_settings = partial(_read_settings, self.model, chosen)
        self.snapshots = Snapshots(self.model, self._pool, self.read_settings)
        self.reader = Reader(self.local_pool, self.snapshots, self.read_settings)

    @property
    def method(self) -> str:
        """The name of the model's method."""
        return self.settings()["method"]

    def learn(self, type: str, sources: Source | Iterable[Source]) -> list[Learned]:
        """Teach documents as a type. One that is known under another type changes to this one."""
        name = type_name(type)
        return list(self.learn_many((name, item) for item in as_inputs(sources, [self.folder])))

    def learn_many(self, examples: Iterable[tuple[str, Source | Input]]) -> Iterator[Learned]:
        """Teach pairs of type and document, in parallel and in order. Each is saved as it is yielded."""
        return learn_all(self.model, self._pool, self.read_settings(), self.settings(), examples)

    def classify(self, source: Source | Input) -> Result:
        """Return a document's result. A file that cannot be read has the status `error`."""
        [found] = work.classify_all(self._pool, self.snapshots.current(1), [as_input(source)])
        return found.result

    def classify_many(self, sources: Source | Iterable[Source]) -> Iterator[Result]:
        """Yield each document's result, in parallel and in order. A folder stands for the files in it."""
        workers = len(sources) if isinstance(sources, Sized) else self.jobs
        return (each.result for each in self.classify_inputs(as_inputs(sources, [self.folder]), workers))

    def classify_inputs(
        self, inputs: Iterator[Input], workers: int, keep_lines: bool = False
    ) -> Iterator[Classified]:
        """Yield each input's result, and with `keep_lines` the lines that were read for it.

        What is taught between two results counts for the second, though the workers had read ahead.
        """
        ahead = deque[Input]()

        def noted(item: Input) -> Input:
            ahead.append(item)
            return item

        snapshot, again = self.snapshots.current(workers), False
        while True:
            remaining = chain([*ahead], map(noted, inputs))
            results = work.classify_all(self._pool, snapshot, remaining, not again, keep_lines)
            for count, result in enumerate(results):
                # A document is decided twice at most, or a model that keeps changing would stall the batch.
                if (count or not again) and (latest := self.snapshots.after(snapshot)) is not snapshot:
                    break
                ahead.popleft()
                yield result
            else:
                return
            snapshot, again = latest, True

    def explain(self, source: Source, *, picture: bool = False) -> Explanation:
        """Return a document's result with its grounds, and with `picture` a PNG that shows them."""
        return work.explain(self._pool, self.snapshots.current(1), as_input(source), picture)

    def types(self) -> dict[str, list[Example]]:
        """Return each type's examples."""
        found: dict[str, list[Example]] = {}
        for example in sorted(self.model.examples(), key=lambda example: (example.type, example.name)):
            found.setdefault(example.type, []).append(example)
        return found

    def advice(self) -> list[Advice]:
        """Return the doubts about examples that look mislabelled or cannot be read, and about whole types."""
        sizes = {type: len(own) for type, own in self.types().items() if len(own) < ENOUGH}
        found = [
            Advice(Concern.MORE, type, f"{type} has {size} of the {ENOUGH} examples that a type should have.")
            for type, size in sizes.items()
        ]
        if self.method == DEFAULT_METHOD and isinstance(model := self.snapshots.current(0).model, Advising):
            found += [
                each for each in model.advise() if not (each.concern is Concern.MORE and each.type in sizes)
            ]
        return sorted(found + self.snapshots.unreadable(), key=lambda each: (each.type, each.reason))

    def described_types(self) -> list[str]:
        """Return the types that `rules.toml` describes, with examples or without."""
        return self.snapshots.described_types()

    def valid_described_types(self) -> list[str]:
        """Return the types that the rules describe, or none if the rules have a mistake."""
        with suppress(RuleError):
            return self.described_types()
        return []

    def rename(self, old: str, new: str) -> int:
        """Rename a type, or merge it into `new`, and return how many examples changed type."""
        # The old name would live on as a type of its own, and its rules would contradict the examples.
        if type_name(old) != type_name(new) and type_name(old) in self.described_types():
            raise UsageError(f"{self.model.rules}: still describes {old!r}. Rename the type there first.")
        return self.model.rename(old, new)

    def close(self) -> None:
        """Stop the workers now, and not when the program ends. They start again if needed."""
        self._pool.close()
        self.local_pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _settings(store: ModelFolder, chosen: dict[str, str]) -> dict[str, str]:
    return {"method": DEFAULT_METHOD, "ocr": engine.DEFAULT} | store.settings() | chosen


def _read_settings(store: ModelFolder, chosen: dict[str, str]) -> work.ReadSettings[Method]:
    settings = _settings(store, chosen)
    return work.ReadSettings(method_named(settings["method"]), settings["ocr"])
