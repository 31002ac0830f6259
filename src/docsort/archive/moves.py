"""Turns what people did in a file manager into events, and tells their decisions from their housekeeping."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from docsort.archive import answers
from docsort.archive.database import Archive
from docsort.archive.documents import ACCEPTED, ASIDE, OTHER, PERSON, Document, Doubt, Kind
from docsort.archive.listing import Differences, File
from docsort.archive.places import Places, top_of
from docsort.names import folded_stem

# So many filings that go one way at once are a merger, if at most a tenth as many stay. Fewer are what a
# person can look through and find all misfiled, as when one new issuer passed for another.
WHOLESALE_FROM, _STAYED_ONE_IN = 20, 10


@dataclass
class _Arrival:
    """A file at a new place, with the document that it is, or the document that it is a copy of."""

    file: File
    content: str
    moved: Document | None = None
    copied: Document | None = None

    @property
    def origin(self) -> Document | None:
        return self.moved or self.copied


class Moves:
    """Records one set of differences. Call it inside a transaction.

    `is_learned` says whether the model has learned a decision. Files that are new to the archive make a new
    type only if `confirmed`, since their folder may as well be an inbox.
    """

    def __init__(
        self, archive: Archive, places: Places, is_learned: Callable[[str], bool], confirmed: bool
    ) -> None:
        self._archive, self._places, self._is_learned, self._confirmed = (
            archive,
            places,
            is_learned,
            confirmed,
        )
        self._removed: dict[str, Document] = {}  # By id: those whose files have not turned up so far.
        self._emptied: set[str] = set()  # The folders that docsort's filings have vanished from.
        self._wholesale: set[tuple[str | None, str]] = set()  # Each is a type, and the folder it went to.
        self._own_folders: set[str] = set()  # The user's own, which hold what teaches nothing.
        self._types_given = defaultdict[str, set[str | None]](set)  # By content.

    def record(self, found: Differences, contents: Mapping[File, str]) -> list[Document]:
        """Save every difference, and return the documents that changed. `contents` has the files' hashes."""
        for document in found.missing:
            if document.status == OTHER:
                self._archive.query("DELETE FROM documents WHERE number = ?", document.number)
            else:  # It frees its place, which another may have taken.
                self._removed[document.id] = document
                self._archive.query("UPDATE documents SET gone = 1 WHERE number = ?", document.number)
        arrivals = self._identified(found.arrived, contents)
        self._survey(arrivals)
        changed = [self._moved(each.moved, each) if each.moved else self._added(each) for each in arrivals]
        for document in self._removed.values():
            changed.append(self._archive.save(document, replace(document, gone=True), Kind.REMOVED, PERSON))
        return changed

    def _identified(self, files: list[File], contents: Mapping[File, str]) -> list[_Arrival]:
        """Return each file with the document that it is: by content, or by name if it was edited."""
        arrivals, taken = [_Arrival(file, contents[file]) for file in files], set[str]()
        for arrival in sorted(arrivals, key=lambda each: not self._lost(each, taken, same_place=True)):
            self._claim(arrival, self._lost(arrival, taken), taken)
        for document in list(self._removed.values()):  # A move may be a copy now, and a deletion later.
            for copy in self._archive.documents(
                "content = ? AND +status = ? LIMIT 1", document.content, OTHER
            ):
                self._archive.query("DELETE FROM documents WHERE number = ?", copy.number)
                arrivals.append(
                    _Arrival(File(copy.folder, copy.name, copy.size, copy.modified), copy.content)
                )
                self._claim(arrivals[-1], document, taken)
        by_stem = {(each.folder, folded_stem(each.name)): each for each in self._removed.values()}
        moved = {each.content: each.moved for each in arrivals if each.moved and each.content}
        for arrival in (each for each in arrivals if not each.moved):
            holders = self._archive.with_content(arrival.content)
            arrival.copied = max(
                holders, key=lambda each: bool(each.type), default=moved.get(arrival.content)
            )
            if not arrival.copied:
                self._claim(
                    arrival, by_stem.pop((arrival.file.folder, folded_stem(arrival.file.name)), None), taken
                )
        return arrivals

    def _lost(self, arrival: _Arrival, taken: set[str], same_place: bool = False) -> Document | None:
        """Return the likeliest document with a file's content that is not where it was recorded."""
        alike = (
            self._archive.documents("content = ? AND +status != ?", arrival.content, OTHER)
            if arrival.content
            else []
        )
        lost = [
            self._removed.get(each.id, each)
            for each in alike
            if each.id not in taken and not self._archive.is_in_place(each)
            if not same_place or (each.folder, each.name) == arrival.file[:2]
        ]
        return min(lost, key=lambda each: (each.gone, each.name != arrival.file.name), default=None)

    def _claim(self, arrival: _Arrival, document: Document | None, taken: set[str]) -> None:
        if document:
            arrival.moved = document
            taken.add(document.id)
            self._removed.pop(document.id, None)

    def _survey(self, arrivals: list[_Arrival]) -> None:
        """Find the folders that were renamed, merged, gathered or copied as a whole."""
        flows, sources = Counter[tuple[str | None, str]](), defaultdict[str, set[str | None]](set)
        for arrival in arrivals:
            origin, folder = arrival.origin, arrival.file.folder
            if not origin or self._places.tray(folder) or self._keeps_type(origin, folder):
                continue
            top, is_new = top_of(folder), self._places.is_new(folder)
            self._types_given[arrival.content].add(self._places.type(folder))
            if self._has_settled_type(origin):
                flows[origin.type, top] += 1
                sources[top].add(origin.type)
                if is_new and arrival.copied:
                    self._own_folders.add(top)
                if is_new and not (self._archive.root / top_of(origin.folder)).exists():
                    self._wholesale.add((origin.type, top))
        for (type, top), count in flows.items():
            if self._places.is_new(top):
                is_wholesale = count >= WHOLESALE_FROM or len(sources[top]) > 1
            else:
                copies = sum(bool(each.copied and each.copied.type == type) for each in arrivals)
                [filed] = self._archive.column(
                    "SELECT count(*) FROM documents WHERE type = ? AND NOT gone", type
                )
                is_wholesale = count >= max(WHOLESALE_FROM, (filed - copies) * _STAYED_ONE_IN)
            if is_wholesale:
                self._wholesale.add((type, top))
        passed_over = self._archive.column(
            "SELECT DISTINCT folder FROM documents WHERE doubt IS NOT NULL AND NOT gone AND doubt != ?",
            Doubt.UNCONFIRMED,
        )
        tops = {*map(top_of, passed_over), *(top for _, top in self._wholesale)}
        self._own_folders |= set(filter(self._places.is_new, tops))
        self._emptied = {each.folder for each in self._removed.values() if each.is_filed_by_docsort}

    def _keeps_type(self, document: Document, folder: str) -> bool:
        """Return whether a folder says the same of a document as the one that it came from."""
        places = self._places
        if document.type:
            return document.type in places.known_types(folder) or (
                top_of(folder) == top_of(document.folder)
                and places.type(folder) == places.type(document.folder)
            )
        return places.tray(folder) == document.status

    def _has_settled_type(self, document: Document) -> bool:
        """Return whether a document has a type, other than a folder's name that is not learned yet."""
        is_pending = document.is_decided and document.decision and not self._is_learned(document.decision)
        return bool(document.type) and not is_pending and document.doubt != Doubt.UNCONFIRMED

    def _doubt(self, arrival: _Arrival) -> Doubt | None:
        """Return why a file's arrival in a folder that is no tray says nothing on its type."""
        origin, folder = arrival.origin, arrival.file.folder
        is_own = top_of(folder) in self._own_folders
        if arrival.copied and (
            is_own or self._keeps_type(arrival.copied, folder) or self._places.type(top_of(folder)) is None
        ):
            return Doubt.COPY
        if not self._places.type(folder if origin else top_of(folder)):
            return Doubt.OWN_FOLDER
        if len(self._types_given[arrival.content] - {None}) > 1:
            return Doubt.SEVERAL_TYPES
        if origin:
            is_gathered = is_own and not self._places.known_types(folder)
            is_wholesale = is_gathered or (origin.type, top_of(folder)) in self._wholesale
            return Doubt.WHOLESALE if is_wholesale and self._has_settled_type(origin) else None
        if folder in self._emptied or self._is_version(arrival.file):
            return Doubt.VERSION
        if is_own:
            return Doubt.OWN_FOLDER
        return Doubt.UNCONFIRMED if self._places.is_new(folder) and not self._confirmed else None

    def _is_version(self, file: File) -> bool:
        """Return whether a new file is named after a filed document, as a conversion or conflict copy is."""
        words, type = folded_stem(file.name).split(), self._places.type(file.folder)
        stems = {" ".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
        namesakes = (
            each
            for stem in stems
            for each in self._archive.query(
                "SELECT stem, type, ingested FROM documents WHERE stem = ? AND +type IS NOT NULL"
                " AND (ingested OR decision IS NULL)",
                stem,
            )
        )
        return any(own == type or (stem.split() == words and ingested) for stem, own, ingested in namesakes)

    def _moved(self, before: Document, arrival: _Arrival) -> Document:
        """Record that a document was moved, renamed or edited."""
        archive, folder = self._archive, arrival.file.folder
        after = replace(before, **arrival.file._asdict(), content=arrival.content, gone=False)
        if before.content != after.content:
            doubt = Doubt.VERSION if before.type and not before.is_decided else None
            return archive.save(
                before, replace(after, hold=None, duplicate_of=None, doubt=doubt), Kind.EDITED, PERSON
            )
        if before.place == after.place and not before.gone:
            return archive.save(before, after)
        tray, doubt = self._places.tray(folder), self._doubt(arrival)
        if self._keeps_type(before, folder):
            is_nested = before.type and self._places.type(top_of(folder)) != before.type
            after = replace(after, hold=None, doubt=Doubt.WHOLESALE if is_nested else None)
            after = replace(after, doubt=before.doubt) if before.doubt == Doubt.UNCONFIRMED else after
        elif tray or not doubt:
            type = None if tray else self._places.type(folder)
            after = answers.decided(archive, after, tray or ACCEPTED, type, archive.last_event() + 1)
            answers.reject(archive, after, before.type)
        else:  # docsort must not take a waiting document out of the user's own folder.
            after = replace(after, doubt=doubt, hold=None, status=before.status if before.type else ASIDE)
        return archive.save(before, replace(after, recheck=False), Kind.MOVED, PERSON)

    def _added(self, arrival: _Arrival) -> Document:
        """Record a file that is none of the archive's documents."""
        file, tray = arrival.file, self._places.tray(arrival.file.folder)
        document = found_document(self._archive, file, arrival.content, tray or OTHER)
        if not tray:
            doubt, type = self._doubt(arrival), self._places.type(file.folder)
            if not doubt:
                document = answers.decided(self._archive, document, ACCEPTED, type, None)
            elif doubt == Doubt.VERSION and not self._places.is_new(file.folder):
                document = replace(document, status=ACCEPTED, type=type, doubt=doubt)
            elif not file.folder.startswith("_"):
                document = replace(document, doubt=doubt)
        return self._archive.save(None, document, None if document.status == OTHER else Kind.ADDED, PERSON)


def found_document(archive: Archive, file: File, content: str, status: str) -> Document:
    """Return a document for a file that docsort has not put in the sorted folder."""
    source, reason = str(archive.root / file.folder / file.name), "It was found in this folder."
    return Document(**file._asdict(), content=content, source=source, status=status, by=PERSON, reason=reason)
