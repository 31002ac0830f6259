"""Damage to a database is named or mended, wherever it falls, and costs no example's file."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

import docsort
from docsort.demo import draw_pdf
from docsort.errors import ModelError, UsageError
from docsort.model import ModelFolder
from docsort.model.cuts import Cut, Cuts
from docsort.model.filings import RECORD
from docsort.workflows.mailroom import Mailroom

PAGE, SECTOR = 4096, 512  # SQLite fills a page from its end.


@pytest.fixture
def store(tmp_path):
    store = ModelFolder(tmp_path / "model")
    store.configure(ocr="ppocr")
    for data in (b"a", b"b"):
        store.add("bill", "scan.pdf", data, "v1", b"features of " + data)
    return store


def replace_in(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


def zeroed(data, length):
    for end in range(PAGE, len(data) + 1, PAGE):
        if (harmed := data[: end - length] + bytes(length) + data[end:]) != data:
            yield harmed


@pytest.mark.parametrize("length", [PAGE, SECTOR])
def test_zeros_anywhere_in_a_model(store, length):
    database, files = store.folder / "model.sqlite", [each.path for each in store.examples()]
    for harmed in zeroed(database.read_bytes(), length):
        database.write_bytes(harmed)
        for action in (
            store.settings,
            store.examples,
            lambda: store.snapshot("v1"),
            lambda: store.forget([]),
        ):
            with suppress(ModelError):
                action()
        assert all(map(Path.exists, files))


def test_a_file_whose_row_is_garbled_is_not_swept_away(store):
    example, database = store.examples()[0], store.folder / "model.sqlite"
    before, (head, _, tail) = database.read_bytes(), database.read_bytes().rpartition(example.id.encode())
    database.write_bytes(head + example.id[:-1].encode() + b"x" + tail)
    with pytest.raises(ModelError, match="damaged"):
        ModelFolder(store.folder).rename("bill", "invoice")
    database.write_bytes(before)
    assert example.path.exists()


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_database_does_not_pass_for_an_empty_model(store, lose):
    lose(store.folder / "model.sqlite")
    with pytest.raises(ModelError, match=r"is lost.*Restore"):
        store.examples()


def test_garbled_features_are_read_again_and_a_missing_file_is_named(model):
    replace_in(model / "model.sqlite", b'[{"number"', b'[{"n\xffmber"')
    with docsort.Sorter(model, jobs=1) as sorter:
        (model / "examples").rename(model / "away")
        with pytest.raises(ModelError, match=r"does not exist.*docsort forget"):
            sorter.classify(b"")
        shutil.move(model / "away", model / "examples")
        assert sorter.classify(draw_pdf("form-en", 900)).type == "form-en"


@pytest.fixture
def record(tmp_path):
    with closing(Cuts(tmp_path / "sorted")) as cuts:
        cuts.begin([])
        cuts.add_types(["bill"])
        cuts.save(Cut("key", "batch.pdf", [], []))
        cuts.add("ab", cuts.tree / "bill/scan.pdf", tmp_path.stat())
    return cuts


@pytest.mark.parametrize("length", [PAGE, SECTOR])
def test_zeros_anywhere_in_a_record_stop_a_sort_and_the_service(record, tmp_path, length):
    with closing(sqlite3.connect(record.path)) as db:
        assert db.execute("PRAGMA freelist_count").fetchone() == (0,)
    sorter = docsort.Sorter(tmp_path / "model", jobs=1)
    for harmed in zeroed(record.path.read_bytes(), length):
        record.path.write_bytes(harmed)
        with pytest.raises(UsageError, match=f"{RECORD}.*is damaged"):
            docsort.sort_files(sorter, [], record.tree)
    with sorter, pytest.raises(UsageError, match="is damaged"):
        Mailroom(sorter, record.tree, None, 1)


@pytest.mark.parametrize("text", [b"bill", b'"pieces"'])
def test_garbled_text_in_a_record(record, text):
    record.path.write_bytes(record.path.read_bytes().replace(text, text[:-2] + b"\xff" + text[-1:]))
    with closing(record), pytest.raises(UsageError, match="is damaged"):
        (record.types(), record.find("key"))
