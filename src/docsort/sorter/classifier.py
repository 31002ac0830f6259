"""The public object: a model folder, and workers that read for it."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Self

from docsort.errors import UsageError
from docsort.methods import DEFAULT_METHOD, Method, method_named
from docsort.methods.protocol import Advising
from docsort.model import Example, ModelFolder
from docsort.names import type_name
from docsort.ocr import engine
from docsort.reading.sources import Input, Source, as_input, as_inputs
from docsort.results import Advice, Batch, Concern, Cutting, Explanation, Result
from docsort.sorter import jobs as work
from docsort.sorter.auditing.audit import Audit
from docsort.sorter.snapshots import Snapshots
from docsort.sorter.studies import Studies
from docsort.sorter.teaching.learning import Learned, learn_all
from docsort.sorter.teaching.planning import make_plan
from docsort.sorter.teaching.plans import Plan, carry_out
from docsort.splitting.batches import Batches
from docsort.workers.pool import Pool

ENOUGH = 5  # Examples of a type.


class Sorter:
    """Learns types into a model folder, and classifies with it. Threads and processes may share the folder.

    `ocr` and `method` default to what the model was taught with, and are kept by the next `learn`.
    `cluster` is the address of a Dask scheduler, whose workers then read for all but `split`.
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
        self._store, self._pool = ModelFolder(folder), Pool(jobs, cluster)
        self._local = self._pool if cluster is None else Pool(jobs)  # For jobs that need this disk.
        self.folder, self.jobs = self._store.folder, self._pool.jobs
        self._chosen = {
            key: value
            for key, value in {"ocr": ocr and engine.canonical(ocr), "method": method}.items()
            if value
        }
        # Not a bound method: a cycle would keep the workers alive after the sorter's last use.
        recipe = partial(_recipe, self._store, self._chosen)
        settings = partial(_settings, self._store, self._chosen)
        self._snapshots = Snapshots(self._store, self._pool, recipe)
        self.studies = Studies(self._store, self._local, self._snapshots, recipe, settings)
        self.batches = Batches(self._store, self._local, self._snapshots, settings)
        self.audit = Audit(self._store, partial(_learn_many, self._store, self._pool, self._chosen))

    @property
    def method(self) -> str:
        return _settings(self._store, self._chosen)["method"]

    def learn(self, type: str, sources: Source | Iterable[Source]) -> list[Learned]:
        """Teach or correct: a document that is known under another type moves to this one."""
        name = type_name(type)
        return list(self.learn_many((name, item) for item in as_inputs(sources, [self.folder])))

    def learn_folder(self, folder: str | os.PathLike[str]) -> list[Learned]:
        """Each subfolder is a type. In a folder that `sort` has filled, only what a person placed counts."""
        return list(self.learn_plans([self.plan(folder)]))

    def plan(self, folder: str | os.PathLike[str]) -> Plan:
        """What `learn_folder` would do, and notes on what it would pass over."""
        return make_plan(Path(folder), self._store)

    def learn_plans(self, plans: Sequence[Plan]) -> Iterator[Learned]:
        return carry_out(plans, self._store, self.learn_many)

    def learn_many(self, examples: Iterable[tuple[str, Source | Input]]) -> Iterator[Learned]:
        """Pairs of type and document: parallel, in order, and each saved as it is yielded."""
        return _learn_many(self._store, self._pool, self._chosen, examples)

    def classify(self, source: Source | Input) -> Result:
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

        snapshot, again = self._snapshots.current(workers), False
        while True:
            results = work.classify_all(self._pool, snapshot, chain([*ahead], map(noted, inputs)), not again)
            for count, result in enumerate(results):
                # A document is decided twice at most, or a model that keeps changing would stall the batch.
                if (count or not again) and (latest := self._snapshots.after(snapshot)) is not snapshot:
                    break
                ahead.popleft()
                yield result
            else:
                return
            snapshot, again = latest, True

    def split(
        self,
        source: Source,
        *,
        drop_blank: bool = False,
        separators: str | Iterable[str] = (),
        only_separators: bool = False,
    ) -> Batch:
        """Say which pages of a scanned batch make each document. `separators` are barcodes beside PATCHT."""
        return self.batches.cut(as_input(source), Cutting.of(drop_blank, separators, only_separators))

    def explain(self, source: Source, *, picture: bool = False) -> Explanation:
        return work.explain(self._pool, self._snapshots.current(1), as_input(source), picture)

    def types(self) -> dict[str, list[Example]]:
        found: dict[str, list[Example]] = {}
        for example in sorted(self._store.examples(), key=lambda example: (example.type, example.name)):
            found.setdefault(example.type, []).append(example)
        return found

    def advice(self) -> list[Advice]:
        """Return the doubts about examples that look mislabelled or cannot be read, and about whole types."""
        sizes = {type: len(own) for type, own in self.types().items() if len(own) < ENOUGH}
        found = [
            Advice(Concern.MORE, type, f"{type} has {size} of the {ENOUGH} examples that a type should have.")
            for type, size in sizes.items()
        ]
        if self.method == DEFAULT_METHOD and isinstance(model := self._snapshots.current(0).model, Advising):
            found += [
                each for each in model.advise() if not (each.concern is Concern.MORE and each.type in sizes)
            ]
        return sorted(found + self._snapshots.unreadable(), key=lambda each: (each.type, each.reason))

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
        self._local.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _settings(store: ModelFolder, chosen: dict[str, str]) -> dict[str, str]:
    return {"method": DEFAULT_METHOD, "ocr": engine.DEFAULT} | store.settings() | chosen


def _learn_many(
    store: ModelFolder, pool: Pool, chosen: dict[str, str], examples: Iterable[tuple[str, Source | Input]]
) -> Iterator[Learned]:
    return learn_all(store, pool, _recipe(store, chosen), _settings(store, chosen), examples)


def _recipe(store: ModelFolder, chosen: dict[str, str]) -> work.ReadSettings[Method]:
    settings = _settings(store, chosen)
    return work.ReadSettings(method_named(settings["method"]), settings["ocr"])
