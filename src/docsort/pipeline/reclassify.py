"""Decides documents of the archive again, and moves those whose answer has changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched

from docsort import disk
from docsort.archive import answers, filing, readings
from docsort.archive.documents import ASIDE, DOCSORT, ERROR, IS_TO_RECHECK, Document, Kind, folder_for
from docsort.archive.folder import SortedFolder
from docsort.archive.transfer import CHANGED, checked_version, filing_in, remove_original
from docsort.errors import DocumentError
from docsort.names import folder_name
from docsort.reading.sources import Input, as_input
from docsort.results import Explanation, Reading, Result
from docsort.sorter import jobs as work
from docsort.sorter.auditing.audit import Audit
from docsort.sorter.classifier import Classifier
from docsort.workers.tasks import Rank

AT_ONCE = 16  # Documents for each worker. Between two rounds, a newer model takes over.


class Reclassifier:
    """Reads, decides and refiles the documents of one sorted folder. Thread-safe."""

    def __init__(self, classifier: Classifier, folder: SortedFolder) -> None:
        self.classifier, self.folder, self.archive = classifier, folder, folder.archive
        self._audit = Audit(classifier.folder)

    def input_of(self, document: Document) -> Input:
        """Return a document's file in the form that workers take."""
        return as_input(self.archive.path_of(document))

    def read(self, documents: Sequence[Document], rank: Rank = Rank.AWAITED) -> list[Reading | DocumentError]:
        """Return each document's full reading, from the archive or by reading what its lines leave out."""
        archive, extractor = self.archive, self.classifier.read_settings().extractor
        cached = [readings.cached_reading(archive, each.content, extractor) for each in documents]
        unread = [document for document, reading in zip(documents, cached, strict=True) if not reading]
        requests = [
            (self.input_of(each), readings.known_lines(archive, each.content, extractor)) for each in unread
        ]
        fresh: list[Reading | DocumentError] = []
        for document, found in zip(unread, self.classifier.reader.read(requests, rank), strict=True):
            if isinstance(found, DocumentError) or found[0].content != document.content:
                fresh.append(found if isinstance(found, DocumentError) else DocumentError(CHANGED))
                continue
            readings.keep_reading(archive, *found)
            fresh.append(found[0])
        return [reading or fresh.pop(0) for reading in cached]

    def decide(
        self, model: work.Snapshot, documents: Sequence[Document], rank: Rank, grounds: bool = False
    ) -> Iterator[tuple[Reading | None, Explanation]]:
        """Yield each document's reading, and the model's answer as far as people's rejections allow it."""
        read = list(zip(documents, self.read(documents, rank), strict=True))
        cases = [(self.input_of(document), each) for document, each in read if isinstance(each, Reading)]
        decided = self.classifier.reader.decide(model, cases, rank, grounds)
        for document, reading in read:
            if isinstance(reading, DocumentError):
                yield None, Explanation(work.result_of(reading))
            else:
                found = next(decided)
                yield (
                    reading,
                    replace(found, result=answers.allowed(self.archive, document.content, found.result)),
                )

    def follow(self, document: Document, result: Result, revision: str, afresh: bool = False) -> Document:
        """Move a document to where a new result puts it, unless a person's word or a hold keeps it.

        One that has a type moves only if it is to be rechecked, or if it is sorted `afresh` to another type.
        `revision` is that of the model which gave the result.
        """
        archive = self.archive
        with archive.locked():
            self.folder.catch_up(result.status, result.type)
            before = self.folder.locate(document)
            if before.gone or (before.content, before.answer) != (document.content, document.answer):
                return before
            result = answers.allowed(archive, before.content, result)
            is_unchanged = (result.status, result.type) == (before.status, before.type)
            if is_unchanged and afresh and result.type:  # It may lie under its type's old name.
                is_unchanged = folder_name(result.type) in before.folder.split("/")
            if is_unchanged or result.status == ERROR or not _may_move(before, result, afresh):
                if before.recheck and revision == self.classifier.model.revision():
                    return archive.save(before, replace(before, recheck=False))
                return before
            if copy := self._persons_copy(before, result):
                return copy
            after = filing.move(archive, self.change(before, result, revision, Kind.MOVED))
        if before.type and not archive.is_copy:
            self._audit.log.retract(before.content)
        self.offer(after, result)
        return after

    def recheck(self) -> list[Document]:
        """Decide again each filing whose model no longer stands, and return those that move."""
        moved = []
        for some in batched(
            self.archive.documents(IS_TO_RECHECK), AT_ONCE * self.classifier.jobs, strict=False
        ):
            model = self.classifier.reader.model()
            for document, (_, found) in zip(some, self.decide(model, some, Rank.USUAL), strict=True):
                after = self.follow(document, found.result, model.revision)
                moved += [after] if after.place != document.place else []
        return moved

    def change(self, document: Document, result: Result, revision: str, kind: Kind) -> filing.Filing:
        """Return the change by which docsort files a document under a result. Hold the archive's lock."""
        after = replace(
            document,
            folder=folder_for(result.status, result.type),
            status=result.status.value,
            type=result.type,
            by=DOCSORT,
            confidence=result.confidence,
            reason=result.reason,
            pages=result.pages,
            doubt=None,
            recheck=bool(result.type) and revision != self.classifier.model.revision(),
        )
        cause = answers.latest_answer(self.archive, result.type) if result.type else None
        return filing.Filing(document if document.number else None, after, kind, cause=cause)

    def _persons_copy(self, document: Document, result: Result) -> Document | None:
        """Return the copy of a waiting document that a person has filed, once the waiting file is deleted."""
        archive, source = self.archive, self.archive.path_of(document)
        for copy in archive.with_content(document.content) if document.is_waiting and result.type else ():
            is_copy = copy.type == result.type and not copy.ingested and copy.name == document.name
            if (
                is_copy
                and not archive.is_copy
                and disk.content_hash(archive.path_of(copy)) == document.content
            ):
                with filing_in(archive.root / copy.folder):
                    remove_original(source, checked_version(source, document.content), archive.path_of(copy))
                archive.save(document, replace(document, gone=True), Kind.REMOVED)
                return copy
        return None

    def offer(self, document: Document, result: Result) -> None:
        """Draw lots for a spot check of a document that docsort has just filed."""
        if not self.archive.is_copy:
            self._audit.offer(self.archive.path_of(document), result)


def _may_move(document: Document, result: Result, afresh: bool) -> bool:
    """Return whether docsort may take a document from where it is, for this result."""
    if document.type:
        return document.recheck or (afresh and bool(result.type) and not document.is_decided)
    if document.is_decided:  # A person has put it in a tray.
        return document.is_waiting and not document.hold and bool(result.type)
    return document.status != ASIDE and not document.hold
