"""Lists the pages whose cuts are in doubt, and cuts them anew as a person says."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from docsort import disk
from docsort.archive import batches, readings
from docsort.archive.batches import Cuts, Pages, PartPages
from docsort.archive.documents import Document, Hold, Kind
from docsort.archive.folder import SortedFolder
from docsort.errors import FolderError, GoneError, UsageError
from docsort.pipeline.ingest import Ingest, staging, write_parts
from docsort.results import Part
from docsort.sorter.classifier import Classifier
from docsort.splitting.batches import Batches
from docsort.splitting.spans import Span


@dataclass(frozen=True)
class DoubtfulRun:
    """Documents that follow one another in a batch, with a doubtful cut between each two."""

    cuts: Cuts
    parts: list[tuple[PartPages, Path]]

    @property
    def id(self) -> str:
        """Names it for as long as its pages wait."""
        return f"{self.cuts.key[:16]}-{min(self.pages)}-{max(self.pages)}"

    @property
    def pages(self) -> dict[int, tuple[Path, int]]:
        """The file that each page is in now, and its number there, by its number in the batch."""
        return {page: (path, k) for part, path in self.parts for k, page in enumerate(part.pages, 1)}


class DoubtfulCuts:
    """Finds and settles the doubtful cuts of one sorted folder. Thread-safe."""

    def __init__(self, classifier: Classifier, cutter: Batches, folder: SortedFolder) -> None:
        self._classifier, self._cutter = classifier, cutter
        self._folder, self._archive = folder, folder.archive

    def waiting(self) -> list[DoubtfulRun]:
        """Return the runs that wait for a person, oldest first."""
        held = "SELECT batch FROM documents WHERE type IS NULL AND gone = 0 AND hold = ?"
        found = batches.load(self._archive, f"key IN ({held}) ORDER BY rowid", Hold.CUT)
        return [run for cuts in found for run in self._runs(cuts)]

    def get(self, id: str) -> DoubtfulRun:
        """Return the run with this id."""
        for run in self.waiting():
            if run.id == id:
                return run
        raise GoneError("Those pages no longer wait. Somebody has cut them, or moved their files.")

    def settle(self, id: str, starts: Collection[int]) -> list[Part]:
        """Cut a run before these pages, and file each document.

        The old files may be the pages' only copy, so they go once the new ones are filed and recorded.
        """
        with staging(self._folder.root, self.get(id).cuts.key) as stage:
            run = self.get(id)
            groups, old = _groups([*run.pages], starts), {part.pages: path for part, path in run.parts}
            drafts = write_parts(
                self._cutter, stage, run.cuts.name, [each for each in groups if each not in old], run.pages
            )
            documents = batches.documents_of(self._archive, run.cuts.key)
            ingest = Ingest(self._classifier, self._cutter, self._folder, move=True)
            source = documents[min(old)].source
            scans = dict(zip(groups, ingest.read([(old | drafts)[each] for each in groups]), strict=True))

            def file(pages: Pages) -> Part:
                part = Span([*pages]).part(scans[pages].results[0], run.cuts.name)
                filed = ingest.file_one(replace(scans[pages], source=source, cuts=run.cuts), part)
                if filed.problem:
                    raise FolderError(f"{scans[pages].path.name}: {filed.problem}")
                return replace(part, destination=str(filed.destination))

            others = [part for part in run.cuts.parts if part.pages not in old]
            batches.save(self._archive, replace(run.cuts, recutting=True))
            try:
                parts = {pages: file(pages) for pages in drafts}
                with self._archive.transaction():
                    settled = sorted([*others, *map(PartPages, groups)])
                    batches.save(self._archive, replace(run.cuts, parts=settled, recutting=True))
                    for kept in (self._folder.locate(documents[pages]) for pages in groups if pages in old):
                        self._archive.save(kept, replace(kept, hold=None))
            finally:
                self.finish_recutting(run.cuts.key)
            return [parts.get(pages) or file(pages) for pages in groups]

    def finish_recutting(self, key: str | None = None) -> None:
        """Delete each document that is no part in its batch's cuts, if the parts hold all its pages."""
        archive = self._archive
        with archive.locked():
            for cuts in batches.load(archive, "recutting AND key = ifnull(?, key)", key):
                documents = batches.documents_of(archive, cuts.key)
                planned = {part.pages for part in cuts.parts}
                intact = {pages for pages, each in documents.items() if self._is_intact(each)}
                safe = {page for pages in planned & intact for page in pages}
                spare = [documents[pages] for pages in intact - planned if safe >= {*pages}]
                for document in spare:  # First, since that needs no free space.
                    archive.path_of(document).unlink()
                with archive.transaction():
                    for document in spare:
                        archive.save(document, replace(document, gone=True, ingested=False), Kind.REMOVED)
                    readings.erase(archive, {each.content for each in spare})
                    batches.save(archive, replace(cuts, recutting=False))

    def _is_intact(self, document: Document) -> bool:
        return disk.content_hash(self._archive.path_of(document)) == document.content

    def _runs(self, cuts: Cuts) -> Iterator[DoubtfulRun]:
        """Yield a batch's runs. A file that somebody has moved or edited is theirs, and in none."""
        documents, run = batches.documents_of(self._archive, cuts.key), list[tuple[PartPages, Path]]()
        for part in cuts.parts:
            document = documents.get(part.pages)
            waits = document and document.hold == Hold.CUT and self._archive.is_in_place(document)
            if run and not (waits and part.pages[0] in run[-1][0].doubts):
                yield DoubtfulRun(cuts, run)
                run = []
            if document and waits:
                run.append((part, self._archive.path_of(document)))
        if run:
            yield DoubtfulRun(cuts, run)


def _groups(pages: list[int], starts: Collection[int]) -> list[Pages]:
    """Return the pages of each document, given the pages that start one."""
    if strays := set(starts) - set(pages):
        raise UsageError(f"Page {min(strays)} is not among these. Name pages from {pages[0]} to {pages[-1]}.")
    cuts = [k for k, page in enumerate(pages) if not k or page in starts]
    return [tuple(pages[start:end]) for start, end in pairwise([*cuts, len(pages)])]
