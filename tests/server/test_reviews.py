"""The queue, through the API: answers, what follows from them, and taking them back."""

import io
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from commands import records, run
from PIL import Image
from serving import documents, serving, until

import docsort
from docsort.demo import draw_pdf, draw_scan
from docsort.model.audit_log import AuditLog

BILLS = [f"w{seed}.pdf" for seed in range(1, 6)]


@pytest.fixture
def into(model, tmp_path):
    """As `sort` leaves it: five documents of one new type wait, and one was filed."""
    (inbox := tmp_path / "inbox").mkdir()
    for seed, name in enumerate(BILLS, start=1):
        (inbox / name).write_bytes(draw_pdf("water-bill", seed))
    (inbox / "h.pdf").write_bytes(draw_pdf("hotel-bill", 901))
    with docsort.Sorter(model) as sorter, pytest.MonkeyPatch.context() as patch:
        patch.setattr("docsort.sorter.auditing.audit.SHARE", 0)
        docsort.sort_files(sorter, inbox, tmp_path / "sorted")
    return tmp_path / "sorted"


@pytest.fixture
def server(model, into):
    with serving("--model", model) as running:
        running.settled()
        yield running


def waiting(server):
    """Without spot checks, which are drawn at random."""
    return {each["name"]: each["id"] for each in server.get("/api/reviews") if each["kind"] != "check"}


def answer(server, ids, type):
    return server.http.post("/api/answers", json={"reviews": ids, "type": type})


def examples(model):
    with docsort.Sorter(model) as sorter:
        return {each.name: type for type, own in sorter.types().items() for each in own}


def test_one_answer_clears_its_siblings_and_undo_brings_all_back(server, into, model):
    before, ids, taught = documents(into), waiting(server), examples(model)
    assert list(ids) == BILLS
    given = answer(server, [ids["w1.pdf"]], "../water").json()
    assert (given["filed"], given["taught"], server.settled()["cleared"]) == (1, 1, 4)
    assert documents(into) == [*(f"%2E.%2Fwater/{name}" for name in BILLS), "hotel-bill/h.pdf"]
    assert examples(model) == taught | {"w1.pdf": "../water"}
    today = server.get("/api/overview")["days"][-1]
    assert (today["filed"], today["answered"], today["waiting"]) == (5, 1, 0)

    assert [each["id"] for each in server.http.delete(f"/api/answers/{given['id']}").json()] == [
        ids["w1.pdf"]
    ]
    server.settled()
    assert (documents(into), waiting(server), examples(model)) == (before, ids, taught)
    assert (AuditLog(model).offers(), server.get("/api/overview")["automation"]) == ([], 1 / 6)
    assert server.http.delete(f"/api/answers/{given['id']}").status_code == 404
    run("learn", into, "--model", model)
    assert examples(model) == taught


def test_undo_also_takes_back_what_arrived_meanwhile(server, into):
    given = answer(server, [waiting(server)["w1.pdf"]], "wrong").json()
    late = server.http.post("/api/documents", files={"file": ("w9.pdf", draw_pdf("water-bill", 9))})
    assert late.json()["destination"] == "wrong/w9.pdf"
    server.http.delete(f"/api/answers/{given['id']}").raise_for_status()
    server.settled()
    assert (documents(into / "wrong"), sorted(waiting(server))) == ([], [*BILLS, "w9.pdf"])


def test_undo_also_takes_back_what_was_being_read(server, into):
    given = answer(server, [waiting(server)["w1.pdf"]], "wrong").json()
    server.settled()
    draw_scan("water-bill", 9)[0].save(scan := io.BytesIO(), "JPEG")
    with ThreadPoolExecutor() as client:
        client.submit(server.http.post, "/api/documents", files={"file": ("w9.jpg", scan.getvalue())})
        time.sleep(0.1)
        server.http.delete(f"/api/answers/{given['id']}").raise_for_status()
    server.settled()
    assert documents(into / "wrong") == []


def test_a_later_correction_outlives_learning_the_folder_and_an_undo(server, into, model):
    given = answer(server, [waiting(server)["w1.pdf"]], "water").json()
    server.settled()
    run("learn", "--type", "other", into / "water/w1.pdf", "--model", model)
    run("learn", into, "--model", model)
    assert server.http.delete(f"/api/answers/{given['id']}").status_code == 409
    assert {name: type for name, type in examples(model).items() if name in BILLS} == {"w1.pdf": "other"}


