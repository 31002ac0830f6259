"""Batches through HTTP and the hot folder, and doubtful cuts on the page."""

import os
import sys
import time
from contextlib import suppress
from random import Random

import pytest
from browsing import chromium, tab
from commands import run
from playwright.sync_api import expect
from serving import documents, serving, until
from stacks import blank, joined, separator, stored_pages

import docsort
from docsort.archive import batches
from docsort.demo import draw_scan
from docsort.errors import FolderError
from docsort.pipeline.doubtful_cuts import DoubtfulCuts
from docsort.service.service import Service

KINDS = ("form-en", "form-de", "form-fr", "form-en")


@pytest.fixture(scope="module")
def forms():
    return [draw_scan(kind, 900 + seed) for seed, kind in enumerate(KINDS)]


@pytest.fixture
def doubted(model, forms, tmp_path, monkeypatch):
    """A batch, and the folder in which `split` has left it with every cut in doubt."""
    (batch := tmp_path / "<b>stack.pdf").write_bytes(joined(*forms))
    monkeypatch.setattr("docsort.splitting.spans.DOUBT", -1)
    with docsort.Sorter(model) as sorter:
        [found] = docsort.split_files(sorter, batch, tmp_path / "sorted")
    assert [(part.status, part.doubts) for part in found.documents][:2] == [
        ("review", (2,)),
        ("review", (2, 3)),
    ]
    return batch, tmp_path / "sorted"


def test_uploads_are_cut_only_on_request(model, forms, tmp_path):
    content, into = joined(forms[0], blank(), separator("NEXT"), forms[1]), tmp_path / "sorted"
    with serving("--model", model, "--into", into) as server:

        def post(route, content=content, **fields):
            return server.http.post(route, files={"file": ("../s.pdf", content)}, data=fields)

        assert post("/api/classify").json()["pages"] == 4
        batch = post("/api/split", separator="NEXT", drop_blank=True).json()
        assert [(each["type"], each["page_numbers"]) for each in batch["documents"]] == [
            ("form-en", [1]),
            ("form-de", [4]),
        ]
        assert (batch["dropped"], documents(into)) == (
            [{"page": 2, "kind": "blank"}, {"page": 3, "kind": "separator"}],
            [],
        )
        for route in ("/api/split", "/api/batches"):
            refused = post(route, b"%PDF-1.4")
            assert (refused.status_code, "cut off" in refused.text) == (422, True)
        for _ in range(2):
            filed = [
                each["destination"] for each in post("/api/batches", separator="NEXT").json()["documents"]
            ]
            assert filed == ["form-en/s_0001-0002.pdf", "form-de/s_0004.pdf"]
            assert documents(into) == sorted([*filed, "_originals/s.pdf"])
    assert "--split" in run("serve", "--drop-blank", code=2).stderr


