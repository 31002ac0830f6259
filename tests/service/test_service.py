"""The service in this process, with no background thread, so that a test chooses the order of things."""

import os
import shutil
import threading

import pytest
from fake_ocr import lines_recognised, page, pages
from fastapi.testclient import TestClient

from docsort.server.access import Access
from docsort.server.app import create_app
from docsort.service import reviews
from docsort.service.service import Service


class Running:
    """One start of the service."""

    def __init__(self, office):
        self.office, self.service = office, Service(office.sorter, office.tree)
        self.http = TestClient(create_app(self.service, Access(None), 10**7), "http://localhost")
        self.catch_up()

    def catch_up(self):
        for _ in range(2):
            self.service.moves.look()
        results = self.service.reviews.results
        while results.read_some() or results.decide_some():
            pass

    def get(self, path, **query):
        return self.http.get(f"/api/{path}", params=query).raise_for_status().json()

    def answer(self, names, type, status=200, others=(), **more):
        ids = [[self.office.one(name).id for name in own] for own in (names, others)]
        reply = self.http.post("/api/answers", json={"reviews": ids[0], "not": ids[1], "type": type, **more})
        assert reply.status_code == status, reply.text
        return reply.json()

    def undo(self, given):
        self.http.delete(f"/api/answers/{given['id']}").raise_for_status()

    def waiting(self):
        return sorted(each["name"].removesuffix(".png") for each in self.get("reviews"))


@pytest.fixture
def running(sorted_office):
    return Running(sorted_office)


def test_no_thread_runs_before_the_service_is_started(sorted_office):
    before = set(threading.enumerate())
    Service(sorted_office.sorter, sorted_office.tree, sorted_office.inbox)
    assert set(threading.enumerate()) <= before


def test_ids_answers_and_undo_outlive_a_restart(running, sorted_office):
    before, listing = running.get("reviews"), sorted_office.listing()
    given = running.answer(["water-0"], "water")
    running.catch_up()
    assert sorted_office.names(type="water") == ["water-0", "water-1"]
    Running(sorted_office).undo(given)
    assert (Running(sorted_office).get("reviews"), sorted_office.listing()) == (before, listing)


def test_a_restart_reads_nothing_again(running, sorted_office):
    before = lines_recognised()
    assert (Running(sorted_office).waiting(), lines_recognised()) == (["gas-0", "water-0", "water-1"], before)


def test_documents_can_be_listed_opened_and_followed(running, sorted_office):
    last = running.get("events")["last"]
    sent = running.http.post(
        "/api/documents", files={"file": ("new.png", page("bill", 9, "Zanzibar"))}
    ).json()
    listed = running.get("documents", q="zanzibar", type="bill", status="accepted")
    assert listed == {"documents": [vars(sorted_office.one("new"))], "total": 1}
    assert (listed["documents"][0]["id"], listed["documents"][0]["source"]) == (sent["id"], "new.png")
    some = running.get("documents", offset=1, limit=2)
    assert (some["total"], some["documents"]) == (10, [vars(each) for each in sorted_office.find()[1:3]])
    given = running.answer(["new"], "letter")
    assert running.http.get(f"/api/documents/{sent['id']}/file").content == page("bill", 9, "Zanzibar")
    today = running.get("overview")["days"][-1]
    assert (today["filed"], today["answered"], today["corrected"], today["waiting"]) == (6, 1, 1, 3)
    running.undo(given)
    (sorted_office.tree / "bill/new.png").unlink()
    running.catch_up()
    one = running.get(f"documents/{sent['id']}")
    assert (one["status"], one["path"], running.get("events", after=last)["events"]) == (
        "gone",
        None,
        one["history"],
    )
    assert [
        (each["kind"], each["by"], each["type"], each["answer"], each["cause"]) for each in one["history"]
    ] == [
        ("filed", "docsort", "bill", None, None),
        ("answered", "person", "letter", given["id"], None),
        ("undone", "person", "bill", None, given["id"]),
        ("removed", "person", "bill", None, None),
    ]
    for path in ("documents/none", f"documents/{sent['id']}/file"):
        assert running.http.get(f"/api/{path}").status_code == 404


