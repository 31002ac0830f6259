"""A model and a sorted folder as release 0.3.0 left them, from drawn documents. They are never made again.

A person has moved `learned`, `retaught`, `taken-back` and `forgotten` to water/, has added `mine` there, and
the model has learned that. Then `retaught` and `mine` were taught as gas, and `forgotten` was forgotten. Not
learned yet are the moves of `taken-back` to _unknown, `not-learned` to water/ and `misfiled` to letter/, and
the new file `own`. `deleted` was deleted.
"""

import os
import shutil
import stat
from itertools import count
from pathlib import Path

import pytest
from kills import killed_at
from serving import documents, serving

import docsort
from docsort.archive.database import DATABASE

RELEASED = Path(__file__).with_name("released") / "format-1"
EXPECTED = {
    "aside": ("aside", None, "person"),
    "failed": ("error", None, "docsort"),
    **{f"stack_000{page}": ("review", None, "docsort") for page in (1, 2, 3)},
    "taken-back": ("unknown", None, "person"),
    "waiting": ("unknown", None, "docsort"),
    "offered": ("accepted", "form-en", "docsort"),
    "mine": ("accepted", "water", "person"),
    "own": ("accepted", "form-en", "person"),
    "answered": ("accepted", "grocer", "person"),
    "misfiled": ("accepted", "letter", "person"),
    "filed": ("accepted", "parking-ticket", "docsort"),
    **dict.fromkeys(["forgotten", "learned", "not-learned", "retaught"], ("accepted", "water", "person")),
}


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "old")


def listed(root):
    found = docsort.find(docsort.Sorter(root / "model"), into=root / "sorted")
    return {Path(each.path).stem: (each.status, each.type, each.by) for each in found}


def test_every_document_is_there_once_and_no_text_is_left_open(old):
    assert listed(old) == listed(old) == EXPECTED
    assert documents(old / "sorted") == documents(RELEASED / "sorted")
    assert [(path.name, stat.S_IMODE(path.stat().st_mode)) for path in old.glob("sorted/.*")] == [
        (DATABASE, 0o600)
    ]


def test_just_the_moves_that_were_not_learned_are_learned(old):
    with docsort.Sorter(old / "model", jobs=1) as sorter:
        done = {
            Path(each.path).stem: (each.type, each.change) for each in sorter.learn_folder(old / "sorted")
        }
        assert done == {
            "own": ("form-en", "added"),
            "misfiled": ("letter", "added"),
            "not-learned": ("water", "added"),
            "taken-back": ("water", "removed"),
        }
        assert (sorter.learn_folder(old / "sorted"), len(sorter.types()["gas"])) == ([], 2)
        docsort.split_files(sorter, old / "stack.pdf", old / "sorted")
        shutil.copy(old / "sorted/parking-ticket/filed.pdf", old)
        docsort.sort_files(sorter, old / "filed.pdf", old / "sorted")
    assert documents(old / "sorted") == documents(RELEASED / "sorted")


def test_the_service_goes_on_with_the_queue_the_cuts_and_the_audit(old):
    with serving("--model", old / "model", "--into", old / "sorted") as server:
        reviews = {each["name"]: each for each in server.get("/api/reviews")}
        assert (reviews.keys(), reviews["offered.pdf"]["kind"]) == (
            {"waiting.pdf", "taken-back.pdf", "offered.pdf"},
            "check",
        )
        server.post("/api/answers", reviews=[reviews["offered.pdf"]["id"]], type="form-en")
        overview = server.get("/api/overview")
        assert (overview["audit"]["checked"], "cut off" in overview["failures"][0]["reason"]) == (1, True)
        [run] = server.get("/api/cuts")
        assert (run["name"], run["pages"], run["doubts"]) == ("stack.pdf", [1, 2, 3], [2, 3])
        parts = server.post(f"/api/cuts/{run['id']}", starts=[2, 3])
        assert ([each["page_numbers"] for each in parts], server.get("/api/cuts")) == ([[1], [2], [3]], [])


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_a_kill_at_any_step_of_the_migration_loses_nothing(tmp_path):
    for step in count():
        root = shutil.copytree(RELEASED, tmp_path / str(step))
        was_killed = killed_at(step, lambda root=root: listed(root))
        assert listed(root) == EXPECTED
        assert len(docsort.Sorter(root / "model").plan(root / "sorted").examples) == 3
        assert len(list(root.glob("model/labels/[0-9a-f]*"))) == 11
        if not was_killed:
            break
    assert step > 20


def test_a_search_without_the_model_migrates_nothing(old, tmp_path):
    before = (old / "sorted" / DATABASE).read_bytes()
    first, again = (
        docsort.find(docsort.Sorter(tmp_path / "none"), "waiting", into=old / "sorted") for _ in range(2)
    )
    assert (len(first), first, (old / "sorted" / DATABASE).read_bytes()) == (1, again, before)


def test_read_only_folders_open_and_stay_as_they_are(old, monkeypatch):
    before = (old / "sorted" / DATABASE).read_bytes()
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)
    assert (listed(old), (old / "sorted" / DATABASE).read_bytes()) == (EXPECTED, before)
