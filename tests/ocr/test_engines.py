import shutil

import pytest

import docsort
from docsort.demo import draw_scan
from docsort.errors import EngineError
from docsort.ocr import bundled, engine, runtime

KINDS = ["receipt-grocer", "receipt-hardware"]
needs_tesseract = pytest.mark.skipif(
    not shutil.which("tesseract"), reason="the optional engine is not installed"
)


def check_sorting(folder, ocr):
    with docsort.Sorter(folder, ocr=ocr) as sorter:
        for kind in KINDS:
            sorter.learn(kind, [draw_scan(kind, seed)[0] for seed in range(3)])
    with docsort.Sorter(folder) as reopened:
        turned = [draw_scan(kind, 9)[0].rotate(180) for kind in KINDS]
        assert [result.type for result in reopened.classify_many(turned)] == KINDS
        return " ".join(line.text for line in reopened.explain(turned[0]).lines)


@pytest.fixture
def own(tmp_path):
    folder = tmp_path / "own"
    folder.mkdir()
    shutil.copy(bundled.path(bundled.RECOGNISER), folder / "my_rec.onnx")
    return folder


def test_an_own_folder_is_used_and_remembered(own, tmp_path):
    shutil.copy(bundled.path(bundled.DETECTOR), own / "my_det.onnx")
    alphabet = runtime.Network.read(own / "my_rec.onnx").characters
    (own / "dict.txt").write_text(alphabet.replace("e", "ж").replace("E", "ж"), "utf-8-sig", newline="\r\n")
    assert "ж" in check_sorting(tmp_path / "model", f"ppocr:{own}")


def test_a_wrong_folder_says_what_is_wrong(own, tmp_path):
    (own / "dict.txt").write_text("a\nb\n")
    with pytest.raises(EngineError, match="list of characters"):
        engine.load(f"ppocr:{own}")
    (own / "my_rec.onnx").write_text("not a network")
    with pytest.raises(EngineError, match="not a usable PP-OCR model"):
        engine.load(f"ppocr:{own}")
    with pytest.raises(EngineError, match="no PP-OCR recogniser"):
        engine.load(f"ppocr:{tmp_path / 'absent'}")


@needs_tesseract
def test_tesseract(tmp_path):
    assert check_sorting(tmp_path, "tesseract:eng")


@needs_tesseract
def test_a_missing_language_changes_nothing(model):
    with docsort.Sorter(model, ocr="tesseract:eng+xyz") as sorter, pytest.raises(EngineError, match="'xyz'"):
        sorter.learn("ticket", draw_scan("parking-ticket", 50))
    with docsort.Sorter(model) as sorter:
        assert sorter.classify(draw_scan("parking-ticket", 50)[0]).type == "parking-ticket"


def test_a_cpu_without_bf16_gives_the_same_answers(sorter, demo, monkeypatch):
    _, truth = demo
    expected = [result.type for result in sorter.classify_many(truth)]
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    with docsort.Sorter(sorter.folder) as older:
        assert [result.type for result in older.classify_many(truth)] == expected
