"""The public Python interface to a model and its sorted folders."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

from docsort.archive import filing, readings
from docsort.archive.database import Archive
from docsort.archive.documents import REVIEW, SHEETS, TRAYS, UNKNOWN, Document
from docsort.archive.folder import SortedFolder
from docsort.archive.notes import passed_over
from docsort.archive.search import Found, Search, shown
from docsort.errors import DocsortError, DocumentError, FolderError, GoneError, UsageError
from docsort.model import Example
from docsort.names import counted, folder_name, type_name
from docsort.pipeline.correct import Corrections
from docsort.pipeline.ingest import Filed, Ingest, as_batch, files_to_ingest
from docsort.pipeline.reclassify import Reclassifier
from docsort.reading.files import find_files, type_folders, writing_in
from docsort.reading.sources import Input, Source, as_input
from docsort.results import Batch, Cutting, StrPath
from docsort.sorter.auditing.audit import Audit
from docsort.sorter.classifier import Classifier
from docsort.sorter.jobs import failure
from docsort.sorter.learning import Learned
from docsort.splitting.batches import Batches


@dataclass
class Plan:
    """What learning a folder would do: the `examples` that it gives, and `notes` on what it passes over."""

    examples: list[tuple[str, Path]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sorted_folder: SortedFolder | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Refiled:
    """What became of one document that was to be refiled. `error` says why it was not moved or taught."""

    document: Found
    is_filed: bool
    error: str | None = None


class Sorter(Classifier):
    """Learns types into a model folder, classifies and cuts with it, and learns from sorted folders.

    Threads and processes may share the folder. See `Classifier` for the options.
    """

    @cached_property
    def cutter(self) -> Batches:
        """Cuts batches with this model."""
        return Batches(self)

    @property
    def audit(self) -> SpotChecks:
        """The audit of what this model has filed."""
        return SpotChecks(self)

    def split(
        self,
        source: Source,
        *,
        drop_blank: bool = False,
        separators: str | Iterable[str] = (),
        only_separators: bool = False,
    ) -> Batch:
        """Say which pages of a scanned batch make each document. `separators` are barcodes beside PATCHT."""
        return self.cutter.cut(as_input(source), Cutting.of(drop_blank, separators, only_separators))

    def learn_folder(self, folder: StrPath) -> list[Learned]:
        """Learn each subfolder as a type. In a sorted folder, only what a person placed counts."""
        return list(self.learn_plans([self.plan(folder, dry_run=False)]))

    def plan(self, folder: StrPath, dry_run: bool = True) -> Plan:
        """Return what `learn_folder` would do. Without `dry_run`, a sorted folder records the moves."""
        folder = Path(folder)
        if not Archive(folder).exists:
            examples = [
                (type, path) for type, own in type_folders(folder, [self.folder]).items() for path in own
            ]
            left = len(list(find_files([folder], [self.folder, folder / SHEETS]))) - len(examples)
            notes = [f"Passed over {counted(left, 'file')} in no type's folder."] if left else []
            if (folder / TRAYS[REVIEW]).is_dir():
                notes.append(
                    f"{folder} has no archive, so all of it is learned. `docsort adopt` prevents that."
                )
            return Plan(examples, notes)
        opened = self.sorted_folder(folder, dry_run)
        opened.check()
        opened.refresh(thorough=True, confirm=True)
        new = [(each.type, each) for each in self.corrections(opened).unlearned() if each.type]
        forgotten = [each for type, each in new if self.model.is_forgotten(each.content, type)]
        examples = [(type, opened.archive.path_of(each)) for type, each in new if each not in forgotten]
        return Plan(examples, passed_over(opened, forgotten), opened)

    def learn_plans(self, plans: Sequence[Plan]) -> Iterator[Learned]:
        """Learn what some plans hold, and yield what becomes of each example."""
        for corrections in (self.corrections(plan.sorted_folder) for plan in plans if plan.sorted_folder):
            yield from corrections.teach(corrections.unlearned())
        yield from self.learn_many(each for plan in plans if not plan.sorted_folder for each in plan.examples)

    def forget(self, type: str) -> int:
        """Remove a type with all its examples and their text, and return their count."""
        ids = {each.id for each in self.types().get(type_name(type), ())}
        count = self.model.forget_type(type)
        self._erase_text(ids)
        return count

    def forget_example(self, example: Example | Source) -> bool:
        """Remove one example and its text, and return whether it was one. `types` lists the examples."""
        id = example.id if isinstance(example, Example) else as_input(example).content_hash()
        was_example = self.model.forget([id]) > 0
        self._erase_text({id} if was_example else set())
        return was_example

    def rename(self, old: str, new: str, *, move: bool = False, into: StrPath | None = None) -> int:
        """Rename a type or merge it into `new`, and return how many examples changed type.

        With `move`, its folder in the sorted folder `into` follows, also after an earlier renaming.
        """
        old, new = type_name(old), type_name(new)
        folder = SortedFolder.existing(into, self.model) if move else None
        if folder:
            folder.refresh()
        count = 0 if move and old != new and self.model.types().get(old) == new else super().rename(old, new)
        for root in filter(
            Path.is_dir, self.model.sorted_folders()
        ):  # At once, before the name is used again.
            with suppress(FolderError):
                self.sorted_folder(root).follow_renames()
        if folder and old != new and (source := folder.root / folder_name(old)).is_dir():
            with folder.archive.locked(), writing_in(source):
                if folder_name(new) in folder.inboxes():
                    raise UsageError(f"{folder.root / folder_name(new)}: is an inbox, so {source} stays.")
                filing.move_folder(source, folder.root / folder_name(new))
                folder.refresh()
        return count

    def sorted_folder(self, root: StrPath, dry_run: bool = False) -> SortedFolder:
        """Open a folder that this model sorts into."""
        return SortedFolder(Path(root), self.model, dry_run, self.valid_described_types)

    def corrections(self, folder: SortedFolder) -> Corrections:
        """Return what applies people's decisions to a sorted folder and to this model."""
        return Corrections(Reclassifier(self, folder))

    def known_sorted_folders(self) -> Iterator[SortedFolder]:
        """Yield the folders that this model has sorted into and that are still there, the latest first."""
        return (self.sorted_folder(each) for each in self.model.sorted_folders() if Archive(each).exists)

    def _erase_text(self, contents: set[str]) -> None:
        """Erase forgotten examples' text from each sorted folder, and name those where that fails."""
        problems = []
        for root in self.model.sorted_folders() if contents else ():
            try:
                if Archive(root).exists:
                    (folder := self.sorted_folder(root)).refresh()
                    if folder.archive.is_copy:
                        raise FolderError(f"{root}: is read-only.")
                    readings.erase(folder.archive, contents, were_examples=True)
                    readings.compact(folder.archive, always=True)
            except DocsortError as error:
                problems.append(str(error))
        if problems:
            raise FolderError(
                f"The model has forgotten it, but an archive may still hold its text. {' '.join(problems)}"
            )


