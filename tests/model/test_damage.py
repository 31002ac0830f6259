"""Damage to a database is named or mended, wherever it falls, and costs no example's file."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from commands import run

import docsort
from docsort.demo import draw_pdf
from docsort.errors import ModelError
from docsort.model import ModelFolder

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


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"junk" * 999)])
def test_a_model_is_rebuilt_from_its_folder_as_the_message_says(office, harm):
    sorter, folder = office.sorter, office.sorter.folder
    sorter.learn("gas", [office.scan("gas-0"), office.scan("gas-1"), office.scan("bill-0")])
    sorter.learn("bill", office.inbox / "bill-0.png")
    sorter.rename("gas", "../fuel")
    sorter.forget_example(office.inbox / "gas-1.png")
    before, result = sorter.types(), sorter.classify(office.scan("gas-2"))
    assert "nothing to rebuild" in run("rebuild", "--model", folder, code=2).stderr
    harm(folder / "model.sqlite")
    assert "docsort rebuild" in run("types", "--model", folder, code=2).stderr
    assert "12 examples" in run("rebuild", "--model", folder).stderr
    rebuilt = docsort.Sorter(folder, jobs=0)
    assert (rebuilt.types(), rebuilt.classify(office.inbox / "gas-2.png")) == (before, result)


def test_rebuilding_keeps_a_file_whose_label_is_lost(store):
    first, second = store.examples()
    (store.folder / "labels" / first.id).write_bytes(b"\xff")
    (store.folder / "model.sqlite").unlink()
    assert "no type for 1 file" in run("rebuild", "--model", store.folder, code=1).stderr
    store.forget([])
    assert (store.examples(), (store.folder / "unlabelled" / first.id).exists()) == ([second], True)
