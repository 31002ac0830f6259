import hashlib
import io
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pypdf
import pytest
from PIL import Image

from docsort.demo import TAUGHT, UNTAUGHT, Sheet, draw_pdf, draw_scan, scan, to_pdf, write_demo
from docsort.errors import UsageError


def pages_of(pdf: bytes) -> list[pypdf.PageObject]:
    return list(pypdf.PdfReader(io.BytesIO(pdf), strict=True).pages)


def text_of(pdf: bytes) -> str:
    return "".join(page.extract_text() for page in pages_of(pdf))


@pytest.fixture(scope="module")
def demo(tmp_path_factory: pytest.TempPathFactory) -> tuple[Path, dict[Path, str]]:
    folder = tmp_path_factory.mktemp("demo")
    return folder, write_demo(folder)


def test_a_sheet_keeps_its_text_and_is_scanned_at_200_dpi() -> None:
    sheet = Sheet(144, 72)
    sheet.text(10, 40, "Größe, été, £5", 14, "Times-Roman")
    pdf = to_pdf([sheet])
    (page,) = scan(pdf, seed=0)
    assert text_of(pdf).strip() == "Größe, été, £5"
    assert (page.mode, page.size) == ("L", (400, 200))


def test_another_process_draws_the_same_bytes_and_pixels() -> None:
    script = (
        "import hashlib; from docsort.demo import *;"
        "print(hashlib.sha256(draw_pdf('hotel-bill', 3) + draw_scan('form-fr', 3)[0].tobytes()).hexdigest())"
    )
    there = subprocess.check_output([sys.executable, "-c", script], text=True).strip()
    here = hashlib.sha256(draw_pdf("hotel-bill", 3) + draw_scan("form-fr", 3)[0].tobytes()).hexdigest()
    assert there == here


@pytest.mark.parametrize("kind", [*TAUGHT, UNTAUGHT])
def test_each_seed_gives_another_document(kind: str) -> None:
    assert len({text_of(draw_pdf(kind, seed)) for seed in range(5)}) == 5


def test_the_forms_differ_only_in_their_words() -> None:
    def all_but_words(pdf: bytes) -> str:
        operations = pages_of(pdf)[0].get_contents().operations
        return repr([step for step in operations if step[1] not in (b"Tj", b"TJ")])

    forms = [draw_pdf(f"form-{language}", 1) for language in ("en", "de", "fr")]
    assert len({all_but_words(form) for form in forms}) == 1
    assert len({text_of(form) for form in forms}) == 3


def test_consecutive_hotel_bills_cover_every_layout() -> None:
    texts = [text_of(draw_pdf("hotel-bill", seed)) for seed in range(7, 10)]
    assert sum("GUEST FOLIO" in text for text in texts) == 1
    assert sum("Your stay" in text for text in texts) == 1


def test_tickets_are_paler_than_receipts() -> None:
    ticket, receipt = (
        np.percentile(draw_scan(kind, 0)[0], 2) for kind in ("parking-ticket", "receipt-hardware")
    )
    assert ticket > receipt + 50


def test_the_folder_holds_five_examples_of_each_type_and_an_inbox(demo: tuple[Path, dict[Path, str]]) -> None:
    folder, truth = demo
    assert Counter(path.parent.name for path in folder.glob("examples/*/*")) == dict.fromkeys(TAUGHT, 5)
    assert Counter(truth.values()) == dict.fromkeys((*TAUGHT, UNTAUGHT), 3)
    assert set(truth) == set(folder.glob("inbox/scan-????.*"))
    assert len({path.read_bytes() for path in folder.rglob("[!.]*.*")}) == 5 * len(TAUGHT) + len(truth)


def test_the_inbox_mixes_formats(demo: tuple[Path, dict[Path, str]]) -> None:
    _, truth = demo
    assert {path.suffix for path in truth} == {".jpg", ".png", ".tif", ".pdf"}
    assert {bool(text_of(path.read_bytes())) for path in truth if path.suffix == ".pdf"} == {True, False}
    with Image.open(next(path for path in truth if path.suffix == ".tif")) as fax:
        assert (fax.mode, fax.info["compression"]) == ("1", "group4")


def test_an_existing_inbox_is_left_alone(tmp_path: Path) -> None:
    (tmp_path / "inbox").mkdir()
    with pytest.raises(UsageError, match="not empty"):
        write_demo(tmp_path)
    assert [path.name for path in tmp_path.rglob("*")] == ["inbox"]
