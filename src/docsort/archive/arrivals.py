"""Works out which document each file at a new place is, or is a copy of."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from docsort.archive.database import Archive
from docsort.archive.documents import OTHER, Document, File
from docsort.archive.listing import Differences
from docsort.names import folded_stem


@dataclass
class Arrival:
    """A file at a new place. It is the document `moved`, a copy of the document `copied`, or new."""

    file: File
    content: str
    moved: Document | None = None
    copied: Document | None = None
    was_backup: bool = False  # It was passed over as a copy, and its original has now been deleted.

    @property
    def origin(self) -> Document | None:
        """The document that it is, or is a copy of."""
        return self.moved or self.copied


def identify(
    archive: Archive, found: Differences, contents: Mapping[File, str]
) -> tuple[list[Arrival], list[Document]]:
    """Return the arrivals, and the missing documents that are none of them. Call it inside a transaction.

    It frees the places of the missing documents, so the caller must save each of them.
    """
    missing = {each.id: each for each in found.missing if each.status != OTHER}
    for document in found.missing:
        if document.status == OTHER:
            archive.delete(document)
        else:
            archive.query("UPDATE documents SET gone = 1 WHERE number = ?", document.number)
    arrivals = [Arrival(file, contents[file]) for file in found.arrived]
    by_content = defaultdict[str, list[Arrival]](list)
    for arrival in arrivals:
        by_content[arrival.content].append(arrival)
    for content in by_content.keys() - {""}:
        alike = [
            missing.get(each.id, each)
            for each in archive.documents("content = ? AND +status != ?", content, OTHER)
        ]
        _match(by_content[content], alike, [each for each in alike if not archive.is_in_place(each)])
    for arrival in arrivals:
        missing.pop(arrival.moved.id if arrival.moved else "", None)
    for document in [*missing.values()]:  # A move may be a copy now, and a deletion later.
        for copy in archive.documents("content = ? AND +status = ? LIMIT 1", document.content or None, OTHER):
            archive.delete(copy)
            file = File(copy.folder, copy.name, copy.size, copy.modified)
            arrivals.append(Arrival(file, copy.content, missing.pop(document.id), was_backup=True))
    by_stem = {(each.folder, folded_stem(each.name)): each for each in missing.values()}
    for arrival in arrivals:  # Other bytes under the name of a missing document are an edit or a conversion.
        if not arrival.origin and (
            edited := by_stem.pop((arrival.file.folder, folded_stem(arrival.file.name)), None)
        ):
            arrival.moved = missing.pop(edited.id)
    return arrivals, [*missing.values()]


def _match(arrivals: list[Arrival], alike: list[Document], lost: list[Document]) -> None:
    """Pair files of one content with the documents that have lost theirs: by place, by name, or anyhow."""
    free = {each.id: each for each in sorted(lost, key=lambda each: not each.gone)}
    for key in (lambda each: (each.folder, each.name), lambda each: each.name, lambda each: None):
        candidates = defaultdict[object, list[Document]](list)
        for document in free.values():
            candidates[key(document)].append(document)
        for arrival in arrivals:
            if not arrival.moved and candidates[key(arrival.file)]:
                arrival.moved = free.pop(candidates[key(arrival.file)].pop().id)
    original = max(
        (each for each in alike if each.id not in free), key=lambda each: bool(each.type), default=None
    )
    for arrival in arrivals:
        arrival.copied = None if arrival.moved else original