class SpotChecks(Audit):
    """The audit, with the answers to its checks. An answer moves a misfiled document of a sorted folder."""

    def __init__(self, sorter: Sorter) -> None:
        super().__init__(sorter.folder)
        self._sorter = sorter

    def confirm(self, document: Source) -> str:
        """Answer that an offered document was filed rightly, and return its type."""
        item = as_input(document)
        type = self._offered(item)[1]
        self.answer(item, type)
        return type

    def answer(self, document: Source | Input, type: str | None) -> Path | None:
        """Say what an offered document is, or None for no known type. Return its path in a sorted folder."""
        sorter, item = self._sorter, as_input(document)
        id, name = self._offered(item)[0], item.path or "The document"
        if type is None and sorter.model.find(id):
            sorter.model.forget([id], lasting=False)
        for folder in sorter.known_sorted_folders():
            folder.refresh()
            if documents := folder.archive.with_content(id):
                for each in _refiled(sorter, folder, documents, type):
                    if each.error:
                        raise UsageError(f"{name}: {each.error}")
                return Path(each.document.path or "")
        if type is None:
            self.log.disown(id)
        elif error := next(sorter.learn_many([(type, item)])).error:
            raise UsageError(f"{name}: {error}")
        return None

    def _offered(self, item: Input) -> tuple[str, str]:
        """Return an offered document's hash, and the type that it was filed as."""
        name = item.path or "The document"
        try:
            offer = self.log.find(item.content_hash())
        except DocumentError as error:
            raise UsageError(f"{name}: {failure(error).reason}") from error
        if not offer:
            raise UsageError(
                f"{name}: was not offered for a check, or has changed since, so it cannot count. "
                "To correct it, use `docsort refile`."
            )
        return offer.id, offer.type


