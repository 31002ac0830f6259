"""Turns what people did in a file manager into events, and tells their decisions from their housekeeping."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

from docsort.archive import answers
from docsort.archive.arrivals import Arrival
from docsort.archive.database import Archive, loaded
from docsort.archive.documents import ACCEPTED, ASIDE, OTHER, PERSON, Document, Doubt, File, Kind
from docsort.archive.places import Places, top_of
from docsort.names import folded_stem

# So many filings that go one way at once are a merger, if at most a tenth as many stay. Fewer are what a
# person can look through and find all misfiled, as when one new issuer passed for another.
WHOLESALE_FROM = 20
_STAYED_ONE_IN = 10


class Moves:
    """Judges and records one set of arrivals and removals. Use it inside a transaction.

    `is_learned` says whether the model has learned a decision. Files that are new to the archive make a new
    type only if `confirmed`, since their folder may as well be an inbox.
    """

    def __init__(
        self,
        archive: Archive,
        places: Places,
        arrivals: list[Arrival],
        removed: list[Document],
        is_learned: Callable[[str], bool],
        confirmed: bool,
    ) -> None:
        self._archive, self._places = archive, places
        self._arrivals, self._removed = arrivals, removed
        self._is_learned, self._confirmed = is_learned, confirmed
        retyped = [each for each in arrivals if self._changes_type(each)]
        self._wholesale = self._wholesale_moves(retyped)
        self._own_folders = self._users_own_folders(retyped)
        self._emptied = {each.folder for each in removed if each.is_filed_by_docsort}
        self._types_given = defaultdict[str, set[str | None]](set)  # By content.
        for arrival in retyped:
            self._types_given[arrival.content].add(places.type(arrival.file.folder))

    def record(self) -> list[Document]:
        """Save every change, and return the documents that it concerns."""
        changed = [
            self._moved(each.moved, each) if each.moved else self._added(each) for each in self._arrivals
        ]
        for document in self._removed:
            changed.append(self._archive.save(document, replace(document, gone=True), Kind.REMOVED, PERSON))
        return changed

    def _changes_type(self, arrival: Arrival) -> bool:
        """Return whether a file has come to a folder that is no tray, and is not its type's."""
        origin, folder = arrival.origin, arrival.file.folder
        return not self._places.tray(folder) and not (origin and self._places.says_the_same(origin, folder))

    def _has_settled_type(self, document: Document) -> bool:
        """Return whether a document has a type, other than a folder's name that is not learned yet."""
        is_pending = document.is_decided and document.decision and not self._is_learned(document.decision)
        return bool(document.type) and not is_pending and document.doubt != Doubt.UNCONFIRMED

    def _wholesale_moves(self, arrivals: list[Arrival]) -> set[tuple[str | None, str]]:
        """Return each type whose documents went to a folder as a whole, with that folder."""
        flows = defaultdict[tuple[str | None, str], list[Arrival]](list)
        for arrival in arrivals:
            if arrival.origin and self._has_settled_type(arrival.origin):
                flows[arrival.origin.type, top_of(arrival.file.folder)].append(arrival)
        types_gathered, found = Counter(top for _, top in flows), set()
        for (type, top), own in flows.items():
            stayed = self._archive.count("type = ? AND NOT gone", type) - sum(
                bool(each.copied) for each in own
            )
            if self._places.is_new(top):
                homes = {top_of(each.origin.folder) for each in own if each.origin}
                is_renamed = not all((self._archive.root / home).exists() for home in homes)
                is_gathered = types_gathered[top] > 1 and len(own) > stayed
                is_wholesale = is_renamed or is_gathered or len(own) >= WHOLESALE_FROM
            else:
                is_wholesale = len(own) >= max(WHOLESALE_FROM, stayed * _STAYED_ONE_IN)
            if is_wholesale:
                found.add((type, top))
        return found

    def _users_own_folders(self, arrivals: list[Arrival]) -> set[str]:
        """Return the folders that are no type's, since they hold several copies or passed-over files."""
        counts = Counter(top_of(each.file.folder) for each in arrivals if each.copied or each.was_backup)
        condition = "doubt IS NOT NULL AND NOT gone AND doubt != ?"
        for folder, count in self._archive.query(
            f"SELECT folder, count(*) FROM documents WHERE {condition} GROUP BY 1", Doubt.UNCONFIRMED
        ):
            counts[top_of(loaded(folder))] += count
        tops = {top for top, count in counts.items() if count > 1} | {top for _, top in self._wholesale}
        return set(filter(self._places.is_new, tops))

    def _doubt(self, arrival: Arrival) -> Doubt | None:
        """Return why a file's arrival in a folder that is no tray says nothing on its type."""
        places, folder = self._places, arrival.file.folder
        is_own = top_of(folder) in self._own_folders
        is_types_folder = bool(places.type(top_of(folder)))
        if arrival.was_backup:
            return Doubt.COPY
        if original := arrival.copied:
            is_backup = is_own or not is_types_folder or (original.type and places.is_new(folder))
            if is_backup or places.says_the_same(original, folder):
                return Doubt.COPY
            if places.is_new(folder) and not self._confirmed:  # More may follow, and show it to be a backup.
                return Doubt.UNCONFIRMED
        if not (places.type(folder) if arrival.moved else is_types_folder):
            return Doubt.OWN_FOLDER
        if arrival.content and len(self._types_given[arrival.content] - {None}) > 1:
            return Doubt.SEVERAL_TYPES
        if origin := arrival.origin:
            is_wholesale = (origin.type, top_of(folder)) in self._wholesale or (
                is_own and not places.known_types(folder)
            )
            return Doubt.WHOLESALE if is_wholesale and self._has_settled_type(origin) else None
        if folder in self._emptied or self._is_version(arrival.file):
            return Doubt.VERSION
        if is_own:
            return Doubt.OWN_FOLDER
        return Doubt.UNCONFIRMED if places.is_new(folder) and not self._confirmed else None

    def _is_version(self, file: File) -> bool:
        """Return whether a new file is named after a filed document, as a conversion or conflict copy is.

        Its name then starts or ends with the document's. In another type's folder, it must be the same.
        """
        words, is_new = folded_stem(file.name).split(), self._places.is_new(file.folder)
        parts = {" ".join(part) for k in range(len(words)) for part in (words[: k + 1], words[k:])}
        return any(
            stem.split() == words or is_new or type == self._places.type(file.folder)
            for stem in parts
            for type in self._archive.column(
                "SELECT DISTINCT +type FROM documents WHERE stem = ? AND +type IS NOT NULL"
                " AND (ingested OR decision IS NULL)",
                stem,
            )
        )

    def _moved(self, before: Document, arrival: Arrival) -> Document:
        """Record that a document was moved, renamed or edited."""
        archive, places, folder = self._archive, self._places, arrival.file.folder
        after = replace(before, **arrival.file._asdict(), content=arrival.content, gone=False)
        if before.content != after.content:
            answers.carry_rejections(archive, before.content, after.content)
            doubt = Doubt.VERSION if before.is_unchecked else None
            return archive.save(
                before, replace(after, hold=None, duplicate_of=None, doubt=doubt), Kind.EDITED, PERSON
            )
        if before.place == after.place and not before.gone:  # Only its time has changed.
            return archive.save(before, after)
        after, tray = replace(after, hold=None, recheck=False), places.tray(folder)
        if places.says_the_same(before, folder):
            is_elsewhere = before.type and places.type(top_of(folder)) != before.type
            if before.doubt != Doubt.UNCONFIRMED:
                after = replace(after, doubt=Doubt.WHOLESALE if is_elsewhere else None)
        elif not tray and (doubt := self._doubt(arrival)):
            # docsort must not take a waiting document out of the user's own folder.
            after = replace(after, doubt=doubt, status=before.status if before.type else ASIDE)
        else:
            type = None if tray else places.type(folder)
            after = answers.decided(archive, after, tray or ACCEPTED, type, archive.last_event() + 1)
            answers.reject(archive, after, before.type)
        return archive.save(before, after, Kind.MOVED, PERSON)

    def _added(self, arrival: Arrival) -> Document:
        """Record a file that is none of the archive's documents."""
        archive, folder = self._archive, arrival.file.folder
        tray, type = self._places.tray(folder), self._places.type(folder)
        doubt = None if tray else self._doubt(arrival)
        document = found_document(archive, arrival.file, arrival.content, tray or ACCEPTED)
        if doubt and (doubt != Doubt.VERSION or self._places.is_new(folder)):
            return archive.save(None, replace(document, status=OTHER, doubt=doubt))
        document = archive.save(None, replace(document, type=type, doubt=doubt), Kind.ADDED, PERSON)
        if tray or doubt:
            return document
        after = answers.decided(archive, document, ACCEPTED, type, archive.last_event() + 1)
        return archive.save(document, after, Kind.ANSWERED, PERSON)


def found_document(archive: Archive, file: File, content: str, status: str) -> Document:
    """Return a document for a file that docsort has not put in the sorted folder."""
    source = str(archive.root / file.folder / file.name)
    return Document(
        **file._asdict(),
        content=content,
        source=source,
        status=status,
        by=PERSON,
        reason="It was found in this folder.",
    )
