"""Keeps what was read of each document, and erases it when the document leaves or is forgotten."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import astuple

from docsort import sqlite
from docsort.archive.database import ERASES_WORDS, Archive
from docsort.archive.documents import IS_WAITING, SHEETS
from docsort.errors import FolderError
from docsort.privacy import remove_sheets
from docsort.results import Lines, Reading, ReadLine

# After an erasure, a database up to this size is rewritten, which takes about a second.
_COMPACTED_BYTES = 100_000_000


def known_lines(archive: Archive, content: str, extractor: str) -> Lines:
    """Return the lines that were read of a file with these settings."""
    statement = "SELECT lines FROM readings WHERE content = ? AND extractor = ?"
    return {
        int(page): [ReadLine(tuple(box), text, confidence) for box, text, confidence in lines]
        for stored in archive.column(statement, content, extractor)
        for page, lines in json.loads(stored).items()
    }


def add_lines(archive: Archive, content: str, extractor: str, lines: Lines) -> None:
    """Add lines to those that were read of a file, and make them searchable."""
    known = known_lines(archive, content, extractor)
    merged = {
        page: list({line.box: line for line in [*lines.get(page, ()), *known.get(page, ())]}.values())
        for page in sorted({*lines, *known})
    }
    if content and sum(map(len, merged.values())) > sum(map(len, known.values())):
        with archive.transaction():
            stored = json.dumps(merged, separators=(",", ":"))
            archive.query("REPLACE INTO readings VALUES (?, ?, ?)", content, extractor, stored)
            for document in archive.with_content(content):
                archive.index(document)


def cached_reading(archive: Archive, content: str, extractor: str) -> Reading | None:
    """Return a file's full reading, if it is kept."""
    rows = archive.query("SELECT * FROM features WHERE content = ? AND extractor = ?", content, extractor)
    return Reading(*rows[0]) if rows else None


def cached_contents(archive: Archive, extractor: str) -> set[str]:
    """Return the hashes of the files whose full reading is kept."""
    return set(archive.column("SELECT content FROM features WHERE extractor = ?", extractor))


def keep_reading(archive: Archive, reading: Reading, lines: Lines) -> None:
    """Store the lines of a file's full reading, and all of it if the file is going to be decided again."""
    with archive.transaction():
        if holders := archive.with_content(reading.content):  # It may have left while it was read.
            add_lines(archive, reading.content, reading.extractor, lines)
            archive.query("UPDATE documents SET pages = ? WHERE content = ?", reading.pages, reading.content)
        if any(each.is_waiting or each.recheck for each in holders):
            archive.query("REPLACE INTO features VALUES (?, ?, ?, ?, ?, ?)", *astuple(reading))


def drop_cached_readings(archive: Archive) -> None:
    """Delete the full readings of the files that no longer wait. They are large, and their lines stay."""
    with archive.transaction():
        archive.query(
            f"DELETE FROM features WHERE content NOT IN (SELECT content FROM documents WHERE {IS_WAITING})"
        )


def erase(archive: Archive, contents: Collection[str], were_examples: bool = False) -> None:
    """Take the text and the pictures of these files off the disk.

    A reason can quote its document's text, and that of any example.
    """
    erased = 0
    with archive.transaction():
        for content in contents:
            for table in ("readings", "features"):
                erased += len(archive.query(f"DELETE FROM {table} WHERE content = ? RETURNING 1", content))
            for document in archive.with_content(content):
                archive.index(document)
            _erase_quotes(archive, "content = ?", content)
        if were_examples:
            _erase_quotes(archive, "1")
        if erased and not ERASES_WORDS:
            archive.query("INSERT INTO search (search) VALUES ('optimize')")
    if not archive.is_copy:
        remove_sheets(archive.root / SHEETS, contents)


def compact(archive: Archive, always: bool = False) -> None:
    """Rewrite the database, so that no scrap of an erased row is left. A large one takes `always`."""
    if always or archive.path.stat().st_size <= _COMPACTED_BYTES:
        with suppress(FolderError), archive.locked(), archive.connected() as db:  # It needs free space.
            sqlite.compact(db)


def _erase_quotes(archive: Archive, condition: str, *values: str) -> None:
    """Replace each reason that quotes text, in some documents and in their events."""
    plain, quoting = "It differs from the examples of its likeliest type.", '%"%'
    archive.query(
        f"UPDATE documents SET reason = ? WHERE reason LIKE ? AND {condition}", plain, quoting, *values
    )
    archive.query(
        "UPDATE events SET before = json_set(before, '$.reason', ?)"
        " WHERE json_extract(before, '$.reason') LIKE ?"
        f" AND document IN (SELECT number FROM documents WHERE {condition})",
        *(plain, quoting, *values),
    )