def test_an_answer_that_could_not_be_taken_back_stands_and_can_be_undone_later(server, into, model):
    given = answer(server, [waiting(server)["w1.pdf"]], "wrong").json()
    server.settled()
    (into / "_unknown").rmdir()
    (into / "_unknown").write_text("in the way")
    assert server.http.delete(f"/api/answers/{given['id']}").status_code == 503
    assert (documents(into / "wrong"), examples(model)["w1.pdf"]) == (BILLS, "wrong")
    (into / "_unknown").unlink()
    server.http.delete(f"/api/answers/{given['id']}").raise_for_status()
    server.settled()
    assert documents(into / "_unknown") == BILLS


def test_two_reviewers_get_their_own_and_the_first_answer_stands(server, into, model):
    turn = {name: server.post("/api/reviews/next", reviewer=name, count=3) for name in "ab"}
    assert [each["name"] for each in turn["a"] + turn["b"]] == BILLS
    first = turn["a"][0]["id"]
    with ThreadPoolExecutor(6) as people:
        replies = list(people.map(lambda type: answer(server, [first], type), "uvwxyz"))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 5
    [type] = [reply.json()["type"] for reply in replies if reply.is_success]
    server.settled()
    assert (examples(model)["w1.pdf"], list(waiting(server))) == (type, ["w4.pdf"])  # It is on b's screen.
    server.post("/api/reviews/next", reviewer="b", count=0)
    until(lambda: documents(into / type) == BILLS)
    # A person's word beats docsort's own, though it comes late.
    assert answer(server, [turn["b"][1]["id"]], "other").status_code == 200
    assert documents(into / "other") == ["w5.pdf"]


def test_an_answer_that_cannot_be_filed_teaches_nothing(server, into, model):
    taught = examples(model)
    (into / "wrong").write_text("in the way")
    assert answer(server, [waiting(server)["w1.pdf"]], "wrong").status_code == 503
    assert examples(model) == taught


def test_a_group_is_named_in_one_step(server, into, model):
    [group] = server.get("/api/groups")
    stray, *members = sorted(group["reviews"], key=lambda each: each["name"])
    assert answer(server, [stray["id"]], None).json()["taught"] == 0
    given = answer(server, [each["id"] for each in (*members, stray)], "water").json()
    assert (given["filed"], given["taught"], given["passed"]) == (4, 4, [stray["id"]])
    assert documents(into) == ["_aside/w1.pdf", "hotel-bill/h.pdf", *(f"water/{name}" for name in BILLS[1:])]
    run("sort", into.parent / "inbox", "--into", into, "--model", model)
    assert (len(documents(into)), server.get("/api/groups")) == (6, [])


def test_a_name_that_was_numbered_twice_is_found_again(server, into):
    def send(*bill):
        return server.http.post("/api/documents", files={"file": ("h.pdf", draw_pdf(*bill))}).json()

    for bill in (("hotel-bill", 902), ("water-bill", 8), ("water-bill", 9)):
        send(*bill)
    answer(server, [waiting(server)["h (2).pdf"]], "hotel-bill").raise_for_status()
    assert send("water-bill", 9)["destination"] == "hotel-bill/h (2) (2).pdf"


def test_a_spot_check_counts_and_can_be_taken_back(model, into):
    with docsort.Sorter(model) as sorter, pytest.MonkeyPatch.context() as patch:
        patch.setattr("docsort.sorter.auditing.audit.SHARE", 1)
        filed, sorter.audit.tolerance = into / "hotel-bill/h.pdf", "10%"
        assert sorter.audit.offer(filed, sorter.classify(filed))
    with serving("--model", model) as server:
        [check] = [each for each in server.get("/api/reviews") if each["kind"] == "check"]
        assert server.get(f"/api/reviews/{check['id']}")["choices"][0]["type"] == check["filed_as"]
        for type, folder, wrong in (("hotel-bill", "hotel-bill", 0), ("inn", "inn", 1), (None, "_aside", 1)):
            given = answer(server, [check["id"]], type).json()
            audit = server.get("/api/overview")["audit"]
            assert (audit["checked"], audit["wrong"], documents(into / folder)) == (1, wrong, ["h.pdf"])
            server.http.delete(f"/api/answers/{given['id']}").raise_for_status()
            [report] = records("audit", "--model", model)
            assert (report["checked"], len(report["waiting"]), filed.exists()) == (0, 1, True)
            assert "h.pdf" not in examples(model)


