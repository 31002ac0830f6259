"""Fills an archive from a record of filings in format 1, which releases 0.2 to 0.4 wrote.

Each document is entered where it was last known to be: where docsort put it, or where the model last learned
it from. Whatever people have done since then is found as any other move.
"""

import hashlib
import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from docsort import disk, sqlite
from docsort.archive import answers, batches
from docsort.archive.database import Archive
from docsort.archive.documents import ACCEPTED, ASIDE, DOCSORT, PERSON, Document, Hold, Kind, timestamp
from docsort.archive.places import TRAY_STATUSES
from docsort.model import ModelFolder
from docsort.model.database import transaction
from docsort.names import folder_name, is_variant, type_of_folder
from docsort.results import Dropped

LEFTOVERS = (".docsort-waiting", ".docsort-waiting-journal", ".docsort-filings-none")


def migrate(old: Archive, new: Archive, model: ModelFolder) -> None:
    """Copy the filings, inboxes and batches of the record `old` into the empty archive `new`."""
    with old.connected() as db:
        sqlite.check(db)
        # A record got these two with its first filing and its first batch.
        db.executescript(
            "ATTACH ':memory:' AS later; CREATE TABLE later.outcomes (id, stamp, day, outcome);"
            "CREATE TABLE later.batches (key, doubted, cut)"
        )
        [token] = old.column("SELECT token FROM tree")
        new.query("UPDATE archive SET token = ?", token)
        for name in old.column("SELECT name FROM inboxes EXCEPT SELECT name FROM folders"):
            new.query("INSERT INTO inboxes VALUES (?)", name)
        with transaction(model.folder) as model_db:
            rows = model_db.execute("SELECT id, folders FROM sightings WHERE tree = ?", (token,))
            learned = {
                id: [name for name, is_there in json.loads(seen).items() if is_there] for id, seen in rows
            }
        types = {folder_name(name): type for name, type in model.types().items()}
        for document in _documents(db, types, token):
            places = learned.get(document.content, [])
            if document.folder in places:
                places.remove(document.folder)
                _enter(new, document, None, types)
            else:
                _enter(new, document, places.pop() if places else None, types)
        # A person's own files and copies have no filing. They are found again as documents that were gone.
        names = {each.id: each.name for each in model.examples()}
        for content, folder in ((content, folder) for content, own in learned.items() for folder in own):
            name = names.get(content, content)
            lost = Document(
                content=content, source=name, folder=folder, name=name, status=ACCEPTED, gone=True, by=PERSON
            )
            new.save(
                None, replace(_placed(lost, folder, types), confidence=1.0, reason="A person put it there.")
            )
        for (cut,) in db.execute("SELECT cut FROM batches"):
            _enter_batch(new, json.loads(cut))


def _documents(db: sqlite3.Connection, types: dict[str, str], token: str) -> list[Document]:
    """Return a document for each filing, oldest first. Each copy of the record gives the same ids."""
    found: list[Document] = []
    with closing(db.cursor()) as rows:
        for content, folder, name, stamp, older, day, outcome in rows.execute(
            "SELECT lower(hex(id)), folders.name, filings.name, stamp, older, day, outcome"
            " FROM filings JOIN folders ON number = folder LEFT JOIN outcomes USING (id, stamp)"
        ):
            folder, name = sqlite.decode(folder), sqlite.decode(name)
            size, modified = map(int, stamp.split())
            noon = datetime.fromisoformat(f"{day}T12:00").timestamp() if day else modified / 1e9
            document = Document(
                id=hashlib.sha256(f"{token} {len(found)}".encode()).hexdigest()[:16],
                content=content,
                source=name,
                filed=timestamp(noon),
                ingested=bool(day),
                folder=folder,
                name=name,
                size=size,
                modified=modified,
                status=ACCEPTED,
                by=PERSON if outcome == "answered" or older else DOCSORT,
                reason="It was filed by an earlier release.",
            )
            found.append(_placed(document, folder, types))
    return sorted(found, key=lambda each: (each.filed, each.modified, each.name))


def _placed(document: Document, folder: str, types: dict[str, str]) -> Document:
    """Return a document with the status and type of a folder."""
    if folder.startswith("_"):
        return replace(document, folder=folder, status=TRAY_STATUSES.get(folder, ASIDE), type=None)
    return replace(document, folder=folder, status=ACCEPTED, type=types.get(folder) or type_of_folder(folder))


def _enter(archive: Archive, document: Document, learned_in: str | None, types: dict[str, str]) -> None:
    """Save a filing. `learned_in` is the folder that a person moved it to, if the model knows of that."""
    before = document
    if learned_in:
        document = replace(_placed(document, learned_in, types), by=PERSON, corrected=bool(before.type))
    if document.by == PERSON:
        document = replace(document, confidence=float(bool(document.type)))
    with suppress(OSError):
        document = replace(
            document, reason=(archive.root / f"{document.place}.reason.txt").read_text().strip()
        )
    if rival := archive.at(document.folder, document.name):  # A name was used again once its file had left.
        is_there = disk.content_hash(archive.path_of(rival)) == rival.content
        archive.save(rival, replace(rival, gone=not is_there))
        document = replace(document, gone=is_there)
    archive.query("INSERT OR IGNORE INTO folders VALUES (?, NULL, 0)", document.folder)
    answers.reject(archive, archive.save(None, document, Kind.FILED, document.by), before.type)


def _enter_batch(archive: Archive, cut: dict[str, Any]) -> None:
    """Save how a batch was cut, and tie its documents to it."""
    spare = cut.get("spare", [])
    parts = [batches.PartPages(tuple(each["pages"]), tuple(each["doubts"])) for each in cut["pieces"]]
    dropped = [Dropped(**each) for each in cut["dropped"]]
    batches.save(archive, batches.Cuts(cut["key"], cut["source"], parts, dropped, recutting=bool(spare)))
    for piece in [*cut["pieces"], *spare]:
        for document in archive.with_content(piece["id"]):
            if is_variant(document.name, piece["name"]) and not document.batch:
                hold = Hold.CUT if piece["doubts"] and document.is_waiting else None
                pages = batches.pages_text(piece["pages"])
                archive.save(document, replace(document, batch=cut["key"], batch_pages=pages, hold=hold))
                break
