"""Plugging in an OCR engine by name."""

import subprocess
import sys

import fake_ocr
import pytest
from fake_ocr import page

import docsort
from docsort.errors import DocumentError, EngineError, UsageError
from docsort.ocr import Engine, engine, register


@pytest.fixture(autouse=True)
def registry(monkeypatch):
    for table in ("_registered", "_pickled", "_loaded"):
        monkeypatch.setattr(engine, table, dict(getattr(engine, table)))


def changes(sorter):
    return [each.change for each in sorter.learn("invoice", [page("invoice", seed) for seed in range(3)])]


def test_an_engine_reaches_running_workers_and_is_remembered(tmp_path):
    with docsort.Sorter(tmp_path, ocr="fake", jobs=1) as sorter:
        assert changes(sorter) == ["added"] * 3
        register("late", fake_ocr.engine)
        with docsort.Sorter(tmp_path, ocr="late", jobs=0) as other:
            other.learn("receipt", page("receipt", 0))
    with docsort.Sorter(tmp_path, jobs=1) as reopened:
        first = reopened.classify(page("invoice", 9))
        register("later", fake_ocr.engine)
        with docsort.Sorter(tmp_path, ocr="later", jobs=0) as other:
            other.learn("receipt", page("receipt", 1))
        assert first.type == reopened.classify(page("invoice", 9)).type == "invoice"


def test_a_factory_that_workers_cannot_import_needs_no_workers(tmp_path):
    register("local", lambda: fake_ocr.engine())
    with docsort.Sorter(tmp_path, ocr="local", jobs=1) as sorter, pytest.raises(EngineError, match="jobs=0"):
        changes(sorter)
    assert changes(docsort.Sorter(tmp_path, ocr="local", jobs=0)) == ["added"] * 3


def test_a_factory_in_the_main_script_is_refused_by_workers(tmp_path):
    script = (
        "import docsort, docsort.ocr\ndef make(): pass\ndocsort.ocr.register('own', make)\n"
        f"docsort.Sorter({str(tmp_path)!r}, ocr='own', jobs=1).learn('a', b'scan')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Worker processes cannot import the OCR engine 'own'" in done.stderr


def test_an_installed_engine_needs_no_registering(tmp_path, monkeypatch):
    (package := tmp_path / "own-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: own\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[docsort.ocr]\ninstalled = fake_ocr:engine\n")
    monkeypatch.syspath_prepend(tmp_path)
    with docsort.Sorter(tmp_path / "model", ocr="installed", jobs=1) as sorter:
        assert changes(sorter) == ["added"] * 3


@pytest.mark.parametrize("jobs", [0, 1])
def test_a_name_in_a_model_folder_is_never_imported(tmp_path, monkeypatch, jobs):
    (tmp_path / "marker.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    register("marker", fake_ocr.engine)
    changes(docsort.Sorter(tmp_path / "model", ocr="marker", jobs=0))
    for table in (engine._registered, engine._pickled, engine._loaded):  # As on another machine.
        del table["marker"]
    with docsort.Sorter(tmp_path / "model", jobs=jobs) as copied:
        with pytest.raises(EngineError, match="No OCR engine is called 'marker'"):
            copied.classify(page("invoice", 9))
        with pytest.raises(EngineError, match="No OCR engine"):
            engine.load("marker:engine")
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize("name", ["ppocr", "tesseract", "", "own:detail"])
def test_built_in_and_malformed_names_are_refused(name):
    with pytest.raises(UsageError, match="cannot be called"):
        register(name, fake_ocr.engine)


def test_an_engine_that_cannot_start_stops_the_batch(tmp_path):
    register("broken", lambda: 1 / 0)
    with pytest.raises(EngineError, match=r"'broken' cannot start \(ZeroDivisionError"):
        changes(docsort.Sorter(tmp_path, ocr="broken", jobs=0))


@pytest.mark.parametrize("error", [RuntimeError("out of memory"), DocumentError("is out of memory.")])
def test_an_engine_that_fails_on_one_page_costs_only_that_page(tmp_path, error):
    def recognise(crops):
        readings = fake_ocr.recognise(crops)
        if any(each.text == "trouble" for each in readings):
            raise error
        return readings

    register("fake", lambda: Engine(fake_ocr.detect, recognise))
    changes(sorter := docsort.Sorter(tmp_path, ocr="fake", jobs=0))
    before, failed, after = sorter.classify_many(
        [page(kind, 9) for kind in ("invoice", "trouble", "invoice")]
    )
    assert (before.best, failed.status, after.best) == ("invoice", "error", "invoice")
    assert "out of memory" in failed.reason


def test_the_names_can_be_imported_without_numpy():
    script = "import sys, docsort.ocr.engine; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
