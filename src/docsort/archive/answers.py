"""Records people's decisions on documents, and finds what an undo has to take back."""

import hashlib
import json
from collections.abc import Container
from dataclasses import replace

from docsort.archive.database import Archive
from docsort.archive.documents import ACCEPTED, PERSON, TRAYS, Document
from docsort.results import Result, Status
from docsort.sqlite import encode


def decided(
    archive: Archive, document: Document, status: str, type: str | None, answer: int | None
) -> Document:
    """Return a document as it is once a person has given it this status and type."""
    is_overruled = document.is_filed_by_docsort and document.type != type
    after = replace(
        document,
        status=status,
        type=type,
        by=PERSON,
        confidence=float(status == ACCEPTED),
        reason=f"A person filed it as {type}." if type else f"A person put it in {TRAYS[status]}.",
        corrected=document.corrected or is_overruled,
        answer=answer,
        doubt=None,
        hold=None,
        recheck=False,
    )
    return replace(after, decision=next_decision(archive, after))


def next_decision(archive: Archive, document: Document) -> str:
    """Return the key of a further decision on a document. A copy of the sorted folder gives the same key."""
    [token] = archive.column("SELECT token FROM archive")
    facts = token, document.content, document.source_name, document.status, document.type, document.decision
    return hashlib.sha256(encode(repr(facts))).hexdigest()[:32]


def reject(archive: Archive, document: Document, type: str | None) -> None:
    """Store a person's word that a document, and any copy of it, is not of this type, unless it has it."""
    if type and type != document.type:
        with archive.transaction():
            statement = "INSERT OR IGNORE INTO rejections VALUES (?, ?, ?)"
            archive.query(statement, document.content, type, document.answer)
            archive.query(
                "UPDATE documents SET recheck = 1 WHERE content = ? AND +type = ?"
                " AND by = 'docsort' AND NOT gone AND id != ?",
                *(document.content, type, document.id),
            )


def carry_rejections(archive: Archive, old: str, new: str) -> None:
    """Keep what a person has rejected for a file, once an edit has changed its hash."""
    archive.query(
        "INSERT OR IGNORE INTO rejections SELECT ?, type, answer FROM rejections WHERE content = ?", new, old
    )


def withdraw_rejections(archive: Archive, content: str, answer: int) -> None:
    """Delete the rejections that an undone answer has made for a file."""
    with archive.transaction():
        archive.query("DELETE FROM rejections WHERE content = ? AND answer = ?", content, answer)


def rejected_types(archive: Archive, content: str) -> list[str]:
    """Return the types that a person has said a file is not of, and has not given it since."""
    return archive.column(
        "SELECT type FROM rejections WHERE content = ? AND NOT EXISTS (SELECT 1 FROM documents"
        " WHERE content = rejections.content AND +type = rejections.type AND by = 'person')",
        content,
    )


def allowed(archive: Archive, content: str, result: Result) -> Result:
    """Return a result, or one for review if a person has rejected its type."""
    if result.type and result.type in rejected_types(archive, content):
        return replace(
            result, status=Status.REVIEW, type=None, reason=f"A person said that it is not {result.type}."
        )
    return result


def latest_answer(archive: Archive, type: str | None = None) -> int | None:
    """Return the latest answer that still stands, of all or of those that gave this type."""
    of_type, values = ("type = ? AND by = 'person' AND", [type]) if type else ("", [])
    statement = f"SELECT answer FROM documents WHERE {of_type} answer IS NOT NULL"
    return next(iter(archive.column(f"{statement} ORDER BY answer DESC LIMIT 1", *values)), None)


def before_answer(archive: Archive, document: Document) -> tuple[Document, str]:
    """Return a document as it was before its latest answer, and the time of that answer."""
    statement = "SELECT before, time FROM events WHERE document = ? AND answer = ? ORDER BY number LIMIT 1"
    [(before, time)] = archive.query(statement, document.number, document.answer)
    return Document(**json.loads(before)), time


def has_undo_since(archive: Archive, answer: int) -> bool:
    """Return whether another answer has been undone since this one was given."""
    statement = "SELECT 1 FROM events WHERE number > ? AND kind = 'undone' AND cause != ? LIMIT 1"
    return bool(archive.query(statement, answer, answer))


def unlearned(archive: Archive, learned: Container[str]) -> list[Document]:
    """Return the documents with a decision that is not among the `learned`, in the order of the answers."""
    keys = archive.column("SELECT decision FROM documents WHERE decision IS NOT NULL AND NOT gone")
    condition = "decision IN (SELECT value FROM json_each(?)) AND NOT gone AND by = 'person'"
    found = archive.documents(condition, json.dumps([key for key in keys if key not in learned]))
    return sorted(found, key=lambda each: (each.answer or 0, each.place))


def mark_for_recheck(archive: Archive, answer: int, type: str | None) -> None:
    """Mark what docsort has filed since an answer that may rest on it: under its type, or out of a tray."""
    with archive.transaction():
        archive.query(
            "UPDATE documents SET recheck = 1 WHERE number IN ("
            " SELECT document FROM events JOIN documents AS own ON own.number = document"
            " WHERE events.number > ? AND events.by = 'docsort' AND (kind = 'moved' OR own.type = ?)"
            " AND own.by = 'docsort' AND own.status = 'accepted' AND NOT gone)",
            answer,
            type,
        )
