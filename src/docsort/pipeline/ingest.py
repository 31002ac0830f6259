"""Takes files into a sorted folder: reads each once, cuts it if asked, and files each of its documents."""

import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from docsort import disk
from docsort.archive import answers, batches, filing, transfer
from docsort.archive.batches import Cuts, Pages, PartPages
from docsort.archive.documents import ORIGINALS, OTHER, TRAYS, Document, Doubt, Hold, Kind
from docsort.archive.folder import SortedFolder
from docsort.errors import DocumentError
from docsort.names import folder_name, is_variant, part_stem
from docsort.pipeline.reclassify import Reclassifier
from docsort.reading.files import find_files, writing_in
from docsort.reading.sources import Input, as_input
from docsort.results import Batch, Cutting, Lines, Part, Progress, Result, Status
from docsort.sorter.classifier import Classifier
from docsort.sorter.jobs import failure
from docsort.splitting.batches import Batches, failed
from docsort.splitting.spans import Span

DOUBTFUL_CUT = "It may have been cut in the wrong place. Check that with `docsort serve`."


@dataclass(frozen=True)
class Scan:
    """A file that has been read, and is still to be filed. `content` is its hash from before the reading."""

    path: Path
    source: str
    content: str
    results: Sequence[Result]  # One, or the parts of a batch.
    lines: Lines
    revision: str  # Of the model that gave the results,
    extractor: str  # and the settings that the lines were read with.
    cuts: Cuts | None = None

    @property
    def failure(self) -> str | None:
        """Why the file cannot be read, if it cannot."""
        return self.results[0].reason if [each.status for each in self.results] == [Status.ERROR] else None


@dataclass(frozen=True)
class Filed:
    """A document's result, and where it now is. If it had to stay where it was, `problem` says why."""

    result: Result
    destination: Path | None
    id: str | None = None
    problem: str | None = None


