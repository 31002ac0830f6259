"""Cutting drawn batches with the real OCR."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from backs import Back
from commands import records, run
from PIL import Image
from serving import documents
from stacks import blank, joined, lease, separator, statement, stored_pages

import docsort
from docsort.demo import Sheet, draw_pdf, draw_scan, to_pdf
from docsort.pipeline.ingest import Ingest
from docsort.results import Cutting


@pytest.fixture(scope="module")
def office(sorter, tmp_path_factory):
    """Knows the demo's types, and leases of two pages."""
    with docsort.Sorter(shutil.copytree(sorter.folder, tmp_path_factory.mktemp("office") / "model")) as own:
        own.learn("lease", [joined(lease(seed)) for seed in range(5)])
        yield own


def cut(sorter, *stack, **options):
    batch = sorter.split(joined(*stack), **options)
    return [(part.page_numbers, part.type or part.status) for part in batch.documents], [
        (each.page, each.kind) for each in batch.dropped
    ]


def test_one_type_twice_in_a_row_any_length_and_a_stranger(office):
    forms = [draw_scan("form-en", seed) for seed in (901, 902)]
    stack = lease(11), lease(12, pages=1), lease(13), draw_scan("water-bill", 1), *forms, lease(14, 4, True)
    assert cut(office, *stack)[0] == [
        ((1, 2), "lease"),
        ((3,), "lease"),
        ((4, 5), "lease"),
        ((6,), "unknown"),
        ((7,), "form-en"),
        ((8,), "form-en"),
        ((9, 10, 11, 12), "lease"),
    ]


def test_page_numbers_part_documents_of_an_unknown_type(office):
    found, _ = cut(office, statement(1, 3), statement(2, 1), statement(3, 2))
    assert found == [((1, 2, 3), "unknown"), ((4,), "unknown"), ((5, 6), "unknown")]


def test_a_later_page_after_a_last_one_is_for_a_person(office):
    batch = office.split(joined(lease(11, 2, True), lease(12, 2, True)[1:]))
    assert {part.doubts for part in batch.documents} == {(3,)}


def test_a_letterheads_figures_join_no_two_letters(tmp_path):
    def letter(seed, pages):
        sheets = [Sheet() for _ in range(pages)]
        for page, sheet in enumerate(sheets):
            sheet.text(60, 60, "Northwind Ltd, Tel 0113 496 0000", 20, "Helvetica-Bold")
            sheet.lines(60, 120, ["Dear customer," if not page else "Terms", *[f"Item {seed}"] * 20], 11)
        return sheets

    with docsort.Sorter(tmp_path / "model") as sorter:
        sorter.learn("letter", [to_pdf(letter(seed, 2)) for seed in range(5)])
        first, *rest = sorter.split(to_pdf(letter(6, 1) + letter(7, 1))).documents
    assert rest or first.doubts


def test_all_pages_of_a_long_example_teach_and_are_forgotten_with_it(model):
    def cached():
        with closing(sqlite3.connect(model / "model.sqlite")) as db:
            return sum(
                b"Keys and meters" in data for (data,) in db.execute("SELECT features FROM later_pages")
            )

    with docsort.Sorter(model) as sorter:
        sorter.learn("lease", [joined(lease(seed, 6)) for seed in range(3)])
        found, _ = cut(sorter, lease(11, 6), lease(12, 6))
        assert (found, cached()) == ([((1, 2, 3, 4, 5, 6), "lease"), ((7, 8, 9, 10, 11, 12), "lease")], 3)
        sorter.forget("lease")
    assert b"Keys and meters" not in (model / "model.sqlite").read_bytes()


def test_blank_backs_stay_with_their_sheet_unless_dropped(office):
    front, back = lease(11)
    stack = blank(), [front], blank(), [back], blank(), draw_scan("form-de", 901), blank()
    assert cut(office, *stack) == ([((1, 2, 3, 4, 5), "lease"), ((6, 7), "form-de")], [])
    dropped = [(page, "blank") for page in (1, 3, 5, 7)]
    assert cut(office, *stack, drop_blank=True) == ([((2, 4), "lease"), ((6,), "form-de")], dropped)
    assert cut(office, blank(), blank()) == ([((1, 2), "blank")], [])