def test_the_hot_folder_files_each_page_once_however_often_it_is_killed(model, forms, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    into, chance, expected = tmp_path / "sorted", Random(0), ["_failed/bad.pdf", "_failed/bad.pdf.reason.txt"]
    (inbox / "bad.pdf").write_bytes(b"%PDF-1.4")
    for number in range(4):
        (inbox / f"{number}.pdf").write_bytes(joined(*forms * 2))
        os.utime(inbox / f"{number}.pdf", (1e9, 1e9))
        expected += [
            f"_originals/{number}.pdf",
            *(f"{kind}/{number}_{page:04}.pdf" for page, kind in enumerate(KINDS * 2, 1)),
        ]
    options = "--model", model, "--watch", inbox, "--into", into, "--split", "--settle", 0.2
    for _ in range(3):
        with serving(*options):
            before = documents(into)
            until(lambda: documents(into) != before or not documents(inbox))  # noqa: B023
            time.sleep(chance.random() / 10)
    with serving(*options):
        until(lambda: not documents(inbox) and set(documents(into)) >= set(expected))
    assert documents(into) == sorted(expected)


def test_doubtful_parts_wait_until_a_person_has_cut_them(model, doubted):
    batch, into = doubted
    with serving("--model", model, "--into", into) as server:
        [strip] = server.get("/api/cuts")
        assert (strip["pages"], strip["starts"], strip["doubts"]) == ([1, 2, 3, 4], [1, 2, 3, 4], [2, 3, 4])
        assert (server.settled()["cuts"], server.get("/api/reviews")) == (1, [])
        assert server.get("/api/overview")["days"][-1]["waiting"] == 4
        url = f"/api/cuts/{strip['id']}"
        assert server.http.post(url, json={"starts": [9]}).status_code == 422
        parts = server.post(url, starts=[2, 4])
        assert server.http.post(url, json={"starts": []}).status_code == 404
    # The middle part now holds two different forms, so its type is asked about.
    names = ["form-en/<b>stack_0001.pdf", "_review/<b>stack_0002-0003.pdf", "form-en/<b>stack_0004.pdf"]
    assert ([part["destination"] for part in parts], documents(into)) == (names, sorted(names))
    assert [page for name in names for page in stored_pages(into / name)] == stored_pages(batch)
    run("split", batch, "--into", into, "--model", model)
    assert documents(into) == sorted(names)


def test_a_batch_joined_into_one_document_is_not_filed_again(model, doubted):
    batch, into = doubted
    with docsort.Sorter(model) as sorter:
        cuts = Service(sorter, into).cuts
        cuts.settle(cuts.waiting()[0].id, [])
        docsort.split_files(sorter, batch, into)
    assert documents(into) == ["_review/<b>stack_0001-0004.pdf"]


def test_cuts_that_cannot_all_be_filed_leave_the_strip_as_it_was(model, doubted):
    _, into = doubted
    (into / "form-fr").write_text("In the way.")
    before = documents(into)
    with docsort.Sorter(model) as sorter:
        pairs = [joined(draw_scan("form-fr", seed), draw_scan("form-en", seed)) for seed in range(50, 55)]
        sorter.learn("form-fr", pairs)  # So that pages 3 and 4 together are filed there.
        cuts = Service(sorter, into).cuts
        with pytest.raises(FolderError):
            cuts.settle(cuts.waiting()[0].id, [3])
    assert documents(into) == before


@pytest.mark.parametrize("saves", [1, 2])
def test_a_kill_while_cuts_are_settled_leaves_each_page_once(model, doubted, monkeypatch, saves):
    batch, into = doubted
    save, count = batches.save, iter(range(9))

    def killed(archive, cuts):
        if next(count) == saves:
            raise SystemExit
        save(archive, cuts)

    with docsort.Sorter(model) as sorter:
        cuts = Service(sorter, into).cuts
        with monkeypatch.context() as patch, suppress(SystemExit):
            patch.setattr(batches, "save", killed)
            patch.setattr(DoubtfulCuts, "finish_recutting", lambda *_: sys.exit())
            cuts.settle(cuts.waiting()[0].id, [3])
        assert len(documents(into)) == 6
        Service(sorter, into)
    pages = [page for name in documents(into) for page in stored_pages(into / name)]
    assert sorted(pages) == sorted(stored_pages(batch))


def test_sorting_the_tray_again_leaves_doubtful_parts_there(model, doubted):
    _, into = doubted
    before = documents(into)
    assert "wrong place" in run("sort", into / "_review", "--into", into, "--model", model).stdout
    assert documents(into) == before


def test_a_part_that_somebody_has_edited_is_not_cut_up(model, doubted):
    _, into = doubted
    with (into / "_review/<b>stack_0002.pdf").open("ab") as file:
        file.write(b"% A note\n")
    with serving("--model", model, "--into", into) as server:
        assert [strip["pages"] for strip in server.get("/api/cuts")] == [[1], [3, 4]]


def test_a_cut_is_removed_and_moved_by_keyboard(model, forms, doubted):
    _, into = doubted
    with (
        chromium() as browser,
        serving("--model", model, "--into", into) as server,
        tab(browser, server) as page,
    ):
        expect(page.get_by_role("heading", name="<b>stack.pdf, pages 1 to 4")).to_be_visible()
        expect(page.locator(".strip img")).to_have_count(4)
        expect(page.get_by_role("button", name="Cut before page 2")).to_be_focused()
        for key in ("Space", "ArrowRight", "Shift+ArrowLeft"):
            page.keyboard.press(key)
        expect(page.get_by_role("button", name="File 3 documents")).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="No cuts to check")).to_be_visible()
        assert "_review/<b>stack_0002-0003.pdf" in documents(into)

        page.locator("#to-add").click()
        page.get_by_label("Cut each file into its documents").check()
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose files").click()
        chooser.value.set_files({"name": "more.pdf", "mimeType": "", "buffer": joined(*forms[:2])})
        expect(page.get_by_text("2 filed")).to_be_visible()
