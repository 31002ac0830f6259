import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

import docsort
from docsort import Result, Status
from docsort.demo import draw_pdf
from docsort.errors import UsageError
from docsort.sorter.auditing import audit
from docsort.sorter.learning import Learned

BILL = Result(status=Status.ACCEPTED, type="bill", confidence=0.99, reason="")


def audit_of(folder):
    """On a real model, without the reading."""
    sorter = docsort.Sorter(folder)
    store = sorter.model

    def learn(examples):
        for type, item in examples:
            yield Learned(item.path, type, store.add(type, "name", item.content.read_bytes(), "v", b""))

    for type in ("bill", "letter"):
        store.add(type, "first", type.encode(), "v", b"")
    sorter.learn_many = learn
    return store, sorter.audit


def scans(folder, count):
    paths = [folder / f"secret-{number}" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_text(str(number))
    return paths


@pytest.fixture
def offered(tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "SHARE", 1)
    store, checker = audit_of(tmp_path / "model")
    checker.tolerance = "100%"
    paths = scans(tmp_path, 4)
    assert all(checker.offer(path, BILL) for path in paths)
    return store, checker, paths


def counts(checker):
    report = checker.report()
    return report.wrong, report.checked, len(report.waiting), report.missing


def test_the_same_small_share_is_offered_once_and_another_model_draws_another(tmp_path):
    paths, drawn = scans(tmp_path, 600), []
    for salt in "aab":
        store, checker = audit_of(tmp_path / salt)
        with closing(sqlite3.connect(store.folder / "model.sqlite")) as db, db:
            db.execute("REPLACE INTO audit VALUES ('salt', ?)", (salt,))
        drawn.append([path for path in paths if checker.offer(path, BILL)])
        assert [each.path for each in checker.waiting()] == drawn[-1]
    assert (drawn[0] == drawn[1] != drawn[2], 10 < len(drawn[0]) < 28) == (True, True)


def test_examples_and_unaccepted_documents_are_not_offered_and_do_not_count(offered, tmp_path):
    store, checker, _ = offered
    (path := tmp_path / "other").write_text("other")
    assert not checker.offer(path, Result(status=Status.REVIEW, reason=""))
    with pytest.raises(UsageError, match="not offered"):
        checker.confirm(path)
    store.add("letter", "other", b"other", "v", b"")
    assert (checker.offer(path, BILL), counts(checker)) == (False, (0, 0, 4, 0))


def test_answers_make_examples_and_can_be_revised(offered):
    store, checker, (a, b, c, gone) = offered
    checker.confirm(a)
    checker.answer(b, "letter")
    checker.answer(c, None)
    gone.unlink()
    assert (counts(checker), len(store.examples())) == ((2, 3, 0, 1), 4)
    checker.answer(a, None)
    checker.confirm(b)
    checker.confirm(c)
    assert (counts(checker), len(store.examples()), checker.offer(a, BILL)) == ((1, 3, 0, 1), 4, False)


def test_confirming_only_the_easy_ones_shows_nothing(offered):
    _, checker, (doubtful, b, c, _) = offered
    checker.tolerance = "80%"
    checker.confirm(b)
    checker.confirm(c)
    report = checker.report()
    assert (report.upper < 0.8, report.verdict, report.skipped, report.needed) == (True, "too few", 1, 1)
    checker.confirm(doubtful)
    assert checker.report().verdict == "within"


def test_renaming_and_merging_keep_offers_right(offered):
    store, checker, (a, b, c, _) = offered
    checker.confirm(a)
    checker.answer(b, "letter")
    store.rename("bill", "invoice")
    assert (checker.confirm(c), counts(checker)) == ("invoice", (1, 3, 1, 0))
    store.rename("invoice", "letter")
    assert (checker.waiting()[0].type, counts(checker)) == ("letter", (0, 3, 1, 0))


def test_forgetting_keeps_the_checks_but_no_path(offered):
    store, checker, (a, *_) = offered
    checker.answer(a, "water")
    store.forget_type("water")
    assert b"secret-0" not in (store.folder / "model.sqlite").read_bytes()
    store.forget_type("bill")
    assert b"secret" not in (store.folder / "model.sqlite").read_bytes()
    assert counts(checker) == (1, 1, 0, 0)


@pytest.mark.skipif(os.name != "posix", reason="needs permissions")
def test_a_model_from_before_the_audit_opens_whole_even_read_only(monkeypatch):
    monkeypatch.setattr(audit, "SHARE", 1)
    os.seteuid((user := os.geteuid()) or 65534)
    try:
        with tempfile.TemporaryDirectory() as folder:
            (store, checker), [path] = audit_of(Path(folder, "model")), scans(Path(folder), 1)
            with closing(sqlite3.connect(database := store.folder / "model.sqlite")) as db:
                for table in ("audit", "offers", "sightings", "renamed", "forgotten", "decisions"):
                    db.execute(f"DROP TABLE {table}")
                db.execute("PRAGMA user_version = 1")
            database.chmod(0o400)
            assert (checker.offer(path, BILL), checker.waiting(), checker.tolerance) == (False, [], 0.01)
            assert (len(store.examples()), len(store.types())) == (2, 2)
            database.chmod(0o600)
            assert checker.offer(path, BILL)
    finally:
        os.seteuid(user)


def test_tightening_reaches_every_sorter_at_once_and_spares_what_was_taught(model, tmp_path, monkeypatch):
    monkeypatch.setattr(audit, "SHARE", 1)
    ticket, paths = draw_pdf("parking-ticket", 50), scans(tmp_path, 4)
    with docsort.Sorter(model, jobs=1) as reader:
        checker = docsort.Sorter(model).audit
        with (
            monkeypatch.context() as patch
        ):  # The real threshold stops short of 1, which this ticket may have.
            patch.setattr("docsort.sorter.auditing.tightening._raised", lambda *_: (1.0001, 1))
            assert reader.classify(ticket).type
            for path in paths:
                checker.offer(path, BILL)
                checker.answer(path, None)
            result = reader.classify(ticket)
            assert (result.status, result.type, result.best) == (Status.REVIEW, None, "parking-ticket")
            assert "audit" in result.reason
            assert reader.classify(reader.types()["form-en"][0].path).type == "form-en"
            checker.tolerance = "100%"
            assert reader.classify(ticket).type