def test_separator_sheets(office):
    front, back = lease(11)
    stack = separator(), [front], separator(), blank(), separator("NEXT"), [back], draw_scan("form-fr", 901)
    found, dropped = cut(office, *stack, separators="NEXT")
    assert [pages for pages, _ in found] == [(2,), (6,), (7,)]
    assert dropped == [(1, "separator"), (3, "separator"), (4, "blank"), (5, "separator")]
    found, _ = cut(office, *stack, only_separators=True)
    assert [pages for pages, _ in found] == [(2,), (5, 6, 7)]
    assert cut(office, separator(), separator()) == ([], [(1, "separator"), (2, "separator")])


def test_one_separator_sheet_settles_no_doubt_elsewhere(office, monkeypatch):
    monkeypatch.setattr("docsort.methods.cutting.signs.WORTH", docsort.methods.cutting.signs.Signs(base=1))
    batch = office.split(joined(lease(11, 1), separator(), lease(12, 1), lease(13, 1)))
    assert [(part.page_numbers, part.doubts) for part in batch.documents] == [((1,), ()), ((3, 4), (4,))]


def test_a_file_that_was_taught_as_one_document_is_not_cut(model):
    with docsort.Sorter(model) as sorter:
        sorter.learn("claim", claim := joined(draw_scan("form-en", 901), draw_scan("form-de", 901)))
        assert [(part.type, part.page_numbers) for part in sorter.split(claim).documents] == [
            ("claim", (1, 2))
        ]


def test_rules_see_each_document_as_a_file_of_its_own(model):
    (model / "rules.toml").write_text(
        '[characteristics]\nbank = { words = "Ostermoor Savings Bank" }\ntwo = { page_count = 2 }\n'
        '[types]\nstatement = { has = ["bank", "two"] }\n'
    )
    with docsort.Sorter(model) as sorter:
        found, _ = cut(sorter, draw_scan("form-en", 901), statement(1, 2))
    assert found == [((1,), "form-en"), ((2, 3), "statement")]


def too_large():
    return [Image.new("1", (15_000, 15_000), 1)]


def test_a_page_that_cannot_be_read_is_a_part_of_its_own(office):
    stack = joined(draw_scan("form-en", 901), too_large(), draw_scan("form-de", 901), format="TIFF")
    before, held, after = office.split(stack, drop_blank=True).documents
    assert (before.type, held.page_numbers, held.status, after.type) == ("form-en", (2,), "review", "form-de")
    assert held.reason.startswith("Page 2 has an image of 15,000 by 15,000 pixels")
    parts = office.split(stack, only_separators=True).documents
    assert [part.page_numbers for part in parts] == [(1,), (2,), (3,)]


def test_a_document_that_may_have_lost_a_page_to_damage_is_not_filed(office):
    first, _, third = lease(11, 3)
    parts = office.split(joined([first], too_large(), [third], lease(12), format="TIFF")).documents
    assert [(part.page_numbers, part.type) for part in parts] == [
        ((1,), None),
        ((2,), None),
        ((3,), None),
        ((4, 5), "lease"),
    ]


@pytest.mark.parametrize("numbered", [False, True])
def test_a_stack_that_was_fed_back_to_front_mixes_no_documents(office, numbered):
    stack = (
        lease(11, 2, numbered),
        draw_scan("form-en", 901),
        lease(12, 3, numbered),
        draw_scan("form-de", 901),
    )
    parts = office.split(joined(*(pages[::-1] for pages in stack[::-1]))).documents
    assert [(part.page_numbers, part.type) for part in parts] == [
        ((1,), "form-de"),
        ((2, 3, 4), None),
        ((5,), "form-en"),
        ((6, 7), None),
    ]
    assert all("back to front" in part.reason for part in parts if not part.type)