class Ingest:
    """One run of taking files in, for one thread.

    A file with the name and content of a document counts as that document, once in a run.
    With `move`, the originals leave. With `cutting`, each file is a batch.
    """

    def __init__(
        self,
        classifier: Classifier,
        cutter: Batches,
        folder: SortedFolder,
        move: bool,
        cutting: Cutting | None = None,
    ) -> None:
        self._classifier, self._cutter = classifier, cutter
        self._folder, self._archive = folder, folder.archive
        self._move, self._cutting = move, cutting
        self._reclassifier, self._claimed = Reclassifier(classifier, folder), set[str]()

    def run(
        self, files: Sequence[Path], progress: Progress = lambda *_: None
    ) -> Iterator[tuple[Scan, list[Filed]]]:
        """Read and file each file. One that another run has taken away meanwhile is passed over."""
        were_there = {file for file in files if os.path.lexists(file)}
        if not (files or self._folder.root.exists()):
            return
        self._classifier.snapshots.current(len(files))  # A mistake in the model stops it before it writes.
        self._folder.prepare({file.parent for file in files})
        self._folder.refresh()
        if not self._archive.is_copy:
            self._classifier.model.add_sorted_folder(self._folder.root)
        for scan in self.read(files, progress):
            filed = self.file(scan)
            if not (
                any(each.problem for each in filed)
                and scan.path in were_there
                and not os.path.lexists(scan.path)
            ):
                yield scan, filed

    def read(self, files: Sequence[Path], progress: Progress = lambda *_: None) -> Iterator[Scan]:
        """Classify each file, or cut it and classify its parts."""
        if self._cutting:
            yield from (self._cut(file, self._cutting, progress) for file in files)
            return
        contents = deque[str]()

        def hashed(file: Path) -> Input:
            contents.append(disk.content_hash(file))
            return as_input(file)

        found = self._classifier.classify_inputs(map(hashed, files), len(files), keep_lines=True)
        for file, each in zip(files, found, strict=True):
            yield Scan(
                file, str(file), contents.popleft(), [each.result], each.lines, each.revision, each.extractor
            )

    def file(self, scan: Scan) -> list[Filed]:
        """File each document of a file that was read, if the file still has the bytes that were read."""
        if not scan.cuts:
            return [self.file_one(scan, scan.results[0])]
        with staging(self._folder.root, scan.cuts.key) as stage:
            earlier = self._earlier_cuts(scan.cuts.key)
            if earlier and earlier.parts != scan.cuts.parts and self._cutting:  # Another run was first.
                scan = replace(self._cut(scan.path, self._cutting, lambda *_: None), source=scan.source)
            return self._file_batch(scan, stage)

    def file_one(self, scan: Scan, result: Result) -> Filed:
        """File a whole file as one document. With `scan.cuts`, it is that batch's part `result`."""
        try:
            with self._archive.locked(), transfer.filing_in(self._folder.root):
                version = transfer.checked_version(scan.path, scan.content)
                self._folder.catch_up(result.status, result.type)
                result = answers.allowed(self._archive, scan.content, result)
                if document := self._filed_already(scan, result, version):
                    return self._report(document, result)
                document = self._file_new(scan, result, version)
        except DocumentError as error:
            return _unfiled(result, error)
        self._reclassifier.offer(document, result)
        return self._report(document, result)

    def _filed_already(self, scan: Scan, result: Result, version: transfer.Version) -> Document | None:
        """Return the document that a file is, or is a further copy of, once it has followed the result."""
        archive, follow = self._archive, self._reclassifier.follow
        if (itself := self._folder.document_at(scan.path)) and itself.status != OTHER:
            return follow(itself, result, scan.revision, afresh=self._move)
        # An upload's name may be changed to be safe, and a batch's identical parts share their source.
        pages = batches.pages_text(result.page_numbers) if isinstance(result, Part) else None
        namesakes = [
            each
            for each in archive.with_content(scan.content)
            if each.id not in self._claimed
            if (each.source, each.batch_pages) == (scan.source, pages)
            or is_variant(each.source_name, scan.path.name)
        ]
        for namesake in sorted(namesakes, key=lambda each: (each.source != scan.source, not each.type)):
            document = self._folder.locate(namesake)
            if not document.gone and (
                archive.is_copy or disk.content_hash(archive.path_of(document)) == scan.content
            ):
                document = follow(document, result, scan.revision)
                if self._move and not archive.is_copy:
                    transfer.remove_original(scan.path, version, archive.path_of(document))
                return document
        return None

    def _file_new(self, scan: Scan, result: Result, version: transfer.Version) -> Document:
        document = Document(
            content=scan.content, source=scan.source, ingested=True, folder="", name=scan.path.name, status=""
        )
        if scan.cuts and isinstance(result, Part):
            pages, hold = batches.pages_text(result.page_numbers), Hold.CUT if result.doubts else None
            document = replace(document, batch=scan.cuts.key, batch_pages=pages, hold=hold)
        change = self._reclassifier.change(document, result, scan.revision, Kind.FILED)
        lines = scan.extractor, scan.lines
        return filing.put(self._archive, scan.path, version, change, self._move, lines)

    def _report(self, document: Document, result: Result) -> Filed:
        """Return where a document is. If that is not where its result points, the reason says why."""
        self._claimed.add(document.id)
        if result.type and document.hold == Hold.CUT:
            result = replace(result, status=Status.REVIEW, type=None, reason=DOUBTFUL_CUT)
        elif result.type and folder_name(result.type) not in document.folder.split("/"):
            result = replace(
                result, reason=f"It matches {result.type}, but was filed under {document.folder} before."
            )
        return Filed(result, self._archive.path_of(document), document.id)

    def _cut(self, file: Path, cutting: Cutting, progress: Progress) -> Scan:
        """Cut a file as it was cut before, if any of those documents is left, and else anew."""
        content, model = disk.content_hash(file), self._classifier.reader.model()
        lines: Lines = {}
        key = batches.key_of(content, file.name, cutting)
        if earlier := self._earlier_cuts(key):
            spans = [Span([*pages], [*doubts]) for pages, doubts in earlier.parts]
            batch = Batch(str(file), self._cutter.judge(as_input(file), spans, lines), tuple(earlier.dropped))
        else:
            batch = self._cutter.cut(as_input(file), cutting, progress, lines)
        parts = [PartPages(each.page_numbers, each.doubts) for each in batch.documents]
        cuts = earlier or Cuts(key, file.name, parts, [*batch.dropped])
        return Scan(file, str(file), content, batch.documents, lines, model.revision, model.extractor, cuts)

    def _earlier_cuts(self, key: str) -> Cuts | None:
        found = batches.load(self._archive, "key = ?", key)
        return found[0] if found and batches.documents_of(self._archive, key) else None

    def _file_batch(self, scan: Scan, stage: Path) -> list[Filed]:
        """File the parts that are not in the folder yet. The batch moves last, so a kill loses nothing."""
        assert scan.cuts
        cuts, parts = scan.cuts, [each for each in scan.results if isinstance(each, Part)]
        present = {
            pages: self._folder.locate(each)
            for pages, each in batches.documents_of(self._archive, cuts.key).items()
        }
        present = {pages: each for pages, each in present.items() if not each.gone}
        batches.save(self._archive, cuts)
        is_whole = len(parts) == 1 and not cuts.dropped and not parts[0].doubts
        if is_whole and all(each.content == scan.content for each in present.values()):
            return [self.file_one(scan, parts[0])]
        wanted = [each.page_numbers for each in parts if each.page_numbers not in present]
        try:
            drafts = write_parts(
                self._cutter, stage, cuts.name, wanted, {k: (scan.path, k) for own in wanted for k in own}
            )
        except DocumentError as error:
            return [self.file_one(replace(scan, cuts=None), failed(scan.source, error).documents[0])]
        filed, mover = [], Ingest(self._classifier, self._cutter, self._folder, move=True)
        try:
            with transfer.filing_in(self._folder.root):
                transfer.checked_version(scan.path, scan.content)
                for part in parts:
                    if draft := drafts.get(part.page_numbers):
                        lines = {k: scan.lines.get(page, []) for k, page in enumerate(part.page_numbers, 1)}
                        own = replace(scan, path=draft, content=disk.content_hash(draft), lines=lines)
                        filed.append(mover.file_one(own, part))
                    else:
                        document = self._reclassifier.follow(present[part.page_numbers], part, scan.revision)
                        filed.append(self._report(document, part))
                if self._move and not any(each.problem for each in filed):
                    with self._archive.locked():
                        transfer.move_once(scan.path, scan.content, self._folder.root / ORIGINALS)
        except DocumentError as error:
            return [_unfiled(failed(scan.source, error).documents[0], error)]
        return filed


