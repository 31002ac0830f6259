"""Opens a sorted folder's archive, and keeps it in step with the folder's files and with the model."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from docsort import disk, sqlite
from docsort.archive import answers, filing, readings
from docsort.archive.arrivals import identify
from docsort.archive.database import FORMAT, Archive
from docsort.archive.documents import ACCEPTED, OTHER, PERSON, Document, Doubt, Kind, folder_for, timestamp
from docsort.archive.listing import Differences, differences, hashes, record_folders, still_true
from docsort.archive.moves import Moves, found_document
from docsort.archive.opening import format_of, open_archive
from docsort.archive.places import TRAY_STATUSES, Places, top_of
from docsort.errors import ModelError, UsageError
from docsort.model import ModelFolder
from docsort.model.audit_log import AuditLog
from docsort.names import folder_name
from docsort.reading.files import writing_in


class SortedFolder:
    """Joins a sorted folder's archive to the model that sorts into it. Threads may share it.

    With `dry_run`, or if the folder is read-only, it works on a private copy of the archive.
    `described` gives the types that only rules describe.
    """

    def __init__(
        self,
        root: Path,
        model: ModelFolder,
        dry_run: bool = False,
        described: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        self.root, self.model, self.audit_log = root, model, AuditLog(model.folder)
        self.archive, self._described = open_archive(root, model, dry_run), described

    @classmethod
    def existing(cls, into: str | os.PathLike[str] | None, model: ModelFolder) -> SortedFolder:
        """Open a folder that has an archive, by default the one that the model last sorted into."""
        if into is None and not (into := next(iter(model.sorted_folders()), None)):
            raise UsageError("The model has not sorted into any folder yet. Name one with --into.")
        if not Archive(Path(into)).exists:
            raise UsageError(
                f"{into}: is no sorted folder. Check the path. If it holds a folder for each type, "
                "`docsort adopt` makes it one."
            )
        # Only the folder's model knows which moves were learned, so no migration without one may last.
        return cls(Path(into), model, dry_run=not model.exists and format_of(Archive(Path(into))) < FORMAT)

    def prepare(self, inputs: Iterable[Path] = ()) -> None:
        """Make the archive if there is none, and note the subfolders that input comes from."""
        inboxes = {below[0] for each in inputs if (below := disk.parts_below(each, self.root))}
        if not self.archive.exists:
            self._create(inboxes, all_types=False)
        if inboxes:
            for name in inboxes - {*self.type_folders(), *TRAY_STATUSES, *self.inboxes()}:
                self._add_inbox(name)

    def adopt(self) -> int:
        """Take each file in a subfolder as a document of that type, and return how many that adds."""
        if not self.archive.exists:
            return self._create(set(), all_types=True)
        self.refresh(thorough=True)
        with self.archive.transaction():
            self._drop_unconfirmed()
            return self._adopt(self.archive, all_types=True)

    def inboxes(self) -> list[str]:
        """Return the subfolders that input comes from. Their files are no documents."""
        return self.archive.column("SELECT name FROM inboxes")

    def type_folders(self) -> dict[str, str]:
        """Return the type that each folder name stands for, with the old names of renamed types."""
        in_use = "EXISTS (SELECT 1 FROM documents WHERE type = types.name AND NOT gone)"
        names = [*self.archive.column(f"SELECT name FROM types WHERE {in_use}"), *self._described()]
        types = {name: name for name in names} | self.model.types()
        return {folder_name(name): type for name, type in types.items()}

    def document_at(self, path: Path) -> Document | None:
        """Return what the archive has at a path, which may lie in a linked type folder."""
        for below in (
            disk.parts_below(path.parent, self.root),
            Path(os.path.relpath(path.parent, self.root)).parts if path.drive == self.root.drive else None,
        ):
            if below and (document := self.archive.at("/".join(below), path.name)):
                return document
        return None

    def differences(self, thorough: bool = False) -> Differences:
        """Return how the files differ from the archive. Only a `thorough` look notices an edit in place."""
        if not (self.archive.exists and self.root.is_dir()):
            return Differences()
        types = {*self.type_folders(), *TRAY_STATUSES}
        with self.archive.connected(), writing_in(self.root):
            found = differences(self.archive, self.model.folder, types, lambda _: thorough)
            if not thorough and len(found.missing) > len(found.arrived):
                # A file may have been moved into a folder just as docsort was filing there.
                found = differences(self.archive, self.model.folder, types, lambda is_listed: not is_listed)
        return found

    def refresh(
        self, thorough: bool = False, confirm: bool = False, found: Differences | None = None
    ) -> None:
        """Record what people have done to the files, and what the model has renamed.

        With `confirm`, files in a folder of a new name are taken for examples of a new type.
        """
        if not self.archive.exists:
            return
        filing.finish_interrupted(self.archive)
        self.follow_renames()
        if confirm:
            with self.archive.transaction():
                self._drop_unconfirmed()
        found = self.differences(thorough) if found is None else found
        if found or found.folders:
            contents = hashes(self.root, found)
            with self.archive.transaction():
                filing.finish_interrupted(self.archive)
                found = still_true(self.archive, found)
                record_folders(self.archive, found)
                places = Places(self.type_folders(), self.archive.column("SELECT name FROM folders"))
                learned = cache(self.model.learned_decisions)
                arrivals, removed = identify(self.archive, found, contents)
                moves = Moves(self.archive, places, arrivals, removed, lambda key: key in learned(), confirm)
                changed = moves.record()
                lost = {each.content for each in found.missing if not self.archive.with_content(each.content)}
                readings.erase(self.archive, lost - {""})
            if lost:
                readings.compact(self.archive)
            self._follow_offers(changed)
        if confirm:
            with self.archive.transaction():
                for each in self.archive.documents(
                    "doubt = ? AND +type IS NOT NULL AND gone = 0", Doubt.UNCONFIRMED
                ):
                    self.archive.save(each, answers.decided(self.archive, each, ACCEPTED, each.type, None))

    def distrust(self, folder: str) -> None:
        """Have the next look at the files list this folder, though its time may not have changed."""
        with self.archive.transaction():
            self.archive.query("REPLACE INTO folders VALUES (?, NULL, 0)", folder)

    def is_as_recorded(self, document: Document) -> bool:
        """Return whether a document's file is in place. If not, the next look at the files finds out why."""
        is_in_place = self.archive.is_in_place(document)
        if not (is_in_place or document.gone):
            self.distrust(document.folder)
        return is_in_place

    def locate(self, document: Document) -> Document:
        """Return a document as it is now. If its file is not as recorded, the folder is looked at again."""
        [document] = self.archive.documents("number = ?", document.number)
        if document.gone or self.archive.is_copy or self.is_as_recorded(document):
            return document
        self.refresh()
        return self.archive.documents("number = ?", document.number)[0]

    @contextmanager
    def proposing(self) -> Iterator[None]:
        """Take the moves that the block makes for proposals, which count once `learn` confirms them."""
        with self.archive.locked():
            self.refresh()
            last = self.archive.last_event()
            yield
            if self.archive.exists:
                with self.archive.transaction():
                    self.refresh()
                    self.archive.query(
                        "UPDATE documents SET doubt = ?, decision = NULL, answer = NULL, by = 'docsort',"
                        " confidence = 0, reason = 'It is in a proposed group.' WHERE +decision IS NOT NULL"
                        " AND +type IS NOT NULL AND number IN (SELECT document FROM events WHERE number > ?)",
                        Doubt.UNCONFIRMED,
                        last,
                    )

    def check(self) -> None:
        """Look for damage in the documents' table. A filing that damage hides would pass for a person's."""
        with self.archive.connected() as db:
            sqlite.check(db, "documents")

    def catch_up(self, status: str, type: str | None) -> None:
        """Record a renaming of a type, or of the folder for this status and type, before filing there.

        Once docsort had made that folder again, the files that went with it would pass for corrections.
        """
        self.follow_renames()
        folder = folder_for(status, type)
        if not (self.root / folder).is_dir() and self.archive.query(
            "SELECT 1 FROM folders WHERE name = ?", folder
        ):
            self.refresh()

    def follow_renames(self) -> None:
        """Give the documents of a type that the model has renamed their new type."""
        for old, new in self.model.renamed().items():
            if self.archive.query(
                "SELECT 1 FROM types WHERE name = ?1 UNION SELECT 1 FROM rejections WHERE type = ?1", old
            ):
                with self.archive.transaction():
                    self.archive.query("UPDATE types SET name = ? WHERE name = ?", new, old)
                    self.archive.query("UPDATE documents SET type = ? WHERE type = ?", new, old)
                    self.archive.query("UPDATE OR REPLACE rejections SET type = ? WHERE type = ?", new, old)
                    self.archive.query("UPDATE archive SET changes = changes + 1")
                    statement = "INSERT INTO events (time, kind, by, type) VALUES (?, ?, ?, ?)"
                    self.archive.query(statement, timestamp(), Kind.RENAMED, PERSON, new)

    def _add_inbox(self, name: str) -> None:
        """Note a subfolder as one that input comes from, unless it holds documents."""
        inside = "(folder = ?1 OR folder BETWEEN ?1 || '/' AND ?1 || '0') AND NOT gone"  # "0" follows "/".
        with self.archive.transaction():
            files = self.archive.documents(inside, name)
            if all(each.status == OTHER for each in files):
                for file in files:
                    self.archive.delete(file)
                self.archive.query("INSERT OR IGNORE INTO inboxes VALUES (?)", name)

    def _create(self, inboxes: set[str], all_types: bool) -> int:
        """Make the archive from the files that are there already, and return how many documents it has."""
        with writing_in(self.root):
            disk.make_folder(self.archive.path.parent)
            sqlite.check_locks(self.archive.path.parent)
            with disk.locked(self.archive.path.parent):
                if self.archive.exists:  # Another run was first.
                    return 0
                inboxes -= {*self.type_folders(), *TRAY_STATUSES}
                with self.archive.built_anew() as new:
                    for name in inboxes:
                        new.query("INSERT INTO inboxes VALUES (?)", name)
                    return self._adopt(new, all_types) if self.root.is_dir() else 0

    def _adopt(self, archive: Archive, all_types: bool) -> int:
        """Record the unrecorded files, with no decision. Only with `all_types` is a new folder a type."""
        types, count = self.type_folders(), 0
        found = differences(archive, self.model.folder, {*types, *TRAY_STATUSES}, lambda _: True)
        places = Places(types, found.folders)
        record_folders(archive, found)
        for file in sorted(
            found.arrived,
            key=lambda file: (not places.tray(file.folder) and places.is_new(file.folder), file.modified),
        ):
            tray, type = places.tray(file.folder), places.type(file.folder)
            is_new = not tray and places.is_new(file.folder)
            if not (tray or (type and (all_types or not is_new))):
                archive.save(None, replace(found_document(archive, file, "", OTHER), doubt=Doubt.UNCONFIRMED))
                continue
            content = disk.content_hash(self.root / file.folder / file.name)
            document = found_document(archive, file, content, tray or ACCEPTED)
            if is_new and any(
                top_of(each.folder) != top_of(file.folder) for each in archive.with_content(content)
            ):
                archive.save(None, replace(document, status=OTHER, doubt=Doubt.COPY))  # It is a backup.
                continue
            filed = min(timestamp(file.modified / 1e9), document.filed)
            archive.save(None, replace(document, type=type, filed=filed), Kind.ADDED, PERSON)
            count += 1
        return count

    def _drop_unconfirmed(self) -> None:
        """Forget the files that wait to be confirmed, so that the next listing finds them anew."""
        statement = "DELETE FROM documents WHERE doubt = ? AND status = ? RETURNING folder"
        for folder in set(self.archive.column(statement, Doubt.UNCONFIRMED, OTHER)):
            self.distrust(folder)

    def _follow_offers(self, documents: list[Document]) -> None:
        """Tell the audit where the files that wait for a spot check have gone."""
        if self.archive.is_copy or not documents:
            return
        offered = {each.id for each in self.audit_log.waiting()}
        places = [
            (each.content, self.archive.path_of(each), each.size if each.is_unchecked else -1)
            for each in documents
            if each.content in offered and not each.duplicate_of and each.status != OTHER
        ]
        if places:
            with suppress(ModelError):  # A read-only model offers nothing.
                self.audit_log.follow(places)
