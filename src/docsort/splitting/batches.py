"""Cutting one file into its documents, with its pages spread over all workers."""

import heapq
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from docsort.errors import DocumentError, ModelError
from docsort.features.pages import LEADING_PAGES, PageFeatures, load
from docsort.methods import DEFAULT_METHOD
from docsort.methods.cutting import Samples
from docsort.methods.untaught import Untaught
from docsort.model import Example
from docsort.reading import limits
from docsort.reading.sources import Input, as_input
from docsort.results import Batch, Cutting, Lines, Part, Progress, Status
from docsort.sorter import jobs as work
from docsort.sorter.classifier import Classifier
from docsort.splitting import page_jobs
from docsort.splitting.spans import Span, spans
from docsort.workers.pool import Rank

SAMPLES = 10  # Examples of a type whose pages are compared with a batch's.
AT_ONCE = 25  # For one opening of the file, which costs a long one about as much as a page.


class Batches:
    """Cuts files into their documents, and writes those as files. Thread-safe."""

    def __init__(self, classifier: Classifier) -> None:
        self._store, self._pool = classifier.model, classifier.local_pool
        self._snapshots, self._settings = classifier.snapshots, classifier.settings
        self._known: page_jobs.CuttingModel | None = None
        self._lock = threading.Lock()

    def cut(
        self, item: Input, cutting: Cutting, progress: Progress = lambda *_: None, lines: Lines | None = None
    ) -> Batch:
        """Return a file's documents. What is read of each page is put in `lines`."""
        snapshot, lines = self._snapshots.current(self._pool.jobs), {} if lines is None else lines
        with _on_disk(item) as path:
            file = Input(item.path, path)
            [count] = self._pool.map(page_jobs.count, snapshot.ocr, [file], seconds=limits.MAX_SECONDS)
            if isinstance(count, DocumentError):
                return failed(item.path, count)
            if snapshot.taught and work.identity(path) in snapshot.taught:  # As one document.
                [whole] = work.classify_all(self._pool, snapshot, [file], keep_lines=True)
                lines |= whole.lines
                return Batch(item.path, (Span([*range(1, count + 1)]).part(whole.result, item.path),))
            known = self._cutting_model(snapshot, cutting)

            def read() -> Iterator[page_jobs.PageFinding]:
                found = self._each(page_jobs.look_at, known, (file, cutting), range(1, count + 1))
                for number, each in enumerate(found, 1):
                    progress(number, count)
                    finding, lines[number] = (each, []) if isinstance(each, DocumentError) else each
                    yield finding

            found, dropped = spans(read(), known.samples, cutting.drop_blank)
            return Batch(item.path, self.judge(file, found, lines), tuple(dropped))

    def judge(self, file: Input, found: Sequence[Span], lines: Lines) -> tuple[Part, ...]:
        """Return the answer for each part, and add what that reads to `lines`.

        An accepted first page settles it, since the cuts have shown that no second document follows.
        """
        snapshot = self._snapshots.current(self._pool.jobs)
        stops_early = self._settings()["method"] == DEFAULT_METHOD

        def is_settled(span: Span) -> bool:
            accepted = span.first and span.first.status is Status.ACCEPTED
            alike = len(span.pages) == 1 or (not snapshot.rule_evaluator and accepted and stops_early)
            return bool(span.first and alike)

        again = [{k: lines.get(k, []) for k in span.pages} for span in found if not is_settled(span)]
        answers, parts = self._each(page_jobs.classify, snapshot, file, again), []
        for span in found:
            answer = (span.first, {}) if span.first and is_settled(span) else next(answers)
            if isinstance(answer, DocumentError):
                answer, span = (work.failure(answer), {}), Span(span.pages) if len(found) == 1 else span
            lines |= answer[1]
            parts.append(span.part(answer[0], file.path))
        return tuple(parts)

    def write(self, folder: Path, parts: Sequence[tuple[str, Sequence[tuple[Path, int]]]]) -> list[Path]:
        """Write a file in the folder for each stem, with the pages that it gets."""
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
        """Run a job on the items, in runs that shrink so that the workers finish together.

        A run that fails is done again item by item.
        """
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

    def _cutting_model(self, snapshot: work.Snapshot, cutting: Cutting) -> page_jobs.CuttingModel:
        if cutting.only_separators:
            return page_jobs.CuttingModel(work.Snapshot(snapshot.ocr, Untaught()), Samples(()))
        with self._lock:
            if not self._known or self._known.snapshot is not snapshot:
                self._known = page_jobs.CuttingModel(snapshot, Samples(self._examples(snapshot)))
            return self._known

    def _examples(self, snapshot: work.Snapshot) -> Iterator[tuple[str, list[PageFeatures]]]:
        """Yield examples with all their pages. Those that the method does not keep are read once."""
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
    """Return the batch for a file that cannot be cut."""
    return Batch(path, (Span().part(work.failure(error), path),))


@contextmanager
def _on_disk(item: Input) -> Iterator[Path]:
    """Give the document a path, so that no run of pages takes a copy of it to its worker."""
    if isinstance(item.content, Path):
        yield item.content
        return
    with TemporaryDirectory(prefix="docsort-") as folder:
        (path := Path(folder, "batch")).write_bytes(item.content)
        yield path