def files_to_ingest(
    folder: SortedFolder, paths: Iterable[Path], on_link: Callable[[Path], None] | None = None
) -> list[Path]:
    """Return the files under some paths. The model's, and those that are filed, count only if named."""
    named, root = list(paths), folder.root
    filed = [root / name for name in (*folder.type_folders(), *TRAYS.values(), ORIGINALS)]
    files = list(find_files(named, [folder.model.folder, root, *filed], on_link))
    below = [disk.parts_below(path, root) for path in named]
    if () not in below:
        return files
    folder.refresh()  # The sorted folder is its own inbox, so what people have placed there must be known.
    asked = {parts[0] for parts in below if parts}

    def is_placed(document: Document | None) -> bool:
        return bool(
            document and document.folder.split("/")[0] not in asked and document.doubt != Doubt.UNCONFIRMED
        )

    return [file for file in files if not is_placed(folder.document_at(file))]


@contextmanager
def staging(root: Path, key: str) -> Iterator[Path]:
    """Give one run at a time a private folder for a batch's parts. It clears away what a kill has left."""
    folder = root / f".docsort-parts-{key[:16]}"
    with writing_in(root):
        folder.mkdir(0o700, exist_ok=True)
        with disk.locked(folder):
            folder.mkdir(0o700, exist_ok=True)  # Another run may have just finished.
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)


def remove_stagings(root: Path) -> None:
    """Delete the parts that killed runs have left unfiled. Their batches still hold those pages."""
    for folder in root.glob(".docsort-parts-*"):
        with disk.locked(folder):
            shutil.rmtree(folder, ignore_errors=True)


def write_parts(
    cutter: Batches, stage: Path, name: str, parts: Sequence[Pages], places: Mapping[int, tuple[Path, int]]
) -> dict[Pages, Path]:
    """Write a file for each part of the batch of this name. `places` says where each page now is."""
    wanted = [(part_stem(name, pages), [places[page] for page in pages]) for pages in parts]
    return dict(zip(parts, cutter.write(stage, wanted), strict=True))


def as_batch(scan: Scan, filed: Sequence[Filed]) -> Batch:
    """Return a batch that was filed, with each document's destination."""
    parts = (
        replace(
            each.result, path=scan.source, destination=str(each.destination) if each.destination else None
        )
        for each in filed
        if isinstance(each.result, Part)
    )
    return Batch(scan.source, tuple(parts), tuple(scan.cuts.dropped if scan.cuts else ()))


def _unfiled(result: Result, error: DocumentError) -> Filed:
    """Return the report on a file that stays where it was. One that could not be read keeps that reason."""
    if result.status is not Status.ERROR:
        result = replace(result, **vars(replace(failure(error), path=result.path, pages=result.pages)))
    return Filed(result, None, problem=str(error))
