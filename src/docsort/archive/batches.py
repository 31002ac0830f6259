"""Stores how each batch was cut, so that a second run files no page again and a doubtful cut can be found."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import NamedTuple

from docsort.archive.database import Archive
from docsort.archive.documents import Document
from docsort.results import Cutting, Dropped

type Pages = tuple[int, ...]  # A part's pages, as its batch counts them.


class PartPages(NamedTuple):
    """The pages of one document of a batch, and those before which a cut is in doubt."""

    pages: Pages
    doubts: Pages = ()


@dataclass(frozen=True)
class Cuts:
    """How a batch was cut. While it is `recutting`, some of its pages are in two files."""

    key: str
    name: str
    parts: list[PartPages]
    dropped: list[Dropped]
    recutting: bool = False


def save(archive: Archive, cuts: Cuts) -> None:
    """Store a batch's cuts in place of any earlier ones."""
    with archive.transaction():
        parts, dropped = json.dumps(cuts.parts), json.dumps([*map(astuple, cuts.dropped)])
        row = cuts.key, json.dumps(cuts.name), parts, dropped, cuts.recutting
        archive.query("REPLACE INTO batches VALUES (?, ?, ?, ?, ?)", *row)


def load(archive: Archive, condition: str, *values: object) -> list[Cuts]:
    """Return the cuts of the batches that meet an SQL condition."""
    rows = archive.query(f"SELECT * FROM batches WHERE {condition}", *values)
    return [
        Cuts(
            key,
            json.loads(name),
            [PartPages(tuple(pages), tuple(doubts)) for pages, doubts in json.loads(parts)],
            [Dropped(*each) for each in json.loads(dropped)],
            recutting,
        )
        for key, name, parts, dropped, recutting in rows
    ]


def documents_of(archive: Archive, key: str) -> dict[Pages, Document]:
    """Return the documents of a batch that are in the sorted folder, by their pages."""
    found = archive.documents("batch = ? AND NOT gone", key)
    return {tuple(map(int, (each.batch_pages or "").split())): each for each in found}


def pages_text(pages: Iterable[int]) -> str:
    """Return a part's pages in the form that a document keeps."""
    return " ".join(map(str, pages))


def key_of(content: str, name: str, cutting: Cutting) -> str:
    """Return what identifies a batch: its hash, its name and how it is to be cut."""
    return hashlib.sha256(ascii((content, name, *vars(cutting).values())).encode()).hexdigest()
