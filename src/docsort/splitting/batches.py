"""Cutting one file into its documents, with its pages spread over all workers."""

import heapq
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from docsort.errors import DocumentError, ModelError
from docsort.features.pages import LEADING_PAGES, PageFeatures, load
from docsort.methods import DEFAULT_METHOD
from docsort.methods.cutting import Samples
from docsort.methods.untaught import Untaught
from docsort.model import Example, ModelFolder
from docsort.reading import limits
from docsort.reading.sources import Input, as_input
from docsort.results import Batch, Cutting, Part, Progress, Status
from docsort.sorter import jobs as work
from docsort.sorter.snapshots import Snapshots
from docsort.splitting import page_jobs
from docsort.splitting.spans import Span, spans
from docsort.workers.pool import Pool, Rank

SAMPLES = 10  # Examples of a type whose pages are compared with a batch's.
AT_ONCE = 25  # For one opening of the file, which costs a long one about as much as a page.


class Batches:
    """Threads may share it."""

    def __init__(
        self, store: ModelFolder, pool: Pool, snapshots: Snapshots, settings: Callable[[], dict[str, str]]
    ) -> None:
        self._store, self._pool, self._snapshots, self._settings = store, pool, snapshots, settings
        self._known: page_jobs.Knowledge | None = None
        self._lock = threading.Lock()

    def cut(self, item: Input, cutting: Cutting, progress: Progress = lambda *_: None, id: str = "") -> Batch:
        """`id` is the content's, if the caller has it already."""
        snapshot = self._snapshots.current(self._pool.jobs)
        with _on_disk(item) as path:
            file = Input(item.path, path)
            [count] = self._pool.map(page_jobs.count, snapshot.ocr, [file], seconds=limits.MAX_SECONDS)
            if isinstance(count, DocumentError):
                return failed(item.path, count)
            if snapshot.taught and (id or work.identity(path)) in snapshot.taught:  # As one document.
                [result] = work.classify_all(self._pool, snapshot, [file])
                return Batch(item.path, (Span([*range(1, count + 1)]).part(result, item.path),))

            known, readings = self._knowledge(snapshot, cutting), dict[int, bytes]()

            def read() -> Iterator[page_jobs.Leaf]:
                found = self._each(page_jobs.look_at, known, (file, cutting), range(1, count + 1))
                for number, each in enumerate(found, 1):
                    progress(number, count)
                    leaf, readings[number] = (each, b"") if isinstance(each, DocumentError) else each
                    yield leaf

            found, dropped = spans(read(), known.samples, cutting.drop_blank)
            return Batch(item.path, self.judge(file, found, readings), tuple(dropped))

    def judge(self, file: Input, found: Sequence[Span], readings: Mapping[int, bytes]) -> tuple[Part, ...]:
        """Return the answer for each part.

        An accepted first page settles it, since the cuts have shown that no second document follows.
        """
        snapshot = self._snapshots.current(self._pool.jobs)
        stops_early = self._settings()["method"] == DEFAULT_METHOD

        def is_settled(span: Span) -> bool:
            accepted = span.first and span.first.status is Status.ACCEPTED
            alike = len(span.pages) == 1 or (not snapshot.rule_evaluator and accepted and stops_early)
            return bool(span.first and alike)

        again = [{k: readings.get(k, b"") for k in span.pages} for span in found if not is_settled(span)]
        answers, parts = self._each(page_jobs.classify, snapshot, file, again), []
        for span in found:
            result = span.first if span.first and is_settled(span) else next(answers)
            if isinstance(result, DocumentError):
                result, span = work.failure(result), Span(span.pages) if len(found) == 1 else span
            parts.append(span.part(result, file.path))
        return tuple(parts)

    def write(self, folder: Path, parts: Sequence[tuple[str, Sequence[tuple[Path, int]]]]) -> list[Path]:
        """Each stem, with the pages that it gets, becomes a file in the folder."""
        written = []
        for each in self._each(page_jobs.write, None, folder, parts):
            if isinstance(each, DocumentError):
                raise each
            written.append(each)
        return written

    def _each[State, Shared, Item, Answer](
        self,
        function: Callable[[State, tuple[Shared, Sequence[Item]]], list[Answer]],
        state: State,
        shared: Shared,
        items: Sequence[Item],
    ) -> Iterator[Answer | DocumentError]:
        """In runs that shrink, so that the workers finish together. One that fails is done item by item."""
        runs, start = [], 0
        while start < len(items):
            end = start + min(1 + (len(items) - start) // (4 * self._pool.jobs), AT_ONCE)
            runs.append(items[start:end])
            start = end

        def mapped(runs: Sequence[Sequence[Item]]) -> Iterator[list[Answer] | DocumentError]:
            requests = ((shared, run) for run in runs)
            return self._pool.map(function, state, requests, seconds=limits.MAX_SECONDS, rank=Rank.BULK)

        for run, found in zip(runs, mapped(runs), strict=True):
            again = isinstance(found, DocumentError) and len(run) > 1
            for each in mapped([[item] for item in run]) if again else [found]:
                yield from [each] if isinstance(each, DocumentError) else each

    def _knowledge(self, snapshot: work.Snapshot, cutting: Cutting) -> page_jobs.Knowledge:
        if cutting.only_separators:
            return page_jobs.Knowledge(work.Snapshot(snapshot.ocr, Untaught()), Samples(()))
        with self._lock:
            if not self._known or self._known.snapshot is not snapshot:
                self._known = page_jobs.Knowledge(snapshot, Samples(self._examples(snapshot)))
            return self._known

    def _examples(self, snapshot: work.Snapshot) -> Iterator[tuple[str, list[PageFeatures]]]:
        """A method keeps only an example's first pages. The others are read once, when first needed."""
        by_type: dict[str, list[Example]] = {}
        for example in self._store.examples():
            by_type.setdefault(example.type, []).append(example)
        chosen = (each for own in by_type.values() for each in heapq.nsmallest(SAMPLES, own, lambda e: e.id))
        extractor = snapshot.extractor
        stored = {each: self._snapshots.features(each.id, extractor) for each in chosen}
        kept = {each: load(data)[:LEADING_PAGES] for each, data in stored.items() if data}
        later = self._store.later_pages(extractor)
        new = [each for each in kept if each.id not in later]
        requests = ((as_input(each.path), kept[each][-1].number, len(kept[each])) for each in new)
        answers = self._pool.map(page_jobs.later_pages, snapshot.ocr, requests, seconds=limits.MAX_SECONDS)
        if read := {
            each.id: data for each, data in zip(new, answers, strict=True) if isinstance(data, bytes)
        }:
            with suppress(ModelError):  # A read-only model still splits.
                self._store.cache_later_pages(extractor, read)
        later |= read
        for each, pages in kept.items():
            yield each.type, pages + (load(later[each.id]) if each.id in later else [])


def failed(path: str | None, error: DocumentError) -> Batch:
    return Batch(path, (Span().part(work.failure(error), path),))


@contextmanager
def _on_disk(item: Input) -> Iterator[Path]:
    """Or each run of pages would take a copy of the whole file to its worker."""
    if isinstance(item.content, Path):
        yield item.content
        return
    with TemporaryDirectory(prefix="docsort-") as folder:
        (path := Path(folder, "batch")).write_bytes(item.content)
        yield path
