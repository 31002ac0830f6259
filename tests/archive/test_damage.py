"""Damage to the archive stops every command before it files or learns anything."""

import sqlite3
from contextlib import closing

import pytest

from docsort.archive.database import DATABASE
from docsort.errors import FolderError
from docsort.service.service import Service

PAGE = 4096


@pytest.mark.parametrize("harm", [lambda data: b"", lambda data: data[:9000], lambda data: b"junk" * 999])
def test_a_cut_or_overwritten_archive(sorted_office, harm):
    office, path = sorted_office, sorted_office.tree / DATABASE
    path.write_bytes(harm(path.read_bytes()))
    for command in (office.learn, office.sort, office.find, lambda: Service(office.sorter, office.tree)):
        with pytest.raises(FolderError, match=rf"{DATABASE}.*is damaged.*Restore.*adopt"):
            command()


def test_any_page_that_is_zeroed(sorted_office):
    path = sorted_office.tree / DATABASE
    with closing(sqlite3.connect(path)) as db:
        db.execute("VACUUM")
    data = path.read_bytes()
    for start in range(0, len(data), PAGE):
        path.write_bytes(data[:start] + bytes(PAGE) + data[start + PAGE :])
        with pytest.raises(FolderError, match="is damaged"):
            sorted_office.sort()