@pytest.mark.parametrize("method", ["default", "stacked", "a2ing"])
def test_marks_lie_on_the_ink_of_an_upright_page(method, demo, tmp_path):
    model, (page, *_) = tmp_path / "model", draw_scan("hotel-bill", 902)
    run("learn", demo[0] / "examples", "--method", method, "--model", model)
    (tmp_path / "out/_review").mkdir(parents=True)
    with serving("--model", model, "--into", tmp_path / "out") as server:
        page.rotate(90, expand=True).save(tmp_path / "a.png")
        (tmp_path / "a.png").rename(tmp_path / "out/_review/a.png")
        [review] = until(lambda: server.post("/api/reviews/next", reviewer="a"))
        case = server.get(path := f"/api/reviews/{review['id']}")
        picture = np.asarray(Image.open(io.BytesIO(server.http.get(f"{path}/pages/1").content)))
        assert server.http.get(f"{path}/pages/{case['pages'] + 1}").status_code == 404
        example = server.get(f"/api/examples/{case['choices'][0]['example']}")
    assert (example["type"], picture.shape[0] > picture.shape[1]) == ("hotel-bill", True)
    assert {word.lower() for word in case["found"]} & {mark["word"].lower() for mark in case["marks"]}
    for mark in case["marks"]:
        (left, top), _, (right, bottom), _ = (np.array(mark["points"]) * picture.shape[::-1]).astype(int)
        assert picture[top:bottom, left:right].min() < np.median(picture) - 50


def test_undo_takes_back_what_arrived_under_a_new_name(server, into):
    given = answer(server, [waiting(server)["w1.pdf"]], "wrong").json()
    server.post("/api/types/rename", old="wrong", new="renamed")
    server.http.post("/api/documents", files={"file": ("w9.pdf", draw_pdf("water-bill", 9))})
    server.http.delete(f"/api/answers/{given['id']}").raise_for_status()
    server.settled()
    assert documents(into / "_unknown") == [*BILLS, "w9.pdf"]


def test_the_queue_follows_the_trays_and_survives_a_kill(model, into, tmp_path):
    odd = into / "_review" / os.fsdecode(b"caf\xe9.pdf")
    with serving("--model", model) as server:
        ids = waiting(server)
        shutil.move(into / "_unknown/w2.pdf", into / "_aside.pdf")
        assert answer(server, [ids["w2.pdf"]], "water").status_code == 404
        odd.parent.mkdir()
        odd.write_text("no document")
        (odd.parent / "link.pdf").symlink_to(tmp_path / "inbox/h.pdf")
        id = until(lambda: waiting(server).get(odd.name))
        assert "is not a PDF" in server.get(f"/api/reviews/{id}")["result"]["reason"]
        assert server.http.get(f"/api/reviews/{id}/file").content == b"no document"
        assert (server.settled()["unknown"], server.get("/api/overview")["days"][-1]["answered"]) == (4, 1)
    run("learn", "--type", "water", into / "_unknown/w1.pdf", "--model", model)
    with serving("--model", model) as server:
        until(lambda: len(documents(into / "water")) == 4)
        assert waiting(server) == {odd.name: id}
        assert "Fennelbrook" not in server.log


def test_undo_leaves_what_a_person_has_placed(server, into):
    (into / "hotel-bill").rename(into / "mine")
    given = answer(server, [waiting(server)["w1.pdf"]], "hotel-bill").json()
    again = server.http.post("/api/documents", files={"file": ("h.pdf", draw_pdf("hotel-bill", 901))})
    assert again.json()["destination"] == "mine/h.pdf"
    server.http.delete(f"/api/answers/{given['id']}").raise_for_status()
    server.settled()
    assert documents(into / "mine") == ["h.pdf"]


def test_rules_join_in_when_what_waits_is_decided_again(server, into, model):
    (model / "rules.toml").write_text(
        'characteristics.w.words = "Fennelbrook Water"\ntypes.water.has = ["w"]'
    )
    until(lambda: documents(into / "water") == BILLS)