def test_a_move_in_a_file_manager_is_learned_and_clears_its_siblings(running, sorted_office):
    sorted_office.move("_unknown/water-0.png", "water/")
    running.catch_up()
    assert (sorted_office.taught(), running.waiting()) == ({"water-0": "water"}, ["gas-0"])
    *_, moved, followed = running.get("events")["events"]
    assert (moved["by"], followed["by"], followed["cause"]) == ("person", "docsort", moved["answer"])


def test_nothing_is_concluded_while_files_are_still_being_moved(running, sorted_office):
    first = sorted_office.one("bill-0").id
    for name in ("bill/bill-0", "bill/bill-1", "bill/bill-2", "letter/letter-0", "letter/letter-1"):
        sorted_office.move(f"{name}.png", "old/")
        running.service.moves.look()
        running.get(f"documents/{first}")
        assert running.http.get(f"/api/reviews/{first}").status_code == 404
    running.catch_up()
    assert (sorted_office.taught(), sorted_office.one("bill-0").type) == ({}, "bill")


def test_a_folder_that_is_renamed_while_a_scan_comes_in_teaches_nothing(running, sorted_office):
    sorted_office.move("bill", "invoices")
    running.http.post("/api/documents", files={"file": ("new.png", page("bill", 9))}).raise_for_status()
    running.catch_up()
    assert (sorted_office.taught(), len(sorted_office.find(type="bill"))) == ({}, 5)


def test_a_file_that_keeps_growing_holds_up_no_other(running, sorted_office):
    sorted_office.move("bill/bill-0.png", "letter/")
    for size in (1, 2, 3):
        sorted_office.write(sorted_office.tree / "bill/growing.pdf", bytes(size))
        running.service.moves.look()
    assert (sorted_office.taught(), running.get("documents", q="growing")["total"]) == (
        {"bill-0": "letter"},
        0,
    )


def test_an_unreadable_file_that_was_touched_is_tried_once(running, sorted_office):
    path = sorted_office.write(sorted_office.tree / "_review/junk.png", b"junk")
    for _ in range(2):
        running.service.moves.look()
    running.waiting()
    os.utime(path, (1, 1))
    for _ in range(2):  # The first finds that it has changed.
        running.catch_up()
    assert running.get("status")["unread"] == 0


def test_a_rejection_follows_a_renaming_by_another_program(running, sorted_office):
    running.answer(["water-0"], "water", others=["water-1"])
    sorted_office.sorter.model.rename("water", "aqua")
    turn = running.http.post("/api/reviews/next", json={"reviewer": "a"}).json()
    [id] = [each["id"] for each in turn if each["name"] == "water-1.png"]
    assert "aqua" not in [each["type"] for each in running.get(f"reviews/{id}")["choices"]]


def test_changing_an_answer_takes_along_what_was_filed_on_it(running, sorted_office):
    running.answer(["water-0"], "wrong")
    running.catch_up()
    running.answer(["water-0"], "water", overrule=True)
    running.catch_up()
    assert sorted_office.names(type="water") == ["water-0", "water-1"]


def test_an_upload_is_filed_once_whatever_its_name(running):
    sent = [
        running.http.post("/api/documents", files={"file": ("a 10:30.tmp", page("bill", 9))})
        for _ in range(2)
    ]
    assert sent[0].json() == sent[1].json()


def test_a_file_that_another_program_took_from_the_hot_folder_is_no_problem(running, sorted_office):
    scan = running.service.read(None, sorted_office.scan("bill-9"))
    scan.path.unlink()
    assert running.service.file(None, scan) == []


def test_parts_whose_cuts_are_confirmed_join_the_queue(running, monkeypatch):
    monkeypatch.setattr("docsort.splitting.spans.DOUBT", -1)
    running.http.post("/api/batches", files={"file": ("s.tif", pages(page("rent", 1), page("tax", 1)))})
    [run], before = running.get("cuts"), running.waiting()
    running.http.post(f"/api/cuts/{run['id']}", json={"starts": run["starts"]}).raise_for_status()
    assert len(running.waiting()) == len(before) + len(run["starts"])