@pytest.mark.parametrize("depth", [0.15, 0.5])
def test_a_back_that_was_scanned_first_goes_with_its_front(office, depth):
    [front] = draw_scan("form-en", 901)
    sheet = Back(0, size=(148, 210)).show_through(np.asarray(front), depth, 0.1)
    back = Image.fromarray(sheet.scan().raster.reduced(1)[0])
    found, _ = cut(office, draw_scan("hotel-bill", 901)[:1], [back, front])
    assert (found[0][0], found[1:]) == ((1,), [((2, 3), "form-en")])
    result, clean = (office.classify(joined(pages)) for pages in ([back, front], [front]))
    assert (result.type, result.confidence) == ("form-en", clean.confidence)


def test_faded_receipts_are_neither_dropped_nor_joined(office):
    kinds = "receipt-grocer", "receipt-hardware"
    faded = [[draw_scan(kind, 901)[0].point(lambda grey: 245 + grey // 26)] for kind in kinds]
    batch = office.split(joined(draw_scan("form-en", 901), *faded, format="TIFF"), drop_blank=True)
    assert [(part.page_numbers, part.best) for part in batch.documents[1:]] == [
        ((2,), kinds[0]),
        ((3,), kinds[1]),
    ]


@pytest.mark.parametrize("suffix", ["pdf", "tif"])
def test_the_command_files_the_original_pages_once(office, tmp_path, suffix):
    stack = lease(11), separator(), draw_scan("water-bill", 1), draw_scan("form-en", 901), blank()
    content = joined(*stack, format="PDF" if suffix == "pdf" else "TIFF")
    (batch := tmp_path / f"stack.{suffix}").write_bytes(content)
    batch.chmod(0o600)
    (bad := tmp_path / "bad.pdf").write_bytes(b"%PDF-1.4")
    draw_scan("form-de", 901)[0].save(single := tmp_path / "single.png")
    options = "--into", (into := tmp_path / "sorted"), "--model", office.folder
    failure, *parts, whole = first = records("split", bad, batch, single, *options, code=1)
    expected = [
        f"lease/stack_0001-0002.{suffix}",
        f"_unknown/stack_0004.{suffix}",
        f"form-en/stack_0005-0006.{suffix}",
    ]
    assert documents(into) == sorted([*expected, "_failed/bad.pdf", "form-de/single.png"])
    assert (failure["status"], whole["page_numbers"], batch.read_bytes()) == ("error", [1], content)
    assert [part["dropped"] for part in parts] == [[{"page": 3, "kind": "separator"}], [], []]
    original = stored_pages(batch)
    for part, name in zip(parts, expected, strict=True):
        file = Path(part["destination"])
        assert (file, file.stat().st_mode & 0o777) == (into / name, 0o600)
        assert stored_pages(file) == [original[page - 1] for page in part["page_numbers"]]
        alone = office.classify(file)
        assert (alone.status, alone.confidence, alone.pages) == (
            part["status"],
            part["confidence"],
            part["pages"],
        )

    (into / expected[0]).unlink()
    assert records("split", bad, batch, single, *options, code=1) == first
    assert (len(documents(into)), list(into.glob(".docsort-parts*"))) == (5, [])
    assert office.learn_folder(into) == []


def test_a_second_run_keeps_the_first_ones_cuts(office, tmp_path, monkeypatch):
    (batch := tmp_path / "stack.pdf").write_bytes(joined(lease(11), lease(12)))
    [first] = docsort.split_files(office, batch, tmp_path / "sorted")
    monkeypatch.setattr("docsort.methods.cutting.signs.WORTH", docsort.methods.cutting.signs.Signs(base=9))
    assert len(office.split(batch).documents) == 4
    assert docsort.split_files(office, batch, tmp_path / "sorted") == [first]
    assert documents(tmp_path / "sorted") == ["lease/stack_0001-0002.pdf", "lease/stack_0003-0004.pdf"]


def test_a_second_run_keeps_the_cuts_of_documents_that_were_all_moved(office, tmp_path, monkeypatch):
    (batch := tmp_path / "stack.pdf").write_bytes(joined(lease(11), lease(12)))
    docsort.split_files(office, batch, into := tmp_path / "sorted")
    (into / "lease").rename(into / "flats")
    monkeypatch.setattr("docsort.methods.cutting.signs.WORTH", docsort.methods.cutting.signs.Signs(base=9))
    docsort.split_files(office, batch, into)
    assert documents(into) == ["flats/stack_0001-0002.pdf", "flats/stack_0003-0004.pdf"]


def test_a_second_run_does_not_cut_what_was_filed_whole(office, tmp_path, monkeypatch):
    (batch := tmp_path / "stack.pdf").write_bytes(joined(lease(11)))
    first = docsort.split_files(office, batch, tmp_path / "sorted")
    monkeypatch.setattr("docsort.methods.cutting.signs.WORTH", docsort.methods.cutting.signs.Signs(base=9))
    assert docsort.split_files(office, batch, tmp_path / "sorted") == first
    assert documents(tmp_path / "sorted") == ["lease/stack.pdf"]


def test_a_second_run_files_what_has_become_known(model, tmp_path):
    (batch := tmp_path / "stack.pdf").write_bytes(joined(lease(11, 1), separator(), lease(12, 1)))
    with docsort.Sorter(model) as sorter:
        docsort.split_files(sorter, batch, tmp_path / "sorted")
        sorter.learn("lease", [joined(lease(seed, 1)) for seed in range(5)])
        docsort.split_files(sorter, batch, tmp_path / "sorted")
    assert documents(tmp_path / "sorted") == ["lease/stack_0001.pdf", "lease/stack_0003.pdf"]


def test_a_batch_that_changes_meanwhile_is_not_cut(office, tmp_path):
    (batch := tmp_path / "stack.pdf").write_bytes(content := joined(lease(11, 1), separator(), lease(12, 1)))

    def grow(done, total):
        if done == total:
            batch.write_bytes(content + b"\n")

    ingest = Ingest(office, office.cutter, office.sorted_folder(tmp_path / "sorted"), False, Cutting())
    [(_, [filed])] = ingest.run([batch], grow)
    assert ("changed while it was being filed" in filed.result.reason, documents(tmp_path / "sorted")) == (
        True,
        [],
    )


def test_separators_alone_read_no_example(model, monkeypatch):
    monkeypatch.delattr("docsort.splitting.batches.Batches._examples")
    with docsort.Sorter(model) as sorter:
        forms = draw_scan("form-en", 901), separator(), draw_scan("form-de", 901)
        assert cut(sorter, *forms, only_separators=True)[0] == [((1,), "form-en"), ((3,), "form-de")]


def test_separators_alone_need_no_model(tmp_path):
    (tmp_path / "a.pdf").write_bytes(joined(lease(1), separator(), lease(2, 1)))
    assert "no model here" in run("split", "a.pdf", cwd=tmp_path, code=2).stderr
    done = run("split", "a.pdf", "--only-separators", cwd=tmp_path)
    assert [line.split(":")[0] for line in done.stdout.splitlines()] == ["a.pdf, pages 1-2", "a.pdf, page 4"]
    assert "Separator sheets: page 3." in done.stderr


def test_a_full_disk_is_not_blamed_on_a_small_batch(tmp_path):
    (batch := tmp_path / "batch.pdf").write_bytes(draw_pdf("form-en", 900))
    script = (
        "import pathlib, sys; from docsort.reading.excerpts import open_pages, write_pages\n"
        "with open_pages(pathlib.Path(sys.argv[1])) as pages:\n"
        "    write_pages([(pages, 1)], pathlib.Path('/dev/full'))"
    )
    done = subprocess.run([sys.executable, "-c", script, batch], capture_output=True, text=True)
    assert (done.returncode, "No space left" in done.stderr) == (1, True)