def sort_files(
    sorter: Sorter,
    paths: StrPath | Iterable[StrPath],
    into: StrPath,
    *,
    move: bool = False,
    dry_run: bool = False,
) -> list[Filed]:
    """Copy or move each file to its type's folder under `into`, or to one of the underscore folders."""
    folder = sorter.sorted_folder(into, dry_run)
    files = files_to_ingest(folder, _paths(paths), (lambda _: None) if move else None)
    return [filed for _, [filed] in Ingest(sorter, sorter.cutter, folder, move).run(files)]


def split_files(
    sorter: Sorter,
    paths: StrPath | Iterable[StrPath],
    into: StrPath,
    *,
    drop_blank: bool = False,
    separators: str | Iterable[str] = (),
    only_separators: bool = False,
) -> list[Batch]:
    """Write each document of each file to its folder under `into`. The files themselves stay as they are."""
    folder, cutting = sorter.sorted_folder(into), Cutting.of(drop_blank, separators, only_separators)
    run = Ingest(sorter, sorter.cutter, folder, False, cutting).run(files_to_ingest(folder, _paths(paths)))
    return [as_batch(*each) for each in run]


def find(
    sorter: Sorter,
    *words: str,
    into: StrPath | None = None,
    type: str | None = None,
    status: str | None = None,
    since: date | None = None,
    until: date | None = None,
) -> list[Found]:
    """Return the documents of a sorted folder that have all the words, as they are now and newest first."""
    folder = SortedFolder.existing(into, sorter.model)
    folder.refresh()
    return list(Search(folder.archive, words, type, status, since, until))


def refile(
    sorter: Sorter, documents: StrPath | Iterable[StrPath], type: str, *, into: StrPath | None = None
) -> list[Refiled]:
    """Move documents, given by id or path, to a type's folder and teach them. It is one answer to `undo`."""
    folder = SortedFolder.existing(into, sorter.model)
    folder.refresh()
    # All are looked up first, so that one mistake moves nothing.
    found = {(each := _document(folder, path)).id: each for path in _paths(documents)}
    return _refiled(sorter, folder, [*found.values()], type)


def undo(sorter: Sorter, *, into: StrPath | None = None) -> list[Found]:
    """Take back the last answer, and what was filed because of it. Return the documents that changed."""
    reclassifier = Reclassifier(sorter, SortedFolder.existing(into, sorter.model))
    restored = Corrections(reclassifier).undo()
    changed = {each.id: each for each in [*restored, *reclassifier.recheck()]}
    return [shown(reclassifier.archive, each) for each in changed.values()]


def adopt(sorter: Sorter, folder: StrPath) -> int:
    """Take a folder of type folders as a sorted folder, and return how many documents that adds to it."""
    if not Path(folder).is_dir():
        raise UsageError(f"{folder}: not a folder. Name one that holds a subfolder for each type.")
    count = sorter.sorted_folder(folder).adopt()
    sorter.model.add_sorted_folder(Path(folder))
    return count


def _paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [*map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths)]


def _document(folder: SortedFolder, name: Path) -> Document:
    """Return the document with this id, or at this path."""
    document = folder.archive.get(str(name)) or folder.document_at(name)
    if not (document and document.is_listed):
        raise GoneError(f"{name}: is no document in {folder.root}. `docsort find` lists their paths and ids.")
    return document


def _refiled(
    sorter: Sorter, folder: SortedFolder, documents: list[Document], type: str | None
) -> list[Refiled]:
    answer = sorter.corrections(folder).correct(documents, type, tray=UNKNOWN)
    untaught = {each.path: each.error for each in answer.learned if each.error}
    moved = [shown(folder.archive, each) for each in answer.documents]
    return [
        *(Refiled(each, True, untaught.get(each.path) or untaught.get(None)) for each in moved),
        *(
            Refiled(shown(folder.archive, each), False, str(answer.passed[each.id]))
            for each in documents
            if each.id in answer.passed
        ),
    ]