def test_not_this_type_stands_through_a_restart_and_a_sort_until_it_is_undone(running, sorted_office):
    given = running.answer(["water-0"], "water", others=["water-1"])
    running.answer([], "bill", others=["bill-0"])
    assert (given["filed"], Running(sorted_office).waiting()) == (1, ["bill-0", "gas-0", "water-1"])
    sorted_office.sort()
    assert (sorted_office.one("water-1").type, sorted_office.one("bill-0").type) == (None, None)
    running.answer(["water-1"], "water", 422, others=["water-1"])
    running.undo(given)
    running.answer(["water-0"], "water")
    running.catch_up()
    assert sorted_office.one("water-1").type == "water"


def test_a_colleagues_recent_answer_stands_unless_it_is_overruled(running, sorted_office, monkeypatch):
    running.answer(["gas-0"], "gas")
    assert "overrule" in running.answer(["gas-0"], "oil", 409)["detail"]
    running.answer(["gas-0"], "oil", overrule=True)
    running.answer(["water-0"], "slip")
    monkeypatch.setattr(reviews, "STANDS_SECONDS", -1)
    running.answer(["water-0"], "water")
    assert sorted_office.taught() == {"gas-0": "oil", "water-0": "water"}


def test_moving_an_example_moves_its_file(running, sorted_office):
    running.answer(["gas-0"], "gas")
    [example] = running.get("examples", type="gas")
    running.http.put(f"/api/examples/{example['id']}", json={"type": "bill"}).raise_for_status()
    assert ("bill/gas-0.png" in sorted_office.listing(), sorted_office.taught()) == (True, {"gas-0": "bill"})
    running.http.post(
        "/api/types/rename", json={"old": "bill", "new": "invoice", "move": True}
    ).raise_for_status()
    assert "invoice/gas-0.png" in sorted_office.listing()


def test_a_second_undo_while_the_first_is_followed_up(sorted_office, monkeypatch):
    sorted_office.sort(sorted_office.scan("water-2"))
    running = Running(sorted_office)
    first, second = (running.answer([name], "wrong") for name in ("water-0", "water-1"))
    running.catch_up()
    running.undo(second)

    def overtaken(*arguments, decide=sorted_office.sorter.reader.decide):
        monkeypatch.setattr(sorted_office.sorter.reader, "decide", decide)
        running.undo(first)
        return decide(*arguments)

    monkeypatch.setattr(sorted_office.sorter.reader, "decide", overtaken)
    running.catch_up()
    assert sorted_office.names(status="unknown") == ["gas-0", "water-0", "water-1", "water-2"]


def test_what_was_being_read_during_an_undo_is_decided_again(running, sorted_office):
    given = running.answer(["water-0"], "wrong")
    scan = running.service.read(None, sorted_office.scan("water-9"))
    running.undo(given)
    running.service.file(None, scan)
    assert sorted_office.names(type="wrong") == ["water-9"]
    Running(sorted_office)
    assert sorted_office.names(type="wrong") == []


def test_an_undone_check_does_not_return_to_an_undone_type(running, sorted_office, monkeypatch):
    monkeypatch.setattr("docsort.sorter.auditing.audit.SHARE", 1)
    given = running.answer(["water-0"], "wrong")
    running.catch_up()
    assert running.waiting() == ["gas-0", "water-1"]
    check = running.answer(["water-1"], None)
    for each in (given, check):
        running.undo(each)
        running.catch_up()
    assert sorted_office.names(status="unknown") == ["gas-0", "water-0", "water-1"]
    assert sorted_office.sorter.audit.log.offers() == []


def test_a_copy_in_a_tray_waits_and_a_backup_of_a_tray_does_not(running, sorted_office):
    sorted_office.move("_unknown", "backup/_unknown", shutil.copytree)
    sorted_office.scan("rent-0", folder="_review")
    running.catch_up()
    assert running.waiting() == ["gas-0", "rent-0", "water-0", "water-1"]
